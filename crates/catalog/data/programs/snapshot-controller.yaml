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
  enable-distributed-snapshotting: {kind: bool, since: v5.0}
  enable-volume-group-snapshots: {kind: bool, since: v7.0, until: v8.2, instead: feature-gates}
  feature-gates: {kind: gates, since: v8.2}
  http-endpoint: {kind: address, since: v4.0}
  kubeconfig: {kind: string}
  leader-election: {kind: bool}
  leader-election-namespace: {kind: string}
  metrics-path: {kind: string, default: /metrics, since: v4.0}
  prevent-volume-mode-conversion: {kind: bool, default: true, since: v6.0, formerly: {until: v7.0, default: false}}
  resync-period: {kind: duration, default: 15m, formerly: {until: v4.0, default: 60s}}
  retry-crd-interval-max: {kind: duration, default: 30s, since: v6.2, formerly: {until: v7.0, default: 5s}}
  version: {kind: bool}
  worker-threads: {kind: int, default: 10, since: v2.1}
gates:
  CSIVolumeGroupSnapshot: {since: v8.2, formerFlag: enable-volume-group-snapshots}
  ReleaseLeaderElectionOnExit: {since: v8.4}
crds:
  - {name: volumesnapshots.snapshot.storage.k8s.io}
  - {name: volumesnapshotclasses.snapshot.storage.k8s.io}
  - {name: volumesnapshotcontents.snapshot.storage.k8s.io}
  - {name: volumegroupsnapshots.groupsnapshot.storage.k8s.io, when: {gate: CSIVolumeGroupSnapshot}}
  - {name: volumegroupsnapshotclasses.groupsnapshot.storage.k8s.io, when: {gate: CSIVolumeGroupSnapshot}}
  - {name: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io, when: {gate: CSIVolumeGroupSnapshot}}
permissions:
  - {resource: persistentvolumes, verbs: [get], to: find the volume behind a claim}
  - {resource: persistentvolumes, verbs: [list, watch], when: {since: v8.2}, to: find the volume behind a claim}
  - {resource: persistentvolumeclaims, verbs: [get, list, watch, update], to: protect a claim while its snapshot is taken}
  - {resource: storageclasses.storage.k8s.io, verbs: [get], weight: helpful, when: {until: v6.0}, to: pick a default snapshot class}
  - {resource: volumesnapshotclasses.snapshot.storage.k8s.io, verbs: [list, watch], to: read the class of a snapshot}
  - {resource: volumesnapshots.snapshot.storage.k8s.io, verbs: [get, list, watch, update], to: serve snapshots}
  - {resource: volumesnapshots.snapshot.storage.k8s.io, verbs: [patch], when: {since: v5.0}, to: serve snapshots}
  - {resource: volumesnapshots.snapshot.storage.k8s.io/status, verbs: [update], to: mark snapshots ready}
  - {resource: volumesnapshots.snapshot.storage.k8s.io/status, verbs: [patch], weight: optional, when: {since: v5.0}, to: mark snapshots ready}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [list, watch, create, delete], to: bind snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [update], when: {until: v7.0}, to: bind snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [update], weight: optional, to: bind snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [patch], when: {since: v5.0}, to: bind snapshots}
  - {resource: volumesnapshotcontents.snapshot.storage.k8s.io/status, verbs: [patch], weight: optional, when: {since: v5.0}, to: record a failed snapshot}
  - {resource: events, verbs: [create, patch], weight: helpful, to: report progress and failures}
  - {resource: nodes, verbs: [list, watch], when: {flags: {enable-distributed-snapshotting: true}}, to: send each snapshot to its node}
  - resource: volumegroupsnapshotclasses.groupsnapshot.storage.k8s.io
    verbs: [list, watch]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io
    verbs: [list, watch, create, update, patch, delete]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io/status
    verbs: [patch]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumegroupsnapshots.groupsnapshot.storage.k8s.io
    verbs: [get, list, watch, update, patch]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumegroupsnapshots.groupsnapshot.storage.k8s.io/status
    verbs: [update, patch]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumesnapshots.snapshot.storage.k8s.io
    verbs: [delete]
    when: {gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: volumesnapshots.snapshot.storage.k8s.io
    verbs: [create]
    when: {since: v8.2, gate: CSIVolumeGroupSnapshot}
    to: take group snapshots
  - resource: leases.coordination.k8s.io
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {leader-election: true}}
