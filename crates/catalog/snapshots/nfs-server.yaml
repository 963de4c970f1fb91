apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: nfs-server
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: nfs-server-data
  namespace: nfs-server
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 20Gi
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs-server
  name: nfs-provisioner
  namespace: nfs-server
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs-server
  name: dunnage-nfs-server-controller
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
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - watch
  - update
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  verbs:
  - get
  - list
  - watch
  - create
  - delete
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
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
    app.kubernetes.io/name: nfs-server
  name: dunnage-nfs-server-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-nfs-server-controller
subjects:
- kind: ServiceAccount
  name: nfs-provisioner
  namespace: nfs-server
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs-server
  name: dunnage-nfs-server-controller
  namespace: nfs-server
rules:
- apiGroups:
  - ""
  resources:
  - endpoints
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs-server
  name: dunnage-nfs-server-controller
  namespace: nfs-server
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-nfs-server-controller
subjects:
- kind: ServiceAccount
  name: nfs-provisioner
  namespace: nfs-server
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    dunnage.dev/data-locations: "{\"claim\":\"\",\"node\":\"\",\"path\":\"/srv/nfs-server\",\"provisioner\":\"dunnage.dev/nfs-server\",\"service\":\"nfs-server/nfs-provisioner\",\"storageClass\":\"\"}"
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs-server
  name: nfs-provisioner
  namespace: nfs-server
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: nfs-server
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: nfs-provisioner
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: nfs-server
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
        - -provisioner=dunnage.dev/nfs-server
        - -device-based-fsids=false
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: SERVICE_NAME
          value: nfs-provisioner
        image: registry.k8s.io/sig-storage/nfs-provisioner:v4.0.8
        name: nfs-provisioner
        ports:
        - containerPort: 20048
          name: mountd
        - containerPort: 20048
          name: mountd-udp
          protocol: UDP
        - containerPort: 2049
          name: nfs
        - containerPort: 2049
          name: nfs-udp
          protocol: UDP
        - containerPort: 32803
          name: nlockmgr
        - containerPort: 32803
          name: nlockmgr-udp
          protocol: UDP
        - containerPort: 111
          name: rpcbind
        - containerPort: 111
          name: rpcbind-udp
          protocol: UDP
        - containerPort: 875
          name: rquotad
        - containerPort: 875
          name: rquotad-udp
          protocol: UDP
        - containerPort: 662
          name: statd
        - containerPort: 662
          name: statd-udp
          protocol: UDP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: 2049
        resources:
          requests:
            cpu: 10m
            memory: 128Mi
        securityContext:
          capabilities:
            add:
            - DAC_READ_SEARCH
            - SYS_RESOURCE
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /export
          name: data
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
      serviceAccountName: nfs-provisioner
      tolerations:
      - key: CriticalAddonsOnly
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: nfs-server-data
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs-server
  name: nfs-provisioner
  namespace: nfs-server
spec:
  ports:
  - name: mountd
    port: 20048
  - name: mountd-udp
    port: 20048
    protocol: UDP
  - name: nfs
    port: 2049
  - name: nfs-udp
    port: 2049
    protocol: UDP
  - name: nlockmgr
    port: 32803
  - name: nlockmgr-udp
    port: 32803
    protocol: UDP
  - name: rpcbind
    port: 111
  - name: rpcbind-udp
    port: 111
    protocol: UDP
  - name: rquotad
    port: 875
  - name: rquotad-udp
    port: 875
    protocol: UDP
  - name: statd
    port: 662
  - name: statd-udp
    port: 662
    protocol: UDP
  selector:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs-server
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  annotations:
    storageclass.kubernetes.io/is-default-class: "false"
  labels:
    app.kubernetes.io/name: nfs-server
  name: nfs-server
mountOptions:
- vers=4.1
provisioner: dunnage.dev/nfs-server
reclaimPolicy: Delete
volumeBindingMode: Immediate
