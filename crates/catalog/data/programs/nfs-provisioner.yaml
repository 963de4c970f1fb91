flags:
  leader-elect: {kind: bool}
  provisioner: {kind: string, default: example.com/nfs}
permissions:
  - {resource: persistentvolumes, verbs: [get, list, watch, create, delete], to: create and delete volumes}
  - {resource: persistentvolumeclaims, verbs: [list, watch], to: serve claims}
  - {resource: persistentvolumeclaims, verbs: [update], weight: optional, to: have a claim rescheduled}
  - {resource: storageclasses.storage.k8s.io, verbs: [list, watch], to: read the class of a claim}
  - {resource: services, verbs: [get], scope: pod, weight: helpful, to: put its Service's address into volumes}
  - {resource: endpoints, verbs: [get], scope: pod, weight: helpful, to: put its Service's address into volumes}
  - {resource: endpoints, verbs: [get, create, update], scope: pod, when: {flags: {leader-elect: true}}, to: elect a leader}
  - {resource: events, verbs: [create, patch], weight: helpful, to: report progress and failures}
