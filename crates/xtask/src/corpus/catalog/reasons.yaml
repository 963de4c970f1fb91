# Why each driver differs from the set that its makers release. A difference is `- FACT`, which only upstream
# has, or `+ FACT`, which only we have. Each pattern must match at least one.

# Wiring
- because: Every container finds the socket at the same path.
  differences: ['. controller \S+ flag (csi-address|endpoint)=\S+/csi.sock']
- because: Ports are handed out so that drivers never clash, on loopback where the pod has the host's network.
  differences: ['. \w+ \S+ flag (http-endpoint|health-port|metrics-address|metrics-addr)=\S+']
- because: The liveness sidecar's timeout is stated, because the probe's own is set just above it.
  differences: ['\+ \w+ livenessprobe flag probe-timeout=3s']
- because: One setting, `logLevel`, governs all containers, and its default is 2.
  differences: ['. \w+ \S+ flag v=\d', '- controller local-path-provisioner flag debug=true']
- because: A lease is in the pod's own namespace by default.
  differences: ['- controller \S+ flag leader-election-namespace=\S+']
- because: The value is the default of the program or of the API, or has no effect without another flag.
  differences:
    - '- \w+ \S+ flag (logging-format=text|logtostderr=true|debug-logs=false)'
    - '- controller csi-provisioner flag (feature-gates=Topology=true|worker-threads=100)'
    - '- controller csi-attacher flag (feature-gates=MutableCSINodeAllocatableCount=true|retry-interval-max=300s)'
    - '- node aws-efs-csi-driver flag (\S*cloudwatch-|vol-metrics-|max-inflight-|volume-attach-limit|\S*unmount-)\S+'
    - '- \w+ azuredisk-csi flag (disable-avset-nodes=false|allow-empty-cloud-config=true|get-node-info-from-labels=false)'
    - '- node driver flag provider-health-check\S+'
    - '\+ csidriver podInfoOnMount=false'
    - '- csidriver volumeLifecycleModes=\["Persistent"\]'
- because: The user agent would name another way of installing.
  differences: ['- controller \S+ flag user-agent-\S+']
- because: Left unset, the gate follows the cluster. Forced on, it stops the sidecar before Kubernetes 1.34.
  differences: ['- controller \S+ flag feature-gates=\S*VolumeAttributesClass=\w+']
- because: All drivers share one snapshot controller, which is an add-on of its own.
  differences: ['- crd volumesnapshot\S+', '- workload \S*snapshot-controller']

# Permissions
- because: Leader election gets, creates and updates one lease, in the driver's own namespace.
  differences: ['- controller may \w+ leases \w+', '\+ controller may (get|create|update) leases locally']
- because: Events are only ever created and patched.
  differences: ['- controller may (get|list|watch|update) events everywhere']
- because: The resizer watches pods only with `--handle-volume-inuse-error`, which is off.
  drivers: [aws-ebs, azure-disk]
  differences: ['- controller may \w+ pods everywhere']
- because: Group snapshots are off in the sidecar.
  differences: ['- controller may \w+ volumegroupsnapshot\S+ everywhere']
- because: Sidecars may read Secrets only once a class names one.
  differences: ['- controller may \w+ secrets \w+']
- because: These versions of the sidecars never make these calls.
  drivers: [azure-disk, nfs]
  differences:
    - '- controller may (create|delete) volumesnapshotcontents everywhere'
    - '- controller may get volumesnapshotcontents/status everywhere'
    - '- controller may \w+ csinodeinfos everywhere'
    - '- controller may (get|list|watch|update) volumeattachments/status everywhere'
    - '- controller may update (volumeattachments|persistentvolumes|persistentvolumeclaims/status) everywhere'
- because: The provisioner protects a snapshot while it is restored, if it may.
  differences: ['\+ controller may (watch|update) volumesnapshots everywhere']

# Each driver's own
- drivers: [aws-ebs]
  because: API servers before 1.35 drop the field by default, so it is written only for a cluster known to keep it.
  differences: ['- csidriver nodeAllocatableUpdatePeriodSeconds=10']
- drivers: [aws-efs]
  because: The controller mounts a file system only to delete files, so `deleteFiles` is what makes it privileged.
  differences: ['- controller aws-efs-csi-driver privileged']
- drivers: [aws-efs]
  because: The node pod only gets and patches its node.
  differences: ['- node may (list|watch) nodes everywhere']
- drivers: [azure-disk]
  because: Only the cloud configuration is mounted, and not the keys that lie beside it on a control-plane node.
  differences: ['. \w+ azuredisk-csi path /etc/kubernetes(/azure.json)?']
- drivers: [azure-disk]
  because: A Secret with the cloud configuration is mounted, so no pod may read every Secret.
  differences: ['\+ \w+ azuredisk-csi flag cloud-config-secret-\S+', '. \w+ may get secrets \w+']
- drivers: [azure-disk]
  because: Windows nodes are not supported.
  differences: ['- workload csi-azuredisk-node-win']
- drivers: [local-path]
  because: The same configuration file in one word; the other two flags state their defaults, as settings can change them.
  differences: ['. controller local-path-provisioner flag (/etc/config/config.json|(config|provisioner-name|service-account-name)=\S+)']
- drivers: [local-path]
  because: Its helper pods and its ConfigMap are in its own namespace.
  differences: ['- controller may \w+ (configmaps|pods|pods/log) everywhere', '\+ controller may (get|list) (configmaps|pods/log) locally']
- drivers: [local-path]
  because: It never makes these calls.
  differences: ['- controller may ((list|watch) nodes everywhere|(patch|update|watch) pods locally|update persistentvolumes everywhere)']
- drivers: [local-path]
  because: It hands a claim back to the scheduler when the chosen node is gone, if it may.
  differences: ['\+ controller may update persistentvolumeclaims everywhere']
- drivers: [nfs]
  because: The driver reports no topology.
  differences: ['- controller may \w+ (nodes|csinodes) everywhere']
- drivers: [nfs]
  because: The controller mounts the server below its own /tmp, and never for a pod.
  differences: ['- controller nfsplugin path /var/lib/kubelet/pods Bidirectional']
- drivers: [nfs-server]
  because: It reads only its own Service, and with one copy it elects no leader.
  differences: ['- controller may \w+ (endpoints|services) \w+', '\+ controller may get services locally']
- drivers: [nfs-server]
  because: PodSecurityPolicy was removed in Kubernetes 1.25.
  differences: ['- controller may use podsecuritypolicies everywhere']
- drivers: [nfs-server]
  because: Upstream's name is a placeholder.
  differences: ['. controller nfs-provisioner flag provisioner=\S+']
- drivers: [nfs-server]
  because: It exports from a claim or a named node. An unpinned host path loses the data when the pod moves.
  differences: ['- controller nfs-provisioner path /srv', '\+ controller nfs-provisioner flag device-based-fsids=false']
- drivers: [secrets-store]
  because: From v1.6 it reads no CSIDriver, and it updates its records whole.
  differences:
    - '- node may \w+ (csidrivers|secretproviderclasspodstatuses/status) everywhere'
    - '- node may patch secretproviderclasspodstatuses everywhere'
- drivers: [secrets-store, snapshot-controller]
  because: The comparison turns on a feature that upstream's set prepares for and leaves off.
  differences: ['. node driver flag enable-secret-rotation=\w+', '\+ controller snapshot-controller flag feature-gates=CSIVolumeGroupSnapshot=true']
