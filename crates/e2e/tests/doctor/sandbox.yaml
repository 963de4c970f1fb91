nodes: 2
threads: 6
audit: true
