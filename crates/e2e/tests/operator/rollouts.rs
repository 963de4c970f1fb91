//! Rollouts of add-ons that have nothing to prove.

use dunnage_e2e::Scope;
use k8s_openapi::api::core::v1::Secret;
use serde_json::json;

use crate::{Fleet, fleet_of_two};

fn first_wave(cluster: &str) -> serde_json::Value {
    json!([{ "selector": { "matchLabels": { "name": cluster } } }])
}

#[test]
fn a_paused_rollout_keeps_repairing_the_old_revision_and_resumes() {
    let (fleet, [a, b]) = fleet_of_two();
    fleet.write("1", json!({})).dunnage("apply").ok();
    fleet.dunnage("operator pause STACK").ok();
    fleet.write("2", json!({})).dunnage("apply").ok().says("Paused");
    b.kubectl("delete configmap").arg(&fleet.name).ok();
    fleet.wait_value(&b, "1");
    assert_eq!(fleet.value_on(&a).unwrap(), "1");

    fleet.dunnage("operator resume STACK").ok();
    fleet.wait(2, "Unproved");
    assert_eq!(fleet.value_on(&b).unwrap(), "2");
    fleet.dunnage("operator retry STACK").ok();
    fleet.wait(3, "Unproved");
    let archives = || fleet.namespace.list::<Secret>("dunnage.dev/fleet").len();
    fleet.until("all to go but the files and two revisions", || (archives() == 3).then_some(()));
}

#[test]
fn the_next_wave_opens_after_the_soak() {
    let (fleet, [a, b]) = fleet_of_two();
    let spec = |soak: &str| json!({ "rollout": { "waves": first_wave("b"), "soak": soak } });
    fleet.write("1", spec("1h")).dunnage("apply").ok();
    fleet.write("2", spec("1h")).dunnage("apply --no-wait").ok();
    fleet.wait(2, "Soaking");
    assert_eq!([&a, &b].map(|cluster| fleet.value_on(cluster).unwrap()), ["1", "2"]);
    fleet.write("2", spec("1s")).dunnage("apply").ok();
    assert_eq!(fleet.value_on(&a).unwrap(), "2");
    assert!(fleet.member("b")["assignment"]["proveAfter"].is_string());
}

fn write_rejected(fleet: &Fleet) {
    let unknown = json!({ "apiVersion": "example.com/v1", "kind": "Unknown", "metadata": { "name": "x" } });
    fleet.folder.write("app.yaml", format!("{}\n---\n{unknown}", fleet.manifest("2")));
}

#[test]
fn a_change_that_the_first_cluster_rejects_halts_and_leaves_the_old_one_repaired() {
    let (fleet, [a, b]) = fleet_of_two();
    fleet.write("1", json!({})).dunnage("apply").ok();
    write_rejected(&fleet);
    fleet.dunnage("apply").exits(1).says("Halted").says("failed on a, in wave 1").says("Unknown");
    assert_eq!(fleet.member("b")["assignment"]["revision"], 1);
    for cluster in [&a, &b] {
        cluster.kubectl("delete configmap").arg(&fleet.name).ok();
        fleet.wait_value(cluster, "1");
    }
    fleet.kubectl("get events --field-selector type=Warning").ok().says("Halted");
    fleet.write("3", json!({})).dunnage("apply").ok();
    assert_eq!(fleet.value_on(&b).unwrap(), "3");
}
