apiVersion: dunnage.dev/v1alpha1
kind: Driver
name: nfs
summary: Shared volumes, as folders of an NFS server that you already have
proof: >-
  Started, by hand. Upstream's program and sidecars became ready and registered with the kubelet. Nothing was mounted.
provisioner: nfs.csi.k8s.io
namespace: csi-nfs
image: registry.k8s.io/sig-storage/nfsplugin
versions:
  - version: v4.13.4
    sidecars:
      csi-provisioner: v6.3.0
      csi-resizer: v2.2.0
      csi-snapshotter: v8.6.0
      csi-node-driver-registrar: v2.17.0
      livenessprobe: v2.19.0
  - version: v4.12.1
    sidecars:
      csi-provisioner: v5.3.0
      csi-resizer: v1.14.0
      csi-snapshotter: v8.3.0
      csi-node-driver-registrar: v2.15.0
      livenessprobe: v2.17.0
oldest: v4.10.0
firstPort: 29700
volumes: {elastic: true, shared: true, clones: true}

settings:
  server: {about: "The NFS server's name or address. With it, the driver gets a class called `nfs`."}
  share: {default: /, about: The exported folder that holds the volumes.}

ignoresCase: true
parameters:
  server: {required: true, about: The NFS server's name or address.}
  share: {default: /, about: The exported folder that holds the volumes.}
  subDir: {about: "A volume's folder below the share. By default, the volume's name."}
  mountPermissions: {pattern: "[0-7]{1,5}", example: "0770", about: The mode to give a volume's folder; 0 leaves it alone.}
  onDelete: {choices: [delete, retain, archive], default: delete, about: What becomes of a deleted volume's folder.}

install:
  csi:
    pluginDir: csi-nfsplugin
    fsGroupPolicy: File
  # Both pods mount the server. A mount dies with the network that made it, so they use the host's.
  controller:
    name: csi-nfs-controller
    account: csi-nfs-controller-sa
    hostNetwork: true
    clusterDns: true
    privileged: true
    args: &args ["--endpoint=unix://<socket>", --nodeid=$(NODE_NAME), --v=<logLevel>]
    sidecars:
      # A clone or a snapshot copies every file.
      csi-provisioner: [--extra-create-metadata, --timeout=20m, --retry-interval-max=30m]
      csi-resizer: [--handle-volume-inuse-error=false]
      csi-snapshotter: [--timeout=20m, --retry-interval-max=30m]
  node:
    name: csi-nfs-node
    account: csi-nfs-node-sa
    hostNetwork: true
    clusterDns: true
    privileged: true
    args: *args
    mounts:
      - {host: <kubeletDir>/pods, bidirectional: true}
  classDefaults:
    parameters: {server: <server>, share: <share>}
    mountOptions: [nfsvers=4.1]
    bindsAtOnce: true
    allowVolumeExpansion: true
  classes:
    - {when: server, name: nfs}
  withoutClass: it has no StorageClass until you give it a server; set `settings.server`, or list `classes`
  snapshotClass: {name: nfs}
