# A small working driver, which tests vary.
apiVersion: v1
kind: Namespace
metadata: {name: storage}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: nfs.csi.k8s.io}
spec: {attachRequired: false}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: controller, namespace: storage}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: provisioner}
rules:
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: provisioning}
roleRef: {kind: ClusterRole, name: provisioner}
subjects: [{kind: ServiceAccount, name: controller, namespace: storage}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller, namespace: storage}
spec:
  replicas: 1
  selector: {matchLabels: {app: controller}}
  template:
    metadata: {labels: {app: controller}}
    spec:
      serviceAccountName: controller
      containers:
        - name: driver
          image: registry.k8s.io/sig-storage/nfsplugin:v4.13.4
          args: [--endpoint=$(ENDPOINT)]
          env: [{name: ENDPOINT, value: "unix:///csi/csi.sock"}]
          volumeMounts: [{name: socket, mountPath: /csi}]
        - name: provisioner
          image: registry.k8s.io/sig-storage/csi-provisioner:v6.3.0
          args: [--csi-address=/sockets/csi.sock]
          volumeMounts: [{name: socket, mountPath: /sockets}]
      volumes: [{name: socket, emptyDir: {}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node, namespace: storage}
spec:
  selector: {matchLabels: {app: node}}
  template:
    metadata: {labels: {app: node}}
    spec:
      hostNetwork: true
      containers:
        - name: driver
          image: registry.k8s.io/sig-storage/nfsplugin:v4.13.4
          args: [--endpoint=unix:/plugin/csi.sock]
          securityContext: {privileged: true}
          livenessProbe: {httpGet: {host: localhost, path: /healthz, port: 9808}}
          volumeMounts:
            - {name: plugin, mountPath: /plugin}
            - {name: pods, mountPath: /var/lib/kubelet/pods, mountPropagation: Bidirectional}
        - name: registrar
          image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
          args: [--csi-address, /plugin/csi.sock, --kubelet-registration-path=/var/lib/kubelet/plugins/nfs/csi.sock]
          volumeMounts: [{name: plugin, mountPath: /plugin}, {name: registry, mountPath: /registration}]
        - name: liveness
          image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
          args: [--csi-address=/plugin/csi.sock, --http-endpoint=localhost:9808]
          volumeMounts: [{name: plugin, mountPath: /plugin}]
      volumes:
        - {name: plugin, hostPath: {path: /var/lib/kubelet/plugins/nfs/, type: DirectoryOrCreate}}
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
        - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}
