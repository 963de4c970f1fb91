nodes: 0
audit: true
tools: [helm]
