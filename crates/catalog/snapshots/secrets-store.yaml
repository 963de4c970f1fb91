apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: secrets-store
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: secretproviderclasses.secrets-store.csi.x-k8s.io
spec:
  group: secrets-store.csi.x-k8s.io
  names:
    kind: SecretProviderClass
    plural: secretproviderclasses
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Which values a volume holds, and which provider fetches them.
        properties:
          spec:
            properties:
              parameters:
                additionalProperties:
                  type: string
                type: object
              provider:
                description: The provider's name, such as aws, azure, gcp or vault.
                type: string
              secretObjects:
                description: Secrets to keep in step with the mounted values.
                items:
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      type: object
                    data:
                      description: Which mounted file fills which key.
                      items:
                        properties:
                          key:
                            type: string
                          objectName:
                            type: string
                        type: object
                      type: array
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                    secretName:
                      type: string
                    type:
                      type: string
                  type: object
                type: array
            type: object
          status:
            properties:
              byPod:
                description: Written only by old drivers.
                items:
                  properties:
                    id:
                      type: string
                    namespace:
                      type: string
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
  - deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Which values a volume holds, and which provider fetches them.
        properties:
          spec:
            properties:
              parameters:
                additionalProperties:
                  type: string
                type: object
              provider:
                description: The provider's name, such as aws, azure, gcp or vault.
                type: string
              secretObjects:
                description: Secrets to keep in step with the mounted values.
                items:
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      type: object
                    data:
                      description: Which mounted file fills which key.
                      items:
                        properties:
                          key:
                            type: string
                          objectName:
                            type: string
                        type: object
                      type: array
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                    secretName:
                      type: string
                    type:
                      type: string
                  type: object
                type: array
            type: object
          status:
            properties:
              byPod:
                description: Written only by old drivers.
                items:
                  properties:
                    id:
                      type: string
                    namespace:
                      type: string
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: secretproviderclasspodstatuses.secrets-store.csi.x-k8s.io
spec:
  group: secrets-store.csi.x-k8s.io
  names:
    kind: SecretProviderClassPodStatus
    plural: secretproviderclasspodstatuses
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: The driver's record of what one pod has mounted.
        properties:
          status:
            properties:
              mounted:
                type: boolean
              objects:
                description: The mounted values, each with its version in the vault.
                items:
                  properties:
                    id:
                      type: string
                    version:
                      type: string
                  type: object
                type: array
              podName:
                type: string
              secretProviderClassName:
                type: string
              targetPath:
                type: string
            type: object
        type: object
    served: true
    storage: true
  - deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The driver's record of what one pod has mounted.
        properties:
          status:
            properties:
              mounted:
                type: boolean
              objects:
                description: The mounted values, each with its version in the vault.
                items:
                  properties:
                    id:
                      type: string
                    version:
                      type: string
                  type: object
                type: array
              podName:
                type: string
              secretProviderClassName:
                type: string
              targetPath:
                type: string
            type: object
        type: object
    served: true
    storage: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: dunnage-secrets-store-edit
rules:
- apiGroups:
  - secrets-store.csi.x-k8s.io
  resources:
  - secretproviderclasses
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: dunnage-secrets-store-view
rules:
- apiGroups:
  - secrets-store.csi.x-k8s.io
  resources:
  - secretproviderclasses
  - secretproviderclasspodstatuses
  verbs:
  - get
  - list
  - watch
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  labels:
    app.kubernetes.io/name: secrets-store
  name: secrets-store.csi.k8s.io
spec:
  attachRequired: false
  podInfoOnMount: true
  volumeLifecycleModes:
  - Ephemeral
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: secrets-store
  name: secrets-store-csi-driver
  namespace: secrets-store
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: secrets-store
  name: dunnage-secrets-store-node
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
  - pods
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - secrets-store.csi.x-k8s.io
  resources:
  - secretproviderclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - secrets-store.csi.x-k8s.io
  resources:
  - secretproviderclasspodstatuses
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: secrets-store
  name: dunnage-secrets-store-node
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-secrets-store-node
subjects:
- kind: ServiceAccount
  name: secrets-store-csi-driver
  namespace: secrets-store
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: secrets-store
  name: csi-secrets-store
  namespace: secrets-store
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: secrets-store
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: secrets-store
      labels:
        app.kubernetes.io/component: node
        app.kubernetes.io/name: secrets-store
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
        - --provider-volume=/var/run/secrets-store-csi-providers
        - --additional-provider-volume-paths=/etc/kubernetes/secrets-store-csi-providers
        - --enable-secret-rotation=false
        - --rotation-poll-interval=2m
        - --v=2
        - --metrics-addr=:9809
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: registry.k8s.io/csi-secrets-store/driver:v1.6.0
        livenessProbe:
          failureThreshold: 5
          httpGet:
            path: /healthz
            port: 9808
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: secrets-store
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
            memory: 100Mi
        securityContext:
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-csi-secrets-store
        - mountPath: /var/lib/kubelet/pods
          mountPropagation: Bidirectional
          name: host-pods
        - mountPath: /var/run/secrets-store-csi-providers
          name: host-secrets-store-csi-providers
        - mountPath: /etc/kubernetes/secrets-store-csi-providers
          name: host-secrets-store-csi-providers--2
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9810
        - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-secrets-store/csi.sock
        - --v=2
        image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.16.0
        livenessProbe:
          httpGet:
            path: /healthz
            port: 9810
          initialDelaySeconds: 30
          periodSeconds: 30
          timeoutSeconds: 10
        name: csi-node-driver-registrar
        ports:
        - containerPort: 9810
          name: registrar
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
          name: host-csi-secrets-store
        - mountPath: /registration
          name: host-plugins-registry
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9808
        - --probe-timeout=3s
        - --v=2
        image: registry.k8s.io/sig-storage/livenessprobe:v2.18.0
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
          name: host-csi-secrets-store
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: secrets-store-csi-driver
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/lib/kubelet/plugins/csi-secrets-store
          type: DirectoryOrCreate
        name: host-csi-secrets-store
      - hostPath:
          path: /var/lib/kubelet/pods
          type: Directory
        name: host-pods
      - hostPath:
          path: /var/run/secrets-store-csi-providers
          type: DirectoryOrCreate
        name: host-secrets-store-csi-providers
      - hostPath:
          path: /etc/kubernetes/secrets-store-csi-providers
          type: DirectoryOrCreate
        name: host-secrets-store-csi-providers--2
      - hostPath:
          path: /var/lib/kubelet/plugins_registry
          type: Directory
        name: host-plugins-registry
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
    app.kubernetes.io/name: secrets-store
    dunnage.dev/metrics: "true"
  name: csi-secrets-store-metrics
  namespace: secrets-store
spec:
  clusterIP: None
  ipFamilyPolicy: PreferDualStack
  ports:
  - name: metrics
    port: 9809
  selector:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: secrets-store
