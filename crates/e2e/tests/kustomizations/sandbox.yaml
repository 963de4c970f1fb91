clusters: 0
