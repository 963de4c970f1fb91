//! A cluster with nothing wrong, at rest and while its driver and a workload are replaced.

use dunnage_e2e::{Scope, wait_until};
use serde_json::json;

use crate::setup::cluster;
use crate::stage::{Stage, merged, object, pod};

pub fn gives_no_findings() {
    let stage = Stage::unchecked("healthy");
    let local = || stage.claim(json!({ "storageClassName": "local" }));
    let labels = json!({ "app": "web" });
    let template = json!({ "metadata": { "labels": labels }, "spec": pod("", json!({}))["spec"] });
    stage.make([
        local(),
        merged(local(), json!({ "metadata": { "name": "unused" } })),
        object(
            "apps/v1",
            "Deployment",
            "web",
            json!({ "spec": { "selector": { "matchLabels": labels }, "template": template } }),
        ),
    ]);
    let driver = cluster().namespace("dunnage-local");
    let watch_rollouts = || {
        let mut rollouts = [
            stage.kubectl("rollout status deployment/web").spawn(),
            driver.kubectl("rollout status daemonset/dunnage-local").spawn(),
        ];
        wait_until("the rollouts to end", || {
            let have_ended = rollouts.iter_mut().all(|rollout| rollout.has_ended());
            assert_eq!(cluster().dunnage("doctor").ok().stdout, "no findings\n");
            have_ended
        });
    };
    watch_rollouts();
    driver.kubectl("rollout restart daemonset/dunnage-local").ok();
    stage.kubectl("rollout restart deployment/web").ok();
    watch_rollouts();

    stage.dunnage("doctor pvc/unused --grace 0s").ok().says("Pending until a pod uses it").says("no findings");
    stage.dunnage("doctor pvc/data").ok().says("✓ driver local.dunnage.dev").never_says("✗");
}
