# The settings that every driver takes. The generator reads them, and descriptions may too.
arguments:
  kind: map
  of: list
  about: More arguments, for `controller`, `node` or a sidecar by name. One that repeats a flag replaces it.
controllerAccount:
  kind: name
  about: The name of the controller's ServiceAccount.
controllerNodeSelector:
  kind: map
  about: Labels of the nodes that the controller may run on.
firstPort:
  kind: int
  about: The first of the 40 ports that the driver may use on the host's network.
logLevel:
  kind: int
  default: 2
  about: How much the driver and its sidecars log.
metricsCertificate:
  kind: name
  about: A Secret with `tls.crt`, `tls.key` and `ca.crt`, for metrics served on the host's network.
nodeAccount:
  kind: name
  about: The name of the node pods' ServiceAccount.
nodeSelector:
  kind: map
  about: Labels of the nodes that get the driver's node pod.
readClassSecrets:
  kind: bool
  default: false
  about: Let the sidecars read Secrets for classes outside the Stack. The Stack's own classes get this when they name one.
replicas:
  kind: int
  about: Copies of the controller. Two by default; one on the host's network or in a hosted control plane.
serviceMonitor:
  kind: bool
  about: Whether to write a ServiceMonitor. By default, if the cluster has the CRD.
