nodes: 2
audit: true
threads: 6
