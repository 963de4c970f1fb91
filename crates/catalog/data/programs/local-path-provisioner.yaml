flags:
  allow-unsafe-helper-pod-template: {kind: bool, since: v0.0.36}
  config: {kind: string}
  configmap-name: {kind: string, default: local-path-config, since: v0.0.16}
  debug: {kind: bool}
  health-port: {kind: port, default: 8080, since: v0.0.37}
  helper-image: {kind: string}
  helper-pod-file: {kind: string, since: v0.0.18}
  provisioner-name: {kind: string, default: rancher.io/local-path}
  service-account-name: {kind: string, default: local-path-provisioner-service-account, since: v0.0.18}
configMap:
  name: local-path-config
  flag: configmap-name
  keys:
    - {name: config.json, when: {since: v0.0.16, flags: {config: ""}}}
    - {name: helperPod.yaml, when: {since: v0.0.18, flags: {helper-pod-file: ""}}}
    - {name: setup, when: {since: v0.0.15}, waivedBy: setupCommand}
    - {name: teardown, when: {since: v0.0.15}, waivedBy: teardownCommand}
permissions:
  - {resource: persistentvolumes, verbs: [get, list, watch, create, delete], to: create and delete volumes}
  - {resource: persistentvolumes, verbs: [patch], weight: optional, to: remove a finalizer from deleted volumes}
  - {resource: persistentvolumeclaims, verbs: [list, watch], to: serve claims}
  - {resource: persistentvolumeclaims, verbs: [update], weight: optional, to: have a claim rescheduled when its node is gone}
  - {resource: storageclasses.storage.k8s.io, verbs: [list, watch], to: read the class of a claim}
  - {resource: nodes, verbs: [get], to: read the node that a claim was scheduled to}
  - {resource: pods, verbs: [get, create, delete], scope: pod, to: run helper pods}
  - {resource: pods, verbs: [list], scope: pod, when: {since: v0.0.37}, to: pass its readiness check}
  - {resource: pods/log, verbs: [get], scope: pod, weight: helpful, when: {since: v0.0.25}, to: log what helper pods print}
  - {resource: configmaps, verbs: [get], scope: pod, when: {since: v0.0.18, flags: {helper-pod-file: ""}}, to: read its helper pod}
  - {resource: configmaps, verbs: [list], scope: pod, when: {since: v0.0.37}, to: pass its readiness check}
  - {resource: events, verbs: [create, patch], weight: helpful, to: report progress and failures}
