syntax: go
kubernetes:
  - {needs: v1.16}
  - {needs: v1.34, when: {since: v2.0, explicitGate: VolumeAttributesClass}}
flagSets:
  verbosity: {}
  klog: {until: v1.10}
  structured-logging: {since: v1.10}
  retries: {}
  rate-limit: {}
  lease-timing: {since: v1.3}
flags:
  automaxprocs: {kind: bool, since: v1.14}
  csi-address: {kind: string, default: /run/csi/socket}
  csiTimeout: {kind: duration, until: v1.0, instead: timeout}
  extra-modify-metadata: {kind: bool, since: v1.13}
  feature-gates: {kind: gates, since: v1.2}
  handle-volume-inuse-error: {kind: bool, default: true}
  http-endpoint: {kind: address, since: v1.1}
  kubeconfig: {kind: string}
  leader-election: {kind: bool}
  leader-election-labels: {kind: string, since: v2.2}
  leader-election-namespace: {kind: string}
  master: {kind: string}
  metrics-address: {kind: address, deprecated: v1.1, instead: http-endpoint, excludes: http-endpoint}
  metrics-path: {kind: string, default: /metrics}
  resync-period: {kind: duration, default: 10m}
  timeout: {kind: duration, default: 10s}
  version: {kind: bool}
  workers: {kind: int, default: 10}
gates:
  AnnotateFsResize: {since: v1.2}
  RecoverVolumeExpansionFailure: {since: v1.4, enabled: v1.13}
  ReleaseLeaderElectionOnExit: {since: v2.0}
  VolumeAttributesClass: {since: v1.10, enabled: v2.0}
permissions:
  - {resource: persistentvolumes, verbs: [list, watch, patch], to: record a volume's new size}
  - {resource: persistentvolumeclaims, verbs: [list, watch], to: see which claims have grown}
  - {resource: persistentvolumeclaims/status, verbs: [patch], to: record a claim's new size}
  - {resource: events, verbs: [create, patch], weight: helpful, to: report progress and failures}
  - resource: pods
    verbs: [list, watch]
    when: {flags: {handle-volume-inuse-error: true}}
    to: see which volumes are in use
  - resource: volumeattributesclasses.storage.k8s.io
    verbs: [list, watch]
    when: {gate: VolumeAttributesClass, capability: modify}
    to: modify volumes
  - {resource: secrets, verbs: [get], when: {capability: secrets}, to: pass on the Secrets that classes name}
  - resource: leases.coordination.k8s.io
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {leader-election: true}}
