nodes: 0
kubernetes: [oldest, newest]
