clusters: 2
audit: true
