nodes: 1
clusters: 3
audit: true
