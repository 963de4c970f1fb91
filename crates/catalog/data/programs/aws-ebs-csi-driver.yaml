flags:
  endpoint: {kind: string}
  http-endpoint: {kind: address}
  kubeconfig: {kind: string, since: v1.33}
