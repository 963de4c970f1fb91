syntax: go
kubernetes:
  - {needs: v1.13}
flagSets:
  verbosity: {}
  klog: {until: v2.11}
  structured-logging: {since: v2.11}
flags:
  automaxprocs: {kind: bool, since: v2.14}
  connection-timeout: {kind: duration, deprecated: v1.1}
  csi-address: {kind: string, default: /run/csi/socket}
  enable-pprof: {kind: bool, since: v2.4}
  health-port: {kind: port, default: 0, since: v2.0, deprecated: v2.1, instead: http-endpoint, excludes: http-endpoint}
  http-endpoint: {kind: address, since: v2.1}
  kubeconfig: {kind: string, until: v1.0.2}
  kubelet-registration-path: {kind: string, required: true}
  mode: {kind: string, since: v2.3, deprecated: v2.9}
  plugin-registration-path: {kind: string, default: /registration, since: v2.0}
  timeout: {kind: duration, default: 1s, since: v2.1}
  version: {kind: bool}
