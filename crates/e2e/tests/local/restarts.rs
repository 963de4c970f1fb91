//! Volumes outlive their driver and their node's uptime.

use dunnage_e2e::{Scope, wait_for, wait_until};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::PersistentVolume;
use serde_json::json;

use crate::storage::*;

#[test]
fn data_survives_the_drivers_death_and_the_routing_nodes_restart() {
    let test = Test::alone("restarts");
    let (cluster, system) = (test.cluster(), test.cluster().namespace("dunnage-local"));
    let router = || system.find::<Lease>("dunnage-local-router")?.spec?.holder_identity;
    let home = cluster.node(&wait_for("a router", router));
    test.create(&claim_on(home.name(), "files", "16Mi", json!({})));
    test.create(&claim_on(home.name(), "device", "16Mi", json!({"volumeMode": "Block"})));
    test.create(&pod("device", "device", raw()));
    test.start(&pod("files", "files", json!({})));
    test.wait_pod("device", "Running");
    test.sh("device", "echo kept | dd of=/dev/data conv=fsync");

    let audit = cluster.audit();
    let driver = driver_on(cluster, home.name()).metadata.name.unwrap();
    system.kubectl("delete --force pod").arg(driver).ok();
    test.sh("files", "echo kept | dd of=/data/file conv=fsync; sync /data");
    wait_for_drivers(cluster);
    test.start(&pod("second", "files", json!({})));
    assert_eq!(test.sh("second", "cat /data/file"), "kept");

    // Only the router may watch more than its own node's objects, or load would grow with the square of the nodes.
    let requests = audit.requests();
    let own = requests.iter().filter(|request| request.user().ends_with(":dunnage-local") && request.verb == "list");
    let volumes: Vec<_> = own.filter(|request| request.object.resource == "persistentvolumes").collect();
    assert!(
        !volumes.is_empty() && volumes.iter().all(|request| request.uri.contains("labelSelector=local.dunnage.dev"))
    );

    let routing = cluster.node(&wait_for("a router", router));

    let survivor = cluster.nodes().into_iter().find(|node| node.name() != routing.name()).unwrap();
    routing.stop();
    test.create(&claim_on(survivor.name(), "meanwhile", "8Mi", json!({})));
    test.bound("meanwhile");
    routing.start();
    if routing.name() != home.name() {
        home.restart();
    }
    for (pod, path) in [("files", "/data/file"), ("device", "/dev/data")] {
        wait_until("the data to come back", || test.exec(pod, &format!("head -n1 {path}")).run().stdout == "kept\n");
    }

    let volumes = ["files", "device"].map(|claim| test.bound(claim));
    test.kubectl("delete pod,pvc --all").ok();
    for volume in volumes {
        test.wait_gone::<PersistentVolume>(&volume);
        assert!(!test.has(home.name(), &format!("volumes/{volume}")));
        home.sh("cat /proc/mounts /sys/block/loop*/loop/backing_file").run().never_says(&volume);
    }
    wait_for_drivers(cluster);
}
