syntax: go
kubernetes:
  - {needs: v1.14, when: {since: v2.0}}
  - {needs: v1.17, when: {since: v3.0}}
flagSets:
  verbosity: {}
  klog: {until: v4.6}
  structured-logging: {since: v4.6}
  retries: {since: v1.2}
  rate-limit: {since: v3.2}
  lease-timing: {since: v3.3}
flags:
  automaxprocs: {kind: bool, since: v4.9}
  connection-timeout: {kind: duration, deprecated: v1.1, until: v2.0}
  csi-address: {kind: string, default: /run/csi/socket}
  default-fstype: {kind: string, since: v3.5, formerly: {until: v4.0, default: ext4}}
  dummy: {kind: bool, until: v2.0}
  feature-gates: {kind: gates, since: v4.10}
  http-endpoint: {kind: address, since: v3.1}
  kubeconfig: {kind: string}
  leader-election: {kind: bool}
  leader-election-identity: {kind: string, until: v1.1}
  leader-election-labels: {kind: string, since: v4.11}
  leader-election-namespace: {kind: string}
  leader-election-type: {kind: string, default: configmaps, since: v1.1, until: v2.0}
  max-entries: {kind: int, default: 0, since: v4.4}
  max-grpc-log-length: {kind: int, default: -1, since: v4.2}
  metrics-address: {kind: address, since: v2.1, deprecated: v3.1, instead: http-endpoint, excludes: http-endpoint}
  metrics-path: {kind: string, default: /metrics, since: v2.1}
  reconcile-sync: {kind: duration, default: 1m, since: v2.1}
  resync: {kind: duration, default: 10m}
  timeout: {kind: duration, default: 15s}
  version: {kind: bool}
  worker-threads: {kind: int, default: 10, since: v2.0}
gates:
  MutableCSINodeAllocatableCount: {since: v4.10, enabled: v4.12}
  ReleaseLeaderElectionOnExit: {since: v4.10}
permissions:
  - {resource: volumeattachments.storage.k8s.io, verbs: [list, watch], to: see what to attach}
  - {resource: volumeattachments.storage.k8s.io, verbs: [update], when: {until: v2.0}, to: mark volumes attached}
  - {resource: volumeattachments.storage.k8s.io, verbs: [patch], when: {since: v2.0}, to: set its finalizer on attachments}
  - {resource: volumeattachments.storage.k8s.io/status, verbs: [patch], when: {since: v3.0}, to: mark volumes attached}
  - {resource: persistentvolumes, verbs: [list, watch], when: {capability: attach}, to: read the volumes that it attaches}
  - {resource: persistentvolumes, verbs: [update], when: {until: v2.0, capability: attach}, to: protect attached volumes}
  - {resource: persistentvolumes, verbs: [patch], when: {since: v2.0, capability: attach}, to: protect attached volumes}
  - {resource: csinodes.storage.k8s.io, verbs: [list, watch], when: {since: v1.2, capability: attach}, to: find a node's id}
  - {resource: nodes, verbs: [list, watch], when: {until: v2.2, capability: attach}, to: find a node's id}
  - {resource: secrets, verbs: [get], when: {capability: secrets}, to: pass on the Secrets that classes name}
  - resource: leases.coordination.k8s.io
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {since: v2.0, flags: {leader-election: true}}
  - resource: leases.coordination.k8s.io
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {leader-election: true, leader-election-type: leases}}
  - resource: configmaps
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {leader-election: true, leader-election-type: configmaps}}
