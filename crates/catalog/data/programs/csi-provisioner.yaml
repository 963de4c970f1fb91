syntax: pflag
kubernetes:
  - {needs: v1.17, when: {since: v2.0}}
  - {needs: v1.20, when: {since: v3.0}}
  - {needs: v1.34, when: {since: v6.0, explicitGate: VolumeAttributesClass}}
flagSets:
  verbosity: {}
  klog: {until: v5.2}
  structured-logging: {since: v5.2}
  retries: {since: v1.1}
  rate-limit: {since: v2.0}
  lease-timing: {since: v3.0}
flags:
  automaxprocs: {kind: bool, since: v5.3}
  capacity-controller-deployment-mode: {kind: string, since: v2.0, until: v2.1, instead: enable-capacity}
  capacity-for-immediate-binding: {kind: bool, since: v2.1}
  capacity-ownerref-level: {kind: int, default: 1, since: v2.0}
  capacity-poll-interval: {kind: duration, default: 1m, since: v2.0}
  capacity-threads: {kind: int, default: 1, since: v2.0}
  cloning-protection-threads: {kind: int, default: 1, since: v1.6}
  connection-timeout: {kind: duration, deprecated: v1.1, until: v2.0}
  controller-publish-readonly: {kind: bool, since: v3.0}
  csi-address: {kind: string, default: /run/csi/socket}
  default-fstype: {kind: string, since: v2.0}
  enable-capacity: {kind: bool, since: v2.1}
  enable-leader-election: {kind: bool, until: v2.0, instead: leader-election}
  enable-pprof: {kind: bool, since: v3.2}
  extra-create-metadata: {kind: bool, since: v1.6}
  feature-gates: {kind: gates}
  http-endpoint: {kind: address, since: v2.1}
  immediate-topology: {kind: bool, default: true, since: v2.1}
  kube-api-capacity-burst: {kind: int, default: 5, since: v3.2}
  kube-api-capacity-qps: {kind: float, default: 1, since: v3.2}
  kubeconfig: {kind: string}
  leader-election: {kind: bool, since: v2.0}
  leader-election-labels: {kind: string, since: v6.2}
  leader-election-namespace: {kind: string, since: v1.2.1}
  leader-election-type: {kind: string, default: endpoints, since: v1.1, until: v2.0}
  master: {kind: string}
  metrics-address: {kind: address, since: v1.5, deprecated: v2.1, instead: http-endpoint, excludes: http-endpoint}
  metrics-path: {kind: string, default: /metrics, since: v1.5}
  node-deployment: {kind: bool, since: v2.1}
  node-deployment-base-delay: {kind: duration, default: 20s, since: v2.1}
  node-deployment-immediate-binding: {kind: bool, default: true, since: v2.1}
  node-deployment-max-delay: {kind: duration, default: 60s, since: v2.1}
  prevent-volume-mode-conversion: {kind: bool, default: true, since: v3.2, formerly: {until: v4.0, default: false}}
  provisioner: {kind: string, deprecated: v1.1, until: v2.0}
  snapshot-orphan-sweep-interval: {kind: duration, default: 5m, since: v6.0.2}
  strict-topology: {kind: bool, since: v1.2.1}
  timeout: {kind: duration, default: 10s, since: v1.1}
  version: {kind: bool}
  volume-name-prefix: {kind: string, default: pvc}
  volume-name-uuid-length: {kind: int, default: -1}
  worker-threads: {kind: int, default: 100, since: v1.1}
gates:
  CrossNamespaceVolumeDataSource: {since: v3.4}
  HonorPVReclaimPolicy: {since: v3.1, enabled: v5.0, locked: v5.3, until: v6.2}
  ReleaseLeaderElectionOnExit: {since: v6.0}
  Topology: {enabled: v5.0}
  VolumeAttributesClass: {since: v4.0, enabled: v6.0}
environment:
  - {name: NODE_NAME, when: {flags: {node-deployment: true}}}
  - {name: NAMESPACE, when: {flags: {enable-capacity: true}}}
  - {name: POD_NAME, when: {flags: {enable-capacity: true}, unless: {capacity-ownerref-level: -1}}}
permissions:
  - {resource: persistentvolumes, verbs: [get, list, watch, create, delete], to: create and delete volumes}
  - resource: persistentvolumes
    verbs: [update]
    when: {until: v5.0, gate: HonorPVReclaimPolicy}
    to: remove its finalizer from deleted volumes
  - resource: persistentvolumes
    verbs: [patch]
    when: {since: v5.0, gate: HonorPVReclaimPolicy}
    to: remove its finalizer from deleted volumes
  - {resource: persistentvolumeclaims, verbs: [list, watch, update], to: serve claims}
  - {resource: storageclasses.storage.k8s.io, verbs: [list, watch], to: read the class of a claim}
  - {resource: events, verbs: [create, patch], weight: helpful, to: report progress and failures}
  - resource: nodes
    verbs: [list, watch]
    when: {since: v1.4, gate: Topology, capability: topology, unless: {node-deployment: true}}
    to: place volumes by topology
  - resource: csinodes.storage.k8s.io
    verbs: [list, watch]
    when: {since: v1.4, gate: Topology, capability: topology, unless: {node-deployment: true}}
    to: place volumes by topology
  - resource: volumeattachments.storage.k8s.io
    verbs: [list, watch]
    when: {since: v2.0, capability: attach}
    to: keep attached volumes from deletion
  - resource: volumesnapshots.snapshot.storage.k8s.io
    verbs: [get]
    when: {capability: snapshots}
    to: restore snapshots
  - resource: volumesnapshots.snapshot.storage.k8s.io
    verbs: [list, watch, update]
    weight: optional
    when: {since: v6.0.2, capability: snapshots}
    to: protect a snapshot while it is restored
  - resource: volumesnapshotcontents.snapshot.storage.k8s.io
    verbs: [get]
    when: {capability: snapshots}
    to: restore snapshots
  - resource: volumeattributesclasses.storage.k8s.io
    verbs: [get]
    weight: helpful
    when: {gate: VolumeAttributesClass, capability: modify}
    to: serve claims that name a VolumeAttributesClass
  - resource: referencegrants.gateway.networking.k8s.io
    verbs: [list, watch]
    when: {gate: CrossNamespaceVolumeDataSource}
    to: restore across namespaces
  - resource: csistoragecapacities.storage.k8s.io
    verbs: [list, watch, create, update, delete]
    scope: pod
    when: {flags: {enable-capacity: true}}
    to: publish free capacity
  - resource: pods
    verbs: [get]
    scope: pod
    when: {flags: {enable-capacity: true}, unless: {capacity-ownerref-level: -1}}
    to: find the owner of its capacity objects
  - resource: replicasets.apps
    verbs: [get]
    scope: pod
    when: {flags: {enable-capacity: true, capacity-ownerref-level: 2}}
    to: find the owner of its capacity objects
  - {resource: secrets, verbs: [get], when: {capability: secrets}, to: pass on the Secrets that classes name}
  - resource: leases.coordination.k8s.io
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {leader-election: true}}
  - resource: leases.coordination.k8s.io
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {enable-leader-election: true, leader-election-type: leases}}
  - resource: endpoints
    verbs: [get, create, update]
    scope: lease
    to: elect a leader
    when: {flags: {enable-leader-election: true, leader-election-type: endpoints}}
