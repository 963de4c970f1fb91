flags:
  drivername: {kind: string, default: smb.csi.k8s.io}
  endpoint: {kind: string}
  metrics-address: {kind: address}
