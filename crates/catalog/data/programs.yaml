# The programs that Dunnage recognises by their image. `programs/NAME.yaml` says what each version
# accepts and needs. An image matches when its path ends with one of `images`; `rebuilds` are the
# same program under tags that are not upstream's versions.
csi-provisioner:
  role: provisioner
  images: [csi-provisioner, external-provisioner]
  rebuilds: [origin-csi-external-provisioner, ose-csi-external-provisioner]
  versions: [v1.0, v6.3]
csi-attacher:
  role: attacher
  images: [csi-attacher, external-attacher]
  rebuilds: [origin-csi-external-attacher, ose-csi-external-attacher]
  versions: [v1.0, v4.12]
csi-resizer:
  role: resizer
  images: [csi-resizer, external-resizer]
  rebuilds: [origin-csi-external-resizer, ose-csi-external-resizer]
  versions: [v1.0, v2.2]
csi-snapshotter:
  role: snapshotter
  images: [csi-snapshotter, external-snapshotter]
  rebuilds: [origin-csi-external-snapshotter, ose-csi-external-snapshotter]
  versions: [v2.0, v8.6]
snapshot-controller:
  role: snapshot-controller
  images: [snapshot-controller]
  rebuilds: [origin-csi-snapshot-controller, ose-csi-snapshot-controller]
  versions: [v2.0, v8.6]
csi-node-driver-registrar:
  role: registrar
  images: [csi-node-driver-registrar, node-driver-registrar]
  rebuilds: [origin-csi-node-driver-registrar, ose-csi-node-driver-registrar]
  versions: [v1.0, v2.17]
livenessprobe:
  role: liveness-probe
  images: [livenessprobe]
  rebuilds: [origin-csi-livenessprobe, ose-csi-livenessprobe]
  versions: [v1.0, v2.19]

local-path-provisioner:
  role: driver
  images: [local-path-provisioner]
  versions: [v0.0.1, v0.0.37]
  provisioner: rancher.io/local-path
nfs-provisioner:
  role: driver
  images: [sig-storage/nfs-provisioner, kubernetes_incubator/nfs-provisioner]
  versions: [v2.2, v4.0]
secrets-store:
  role: driver
  images: [csi-secrets-store/driver, secrets-store/driver, secrets-store-csi]
  versions: [v0.0.7, v1.6]
  provisioner: secrets-store.csi.k8s.io
nfsplugin:
  role: driver
  images: [nfsplugin, nfs-csi]
  versions: [v4.3, v4.13]
  provisioner: nfs.csi.k8s.io
  capabilities: [snapshots]
smbplugin:
  role: driver
  images: [smbplugin, smb-csi]
  versions: [v1.0, v1.20]
  provisioner: smb.csi.k8s.io
hostpathplugin:
  role: driver
  images: [hostpathplugin]
  versions: [v1.2, v1.18]
  provisioner: hostpath.csi.k8s.io
  capabilities: [topology, snapshots]
azuredisk-csi:
  role: driver
  images: [azuredisk-csi]
  versions: [v1.0, v1.34]
  provisioner: disk.csi.azure.com
  capabilities: [topology, attach, snapshots, modify]
aws-ebs-csi-driver:
  role: driver
  images: [aws-ebs-csi-driver]
  versions: [v1.0, v1.64]
  provisioner: ebs.csi.aws.com
  capabilities: [topology, attach, snapshots, modify]
aws-efs-csi-driver:
  role: driver
  images: [aws-efs-csi-driver]
  versions: [v1.0, v3.4]
  provisioner: efs.csi.aws.com
  capabilities: [topology]
