//! Objects to build stacks from. `NAME` stands for the stack's name, which is also its namespace.

/// A provisioner that runs nowhere, since the cluster has no nodes, and so is ready at once.
pub const WORKLOAD: &str = "
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node}
spec:
  selector: {matchLabels: {app: node}}
  template:
    metadata: {labels: {app: node}}
    spec:
      serviceAccountName: driver
      containers:
        - name: driver
          image: example.com/driver:v1.2.0
          args: [--provisioner=NAME.example.com, --verbosity=1]
          volumeMounts: [{name: config, mountPath: /config}, {name: data, mountPath: /data}]
      volumes:
        - {name: config, configMap: {name: config}}
        - {name: data, hostPath: {path: /srv/one}}
";

pub const EQUIPMENT: &str = "
apiVersion: v1
kind: ServiceAccount
metadata: {name: driver}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {colour: red}
";

pub const RBAC: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NAME-role}
rules: [{apiGroups: [''], resources: [persistentvolumes], verbs: [get, delete]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAME-role}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME-role}
subjects: [{kind: ServiceAccount, name: driver, namespace: NAME}]
";

pub const CLASS: &str = "
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: NAME}
provisioner: NAME.example.com
parameters: {tier: slow}
";

pub const CSI_DRIVER: &str = "
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: NAME.example.com}
spec: {attachRequired: false, fsGroupPolicy: None}
";

pub const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: disks.NAME.example.com}
spec:
  group: NAME.example.com
  scope: Namespaced
  names: {kind: Disk, plural: disks}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
";

/// To append to [`CRD`].
pub const SECOND_VERSION: &str =
    "    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}";

pub const CLAIM: &str = "
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  storageClassName: NAME
  volumeName: NAME
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
";

pub const SECRET: &str = "
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {pin: first-hunter}
";

pub fn config_map(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{colour: red}}}}")
}

pub fn join(documents: &[&str]) -> String {
    documents.join("\n---\n")
}

pub fn driver() -> String {
    join(&[EQUIPMENT, RBAC, WORKLOAD, CLASS])
}
