flags:
  drivername: {kind: string, default: disk.csi.azure.com}
  endpoint: {kind: string}
  metrics-address: {kind: address}
  kubeconfig: {kind: string}
