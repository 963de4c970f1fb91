//! `doctor` follows a guest's claim to a controller in the management cluster.
#![cfg(any(feature = "sandbox", clippy))]

use dunnage_e2e::{Cluster, Scope, wait_until};

const GUEST: &str = "
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disks}, provisioner: disks.example.com}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
";
const MANAGEMENT: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller}
spec:
  selector: {matchLabels: {app: controller}}
  template:
    metadata: {labels: {app: controller}}
    spec:
      containers: [{name: driver, image: disks, args: [--driver-name=disks.example.com]}]
";

#[test]
fn the_cause_is_on_the_management_side() {
    let (guest, management) = (Cluster::nth(0), Cluster::nth(1));
    let hosted = management.new_namespace("hosted");
    guest.apply(&format!("---{GUEST}"));
    hosted.apply(MANAGEMENT);
    let kubeconfig = format!("--from-file=kubeconfig={}", guest.kubeconfig().display());
    hosted.kubectl("create secret generic service-network-admin-kubeconfig").arg(kubeconfig).ok();
    let doctor = |cluster: &Cluster| cluster.dunnage("doctor pvc/data --grace 0s");
    let both = || doctor(&management).args(["--hosted", hosted.name()]);

    wait_until("the scheduler to refuse the controller", || both().run().contains("error[driver-unschedulable]"));
    both().exits(1).says("it runs in the management cluster").says(r#"kubectl --context "$MANAGEMENT" describe"#);
    doctor(&guest).exits(1).says("driver-absent");
}
