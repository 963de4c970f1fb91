nodes: 1
