apiVersion: dunnage.dev/v1alpha1
kind: Driver
name: nfs-server
summary: Shared volumes from an NFS server that runs in the cluster (upstream is dormant)
about: >-
  Upstream is dormant: its last release was in 2023. One pod serves every volume, so all of them stall while it
  restarts. It exports from a claim of its own, from a claim that you name, or from a folder of one named node.
proof: Accepted by the API server. Never started.
provisioner: dunnage.dev/nfs-server
namespace: nfs-server
image: registry.k8s.io/sig-storage/nfs-provisioner
versions:
  - version: v4.0.8
  - version: v3.0.0
volumes: {elastic: true, shared: true}

settings:
  storageClass:
    kind: name
    locatesData: true
    about: The class of the claim that the server makes for its data. By default, the cluster's default class.
  size: {kind: quantity, default: 20Gi, about: The size of that claim.}
  claim:
    kind: name
    locatesData: true
    about: A claim of yours, in the add-on's namespace, to export instead.
  node:
    kind: name
    locatesData: true
    about: The node whose folder to export instead of a claim.
  path:
    kind: path
    default: /srv/nfs-server
    locatesData: true
    about: That node's folder.
  provisioner:
    default: dunnage.dev/nfs-server
    locatesData: true
    about: The provisioner's name.

ignoresCase: true
parameters:
  gid: {pattern: "none|[1-9][0-9]*", example: "1001", default: none, about: The only group that may write to a volume.}
  rootSquash: {kind: bool, default: false, about: Treat a client's root as nobody.}
  mountOptions: {about: "Mount options, separated by commas. Prefer the class's own `mountOptions`."}

install:
  controller:
    name: nfs-provisioner
    container: nfs-provisioner
    single: true
    root: true
    linuxCapabilities: [DAC_READ_SEARCH, SYS_RESOURCE]
    memory: 128Mi
    onNode: <node>
    args:
      - -provisioner=<provisioner>
      # A device's number can change at a restart, which would make every client's file handles stale.
      - -device-based-fsids=false
    env:
      POD_IP: {field: status.podIP}
      POD_NAMESPACE: {field: metadata.namespace}
      SERVICE_NAME: nfs-provisioner
    mounts:
      - {when: node, host: <path>, type: DirectoryOrCreate, at: /export}
      - {when: not node, claim: {when: claim, then: <claim>, else: nfs-server-data}, at: /export}
    # The provisioner refuses a Service that has any other set of ports.
    ports:
      nfs: {port: 2049, udp: true}
      nlockmgr: {port: 32803, udp: true}
      mountd: {port: 20048, udp: true}
      rquotad: {port: 875, udp: true}
      rpcbind: {port: 111, udp: true}
      statd: {port: 662, udp: true}
    probes:
      readiness: {port: nfs, periodSeconds: 5}
    service: nfs-provisioner
  classDefaults:
    # As the default class, it would be asked for the server's own claim.
    default: false
    mountOptions: [vers=4.1]
    bindsAtOnce: true
  classes:
    - name: nfs-server
  objects:
    - when: not node and not claim
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: nfs-server-data, namespace: <namespace>}
      spec:
        storageClassName: <storageClass>
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: <size>}}
  notices:
    - its upstream is dormant, and gets no security fixes; prefer `nfs` with a server outside the cluster
  refusals:
    - {when: node and claim, then: "`node` and `claim` are two places for the same data; keep one"}
    - {when: storageClass and node, then: "`storageClass` has no use with `node`; keep one"}
    - {when: storageClass and claim, then: "`storageClass` has no use with `claim`; keep one"}
    - when: path != /srv/nfs-server and not node
      then: "`path` needs a `node`, or the server could start on a node that lacks its data"
