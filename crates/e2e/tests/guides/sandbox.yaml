clusters: 2
tools: [helm]
