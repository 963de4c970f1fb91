nodes: 0
clusters: 2
