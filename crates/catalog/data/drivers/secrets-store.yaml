apiVersion: dunnage.dev/v1alpha1
kind: Driver
name: secrets-store
summary: Secrets from an outside vault, mounted as files
about: It needs a provider for your vault, which is installed separately. It has no StorageClass.
proof: Accepted by the API server. Never started.
provisioner: secrets-store.csi.k8s.io
namespace: secrets-store
image: registry.k8s.io/csi-secrets-store/driver
versions:
  - version: v1.6.0
    sidecars: {csi-node-driver-registrar: v2.16.0, livenessprobe: v2.18.0}
  - version: v1.5.6
    sidecars: {csi-node-driver-registrar: v2.13.0, livenessprobe: v2.15.0}
oldest: v1.4.0

settings:
  syncSecrets:
    kind: bool
    default: false
    about: Copy mounted values into Secrets. Every node's pod may then read and write every Secret.
  rotation: {kind: bool, default: false, about: Fetch mounted values again as they change.}
  rotationInterval: {kind: duration, default: 2m, about: How often to do so.}
  tokenRequests:
    kind: list
    about: Audiences for which providers get the mounting pod's token, such as `sts.amazonaws.com`.

install:
  csi:
    pluginDir: csi-secrets-store
    podInfoOnMount: true
    volumeLifecycleModes: [Ephemeral]
    requiresRepublish: {when: rotation and version >= v1.6, then: true}
    tokenAudiences: [<tokenRequests>]
  capabilities:
    - {when: syncSecrets, then: secret-sync}
  node:
    name: csi-secrets-store
    account: secrets-store-csi-driver
    privileged: true
    memory: 100Mi
    metricsFlag: --metrics-addr
    args:
      - --endpoint=unix://<socket>
      - --nodeid=$(NODE_NAME)
      - --provider-volume=/var/run/secrets-store-csi-providers
      - --additional-provider-volume-paths=/etc/kubernetes/secrets-store-csi-providers
      - --enable-secret-rotation=<rotation>
      - --rotation-poll-interval=<rotationInterval>
      - --v=<logLevel>
    mounts:
      - {host: <kubeletDir>/pods, bidirectional: true}
      - {host: /var/run/secrets-store-csi-providers, type: DirectoryOrCreate}
      - {host: /etc/kubernetes/secrets-store-csi-providers, type: DirectoryOrCreate}
  crds: [secrets-store]
  # These let a namespace's admins and viewers see to its classes, as they do to its Secrets and ConfigMaps.
  objects:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: dunnage-secrets-store-edit
        labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true", rbac.authorization.k8s.io/aggregate-to-edit: "true"}
      rules:
        - apiGroups: [secrets-store.csi.x-k8s.io]
          resources: [secretproviderclasses]
          verbs: [get, list, watch, create, update, patch, delete]
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: dunnage-secrets-store-view
        labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
      rules:
        - apiGroups: [secrets-store.csi.x-k8s.io]
          resources: [secretproviderclasses, secretproviderclasspodstatuses]
          verbs: [get, list, watch]
  companion:
    hostPaths: [/var/run/secrets-store-csi-providers, /etc/kubernetes/secrets-store-csi-providers]
    missing: no provider was found, and it mounts nothing without one; add your vault's as a `manifests` add-on
