apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
    security.openshift.io/scc.podSecurityLabelSync: "false"
  name: azure-disk
  annotations:
    openshift.io/node-selector: ""
    workload.openshift.io/allowed: management
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  labels:
    app.kubernetes.io/name: azure-disk
  name: disk.csi.azure.com
spec:
  attachRequired: true
  fsGroupPolicy: File
  podInfoOnMount: false
  seLinuxMount: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-controller-sa
  namespace: azure-disk
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - watch
  - update
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotcontents
  verbs:
  - get
  - list
  - watch
  - update
  - patch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotcontents/status
  verbs:
  - update
  - patch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots
  verbs:
  - get
  - list
  - watch
  - update
- apiGroups:
  - storage.k8s.io
  resources:
  - csinodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments/status
  verbs:
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattributesclasses
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-azure-disk-controller
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-controller-sa
  namespace: azure-disk
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
  namespace: azure-disk
rules:
- apiGroups:
  - ""
  resourceNames:
  - no-cloud-config
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
- apiGroups:
  - security.openshift.io
  resourceNames:
  - privileged
  resources:
  - securitycontextconstraints
  verbs:
  - use
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
  namespace: azure-disk
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-azure-disk-controller
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-controller-sa
  namespace: azure-disk
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    dunnage.dev/calls-out: azuredisk
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-controller
  namespace: azure-disk
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: azure-disk
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: azuredisk
        openshift.io/required-scc: privileged
        target.workload.openshift.io/management: "{\"effect\": \"PreferredDuringScheduling\"}"
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: azure-disk
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      containers:
      - args:
        - --endpoint=unix:///csi/csi.sock
        - --allow-empty-cloud-config=false
        - --cloud-config-secret-name=no-cloud-config
        - --cloud-config-secret-namespace=azure-disk
        - --v=2
        - --metrics-address=:9809
        env:
        - name: AZURE_CREDENTIAL_FILE
          value: /etc/azure/cloud-config
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/azuredisk-csi:v1.34.5
        livenessProbe:
          failureThreshold: 5
          httpGet:
            path: /healthz
            port: 9808
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: azuredisk
        ports:
        - containerPort: 9809
          name: metrics
        readinessProbe:
          httpGet:
            path: /healthz
            port: 9808
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
        - mountPath: /etc/azure
          name: merged-config
          readOnly: true
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9810
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --timeout=30s
        - --strict-topology
        - --retry-interval-max=30m
        - --kube-api-qps=50
        - --kube-api-burst=100
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-provisioner:v6.3.0
        name: csi-provisioner
        ports:
        - containerPort: 9810
          name: provisioner
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9811
        - --leader-election
        - --v=2
        - --timeout=20m
        - --worker-threads=1000
        - --kube-api-qps=200
        - --kube-api-burst=400
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-attacher:v4.12.0
        name: csi-attacher
        ports:
        - containerPort: 9811
          name: attacher
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9812
        - --leader-election
        - --v=2
        - --timeout=4m
        - --handle-volume-inuse-error=false
        - --retry-interval-max=30m
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-resizer:v2.2.0
        name: csi-resizer
        ports:
        - containerPort: 9812
          name: resizer
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9813
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --timeout=20m
        - --worker-threads=250
        - --retry-interval-max=30m
        - --kube-api-qps=100
        - --kube-api-burst=200
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-snapshotter:v8.6.0
        name: csi-snapshotter
        ports:
        - containerPort: 9813
          name: snapshotter
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9808
        - --probe-timeout=3s
        - --v=2
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.19.0
        name: livenessprobe
        ports:
        - containerPort: 9808
          name: health
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      initContainers:
      - args:
        - agent
        - azure-credentials
        - --cloud-config=/etc/azure/cloud-config
        - --credentials=/credentials
        - --out=/merged/cloud-config
        image: example.com/dunnage:snapshot
        name: merge-credentials
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/azure/cloud-config
          name: host-cloud-conf
          readOnly: true
        - mountPath: /credentials
          name: secret
          readOnly: true
        - mountPath: /merged
          name: merged-config
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: csi-azuredisk-controller-sa
      tolerations:
      - key: CriticalAddonsOnly
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: controller
            app.kubernetes.io/name: azure-disk
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: controller
            app.kubernetes.io/name: azure-disk
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir:
          medium: Memory
        name: socket
      - emptyDir:
          medium: Memory
        name: merged-config
      - hostPath:
          path: /etc/kubernetes/cloud.conf
          type: File
        name: host-cloud-conf
      - name: secret
        secret:
          secretName: azure-disk-credentials
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-controller
  namespace: azure-disk
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: azure-disk
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
    dunnage.dev/metrics: "true"
  name: csi-azuredisk-controller-metrics
  namespace: azure-disk
spec:
  clusterIP: None
  ipFamilyPolicy: PreferDualStack
  ports:
  - name: metrics
    port: 9809
  - name: provisioner
    port: 9810
  - name: attacher
    port: 9811
  - name: resizer
    port: 9812
  - name: snapshotter
    port: 9813
  selector:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-controller-metrics
  namespace: azure-disk
spec:
  endpoints:
  - path: /metrics
    port: metrics
  - path: /metrics
    port: provisioner
  - path: /metrics
    port: attacher
  - path: /metrics
    port: resizer
  - path: /metrics
    port: snapshotter
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: azure-disk
      dunnage.dev/metrics: "true"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-node-sa
  namespace: azure-disk
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - csinodes
  verbs:
  - get
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-azure-disk-node
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-node-sa
  namespace: azure-disk
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
  namespace: azure-disk
rules:
- apiGroups:
  - ""
  resourceNames:
  - no-cloud-config
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - security.openshift.io
  resourceNames:
  - privileged
  resources:
  - securitycontextconstraints
  verbs:
  - use
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
  namespace: azure-disk
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-azure-disk-node
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-node-sa
  namespace: azure-disk
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    dunnage.dev/calls-out: azuredisk
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-node
  namespace: azure-disk
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: azure-disk
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: azuredisk
        openshift.io/required-scc: privileged
        target.workload.openshift.io/management: "{\"effect\": \"PreferredDuringScheduling\"}"
      labels:
        app.kubernetes.io/component: node
        app.kubernetes.io/name: azure-disk
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      containers:
      - args:
        - --endpoint=unix:///csi/csi.sock
        - --nodeid=$(NODE_NAME)
        - --enable-perf-optimization=true
        - --cloud-config-secret-name=no-cloud-config
        - --cloud-config-secret-namespace=azure-disk
        - --v=2
        - --metrics-address=127.0.0.1:29741
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: AZURE_CREDENTIAL_FILE
          value: /etc/azure/cloud-config
        - name: KUBE_NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/azuredisk-csi:v1.34.5
        lifecycle:
          preStop:
            exec:
              command:
              - /azurediskplugin
              - --pre-stop-hook=true
        livenessProbe:
          failureThreshold: 5
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29740
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 12
        name: azuredisk
        ports:
        - containerPort: 29741
          name: metrics
        readinessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29740
          periodSeconds: 5
          timeoutSeconds: 12
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-disk-csi-azure-com
        - mountPath: /etc/azure
          name: merged-config
          readOnly: true
        - mountPath: /var/lib/kubelet
          mountPropagation: Bidirectional
          name: host-kubelet
        - mountPath: /dev
          name: host-dev
        - mountPath: /sys/bus/scsi/devices
          name: host-devices
        - mountPath: /sys/class
          name: host-class
        - mountPath: /etc/selinux
          name: host-selinux
        - mountPath: /sys/fs
          name: host-fs
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29742
        - --kubelet-registration-path=/var/lib/kubelet/plugins/disk.csi.azure.com/csi.sock
        - --v=2
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-node-driver-registrar:v2.17.0
        livenessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29742
          initialDelaySeconds: 30
          periodSeconds: 30
          timeoutSeconds: 10
        name: csi-node-driver-registrar
        ports:
        - containerPort: 29742
          name: registrar
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-disk-csi-azure-com
        - mountPath: /registration
          name: host-plugins-registry
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29740
        - --probe-timeout=10s
        - --v=2
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.19.0
        name: livenessprobe
        ports:
        - containerPort: 29740
          name: health
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-disk-csi-azure-com
      - args:
        - --secure-listen-address=:29743
        - --upstream=http://127.0.0.1:29741/
        - --ignore-paths=/metrics
        - --tls-cert-file=/etc/tls/tls.crt
        - --tls-private-key-file=/etc/tls/tls.key
        image: quay.io/brancz/kube-rbac-proxy:v0.21.0
        name: metrics-tls
        ports:
        - containerPort: 29743
          name: metrics-tls
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/tls
          name: secret--2
          readOnly: true
      dnsPolicy: Default
      hostNetwork: true
      initContainers:
      - args:
        - agent
        - azure-credentials
        - --cloud-config=/etc/azure/cloud-config
        - --credentials=/credentials
        - --out=/merged/cloud-config
        image: example.com/dunnage:snapshot
        name: merge-credentials
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/azure/cloud-config
          name: host-cloud-conf
          readOnly: true
        - mountPath: /credentials
          name: secret
          readOnly: true
        - mountPath: /merged
          name: merged-config
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: csi-azuredisk-node-sa
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/lib/kubelet/plugins/disk.csi.azure.com
          type: DirectoryOrCreate
        name: host-disk-csi-azure-com
      - emptyDir:
          medium: Memory
        name: merged-config
      - hostPath:
          path: /var/lib/kubelet
          type: Directory
        name: host-kubelet
      - hostPath:
          path: /dev
          type: Directory
        name: host-dev
      - hostPath:
          path: /sys/bus/scsi/devices
          type: Directory
        name: host-devices
      - hostPath:
          path: /sys/class
          type: Directory
        name: host-class
      - hostPath:
          path: /etc/selinux
          type: DirectoryOrCreate
        name: host-selinux
      - hostPath:
          path: /sys/fs
          type: Directory
        name: host-fs
      - hostPath:
          path: /var/lib/kubelet/plugins_registry
          type: Directory
        name: host-plugins-registry
      - hostPath:
          path: /etc/kubernetes/cloud.conf
          type: File
        name: host-cloud-conf
      - name: secret
        secret:
          secretName: azure-disk-credentials
      - name: secret--2
        secret:
          secretName: csi-azuredisk-node-metrics-tls
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
    dunnage.dev/metrics: "true"
  name: csi-azuredisk-node-metrics
  namespace: azure-disk
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: csi-azuredisk-node-metrics-tls
spec:
  clusterIP: None
  ipFamilyPolicy: PreferDualStack
  ports:
  - name: metrics-tls
    port: 29743
  selector:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-node-metrics
  namespace: azure-disk
spec:
  endpoints:
  - path: /metrics
    port: metrics-tls
    scheme: https
    tlsConfig:
      ca:
        configMap:
          key: service-ca.crt
          name: openshift-service-ca.crt
      serverName: csi-azuredisk-node-metrics.azure-disk.svc
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: azure-disk
      dunnage.dev/metrics: "true"
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  labels:
    app.kubernetes.io/name: azure-disk
  name: azure-disk
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
allowVolumeExpansion: true
parameters:
  skuName: StandardSSD_LRS
provisioner: disk.csi.azure.com
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  labels:
    app.kubernetes.io/name: azure-disk
  name: azure-disk
  annotations:
    snapshot.storage.kubernetes.io/is-default-class: "true"
deletionPolicy: Delete
driver: disk.csi.azure.com
parameters:
  incremental: "true"
