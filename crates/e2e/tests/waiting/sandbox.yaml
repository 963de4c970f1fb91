nodes: 0
