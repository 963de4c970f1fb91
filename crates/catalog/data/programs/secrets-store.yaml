kubernetes:
  - {needs: v1.16, when: {since: v0.0.13}}
flags:
  debug: {kind: bool, deprecated: v0.0.17, until: v0.0.23, instead: v}
  drivername: {kind: string, default: secrets-store.csi.k8s.io}
  enable-secret-rotation: {kind: bool, since: v0.0.15}
  endpoint: {kind: string}
  filtered-watch-secret: {kind: bool, since: v0.0.21, until: v1.1}
  grpc-supported-providers: {kind: string, since: v0.0.14, deprecated: v0.0.21, until: v0.0.23}
  log-report-caller: {kind: bool, until: v0.0.17}
  metrics-addr: {kind: address, default: ":8095", since: v0.0.12, formerly: {until: v0.0.15, default: ":8080"}}
  min-provider-version: {kind: string, since: v0.0.8, deprecated: v0.0.20, until: v0.0.21}
  additional-provider-volume-paths: {kind: string, since: v1.1}
  provider-health-check: {kind: bool, since: v0.0.22}
  provider-health-check-interval: {kind: duration, default: 2m, since: v0.0.22}
  rotation-poll-interval: {kind: duration, default: 2m, since: v0.0.15}
crds:
  - {name: secretproviderclasses.secrets-store.csi.x-k8s.io}
  - {name: secretproviderclasspodstatuses.secrets-store.csi.x-k8s.io, when: {since: v0.0.12}}
permissions:
  - {resource: secretproviderclasses.secrets-store.csi.x-k8s.io, verbs: [get, list], to: read what to mount}
  - {resource: secretproviderclasses.secrets-store.csi.x-k8s.io, verbs: [watch], when: {since: v0.0.12}, to: read what to mount}
  - resource: secretproviderclasspodstatuses.secrets-store.csi.x-k8s.io
    verbs: [get, list, watch, create, update]
    when: {since: v0.0.12}
    to: record what each pod has mounted
  - resource: secretproviderclasspodstatuses.secrets-store.csi.x-k8s.io
    verbs: [delete]
    weight: optional
    when: {since: v0.0.12}
    to: change a record's owner, where admission asks for that
  - {resource: pods, verbs: [list, watch], when: {since: v0.0.15}, to: follow the pods that mount secrets}
  - resource: csidrivers.storage.k8s.io
    names: [secrets-store.csi.k8s.io]
    verbs: [list, watch]
    when: {since: v1.1, until: v1.6}
    to: read its token requests
  - {resource: events, verbs: [create, patch], weight: helpful, when: {since: v0.0.15}, to: report failures}
  - resource: secrets
    verbs: [get, list, watch, create, update, patch, delete]
    weight: optional
    when: {capability: secret-sync}
    to: copy mounted values into Secrets
  - resource: secrets
    verbs: [list, watch]
    when: {until: v1.6, flags: {enable-secret-rotation: true}}
    to: read provider credentials when it rotates
  - resource: serviceaccounts/token
    verbs: [create]
    when: {since: v1.1, until: v1.6, flags: {enable-secret-rotation: true}, capability: token-requests}
    to: get pods' tokens when it rotates
