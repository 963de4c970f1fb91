syntax: go
kubernetes:
  - {needs: v1.13}
flagSets:
  verbosity: {}
  klog: {until: v2.12}
  structured-logging: {since: v2.12}
flags:
  automaxprocs: {kind: bool, since: v2.16}
  connection-timeout: {kind: duration, until: v1.1, instead: probe-timeout}
  csi-address: {kind: string, default: /run/csi/socket}
  health-port: {kind: port, default: 9808, deprecated: v2.2, instead: http-endpoint, excludes: http-endpoint}
  http-endpoint: {kind: address, since: v2.2}
  metrics-address: {kind: address, since: v2.1, deprecated: v2.2, instead: http-endpoint, excludes: http-endpoint}
  metrics-path: {kind: string, default: /metrics, since: v2.1}
  probe-timeout: {kind: duration, default: 3s, since: v1.1, formerly: {until: v2.17, default: 1s}}
