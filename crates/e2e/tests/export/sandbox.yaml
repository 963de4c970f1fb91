nodes: 0
clusters: 2
tools: [kustomize, flux]
