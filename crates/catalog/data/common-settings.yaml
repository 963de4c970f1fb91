# The settings that drivers have in common. The generator reads them, and descriptions may too.
arguments:
  kind: map
  of: list
  about: More arguments, for `controller`, `node` or a sidecar by name. One that repeats a flag replaces it.
controllerAccount:
  onlyWith: controller
  kind: name
  about: The name of the controller's ServiceAccount.
controllerNodeSelector:
  onlyWith: controller
  kind: map
  about: Labels of the nodes that the controller may run on.
firstPort:
  onlyWith: hostNetwork
  kind: int
  about: The first of the 40 ports that the driver may use on the host's network.
logLevel:
  onlyWith: logging
  kind: int
  default: 2
  about: How much the driver and its sidecars log.
metricsCertificate:
  onlyWith: hostNetwork
  kind: name
  about: A Secret with `tls.crt`, `tls.key` and `ca.crt`, for metrics served on the host's network.
nodeAccount:
  onlyWith: node
  kind: name
  about: The name of the node pods' ServiceAccount.
nodeSelector:
  onlyWith: node
  kind: map
  about: Labels of the nodes that get the driver's node pod.
readClassSecrets:
  onlyWith: sidecars
  kind: bool
  default: false
  about: Let the sidecars read Secrets for classes outside the Stack. The Stack's own classes get this when they name one.
replicas:
  onlyWith: controller
  kind: int
  about: Copies of the controller. Two by default; one on the host's network or in a hosted control plane.
serviceMonitor:
  kind: bool
  about: Whether to write a ServiceMonitor. By default, if the cluster has the CRD.
