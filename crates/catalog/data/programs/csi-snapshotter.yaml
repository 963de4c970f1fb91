syntax: go
kubernetes:
  - {needs: v1.17}
  - {needs: v1.20, when: {since: v4.0}}
  - {needs: v1.25, when: {since: v8.0}}
flagSets:
  verbosity: {}
  klog: {until: v8.3}
  structured-logging: {since: v8.3}
  retries: {since: v4.2}
  lease-timing: {since: v4.2}
  rate-limit: {since: v5.0}
flags:
  automaxprocs: {kind: bool, since: v8.3}
  connection-timeout: {kind: duration, until: v2.0}
  csi-address: {kind: string, default: /run/csi/socket}
  enable-volume-group-snapshots: {kind: bool, since: v7.0, until: v8.2, instead: feature-gates}
  extra-create-metadata: {kind: bool, since: v4.0}
  feature-gates: {kind: gates, since: v8.2}
  groupsnapshot-name-prefix: {kind: string, default: groupsnapshot, since: v6.3}
  groupsnapshot-name-uuid-length: {kind: int, default: -1, since: v6.3}
  http-endpoint: {kind: address, since: v4.0}
  kubeconfig: {kind: string}
  leader-election: {kind: bool}
  leader-election-labels: {kind: string, since: v8.5}
  leader-election-namespace: {kind: string}
  metrics-address: {kind: address, deprecated: v4.0, instead: http-endpoint, excludes: http-endpoint}
  metrics-path: {kind: string, default: /metrics}
  node-deployment: {kind: bool, since: v5.0}
  resync-period: {kind: duration, default: 15m, formerly: {until: v4.0, default: 60s}}
  snapshot-name-prefix: {kind: string, default: snapshot}
  snapshot-name-uuid-length: {kind: int, default: -1}
  snapshotter: {kind: string, until: v2.0}
  timeout: {kind: duration, default: 1m}
  version: {kind: bool}
  worker-threads: {kind: int, default: 10, since: v2.1}
gates:
  CSIVolumeGroupSnapshot: {since: v8.2, formerFlag: enable-volume-group-snapshots}
  ReleaseLeaderElectionOnExit: {since: v8.4}
environment:
  - {name: NODE_NAME, when: {flags: {node-deployment: true}}}
crds:
  - {name: volumesnapshotclasses.snapshot.storage.k8s.io}
  - {name: volumesnapshotcontents.snapshot.storage.k8s.io}
  - {name: volumegroupsnapshotclasses.groupsnapshot.storage.k8s.io, when: {gate: CSIVolumeGroupSnapshot}}
  - {name: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io, when: {gate: CSIVolumeGroupSnapshot}}
permissions:
  - {resource: volumesnapshotclasses.snapshot.storage.k8s.io, verbs: [list, watch], to: read the class of a snapshot}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [get, list, watch], to: take and delete snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [update], when: {until: v7.0}, to: take and delete snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [update], weight: optional, to: take and delete snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [patch], when: {since: v5.0}, to: take and delete snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io/status, verbs: [update], to: mark snapshots ready}
  - resource: volumesnapshotcontents.snapshot.storage.k8s.io/status
    verbs: [patch]
    weight: helpful
    when: {since: v5.0, until: v8.0}
    to: record a failed snapshot
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io/status, verbs: [patch], when: {since: v8.0}, to: mark snapshots ready}
  - {resource: events, verbs: [create, patch], weight: helpful, to: report progress and failures}
  - resource: volumegroupsnapshotclasses.groupsnapshot.storage.k8s.io
    verbs: [list, watch]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io
    verbs: [get, list, watch, update, patch]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io/status
    verbs: [update, patch]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumesnapshotcontents.snapshot.storage.k8s.io
    verbs: [create]
    when: {until: v8.2, gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumesnapshots.snapshot.storage.k8s.io
    verbs: [create]
    when: {until: v8.2, gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - {resource: secrets, verbs: [get], when: {capability: secrets}, to: pass on the Secrets that classes name}
  - resource: leases.coordination.k8s.io
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {leader-election: true}}
