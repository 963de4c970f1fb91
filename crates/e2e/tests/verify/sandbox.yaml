nodes: 2
threads: 6
