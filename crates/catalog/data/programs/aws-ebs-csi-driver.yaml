flags:
  endpoint: {kind: string}
  http-endpoint: {kind: address}
