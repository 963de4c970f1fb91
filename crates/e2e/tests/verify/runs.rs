//! Runs that are interrupted, killed or refused.

use dunnage_e2e::{Namespace, Running, Scope, Signal, wait_until};
use k8s_openapi::api::core::v1::Pod;

use crate::{Report, is_clean, namespace, verify, volumes_of};

fn with_a_volume(namespace: &Namespace, flags: &str) -> Running {
    let running = verify(namespace, "local", flags).spawn();
    wait_until("the proof's volume", || !volumes_of(namespace).is_empty());
    running
}

/// A pod with this image never starts, so the run stays where it is.
const STALLED: &str = "--quick --image absent.invalid/busybox:1";

#[test]
fn ctrl_c_leaves_nothing() {
    let namespace = namespace("interrupted");
    let mut running = with_a_volume(&namespace, STALLED);
    running.signal(Signal::INT);
    let output = running.wait();
    assert!(!output.success());
    assert_eq!(Report(output.json()).0["interrupted"], true);
    assert!(is_clean(&namespace));
}

#[test]
fn the_next_run_cleans_up_after_a_killed_one_and_not_after_a_live_one() {
    let (killed, live) = (namespace("killed"), namespace("live"));
    let mut survivor = with_a_volume(&live, STALLED);
    let mut victim = with_a_volume(&killed, STALLED);
    victim.signal(Signal::KILL);
    victim.wait();
    assert!(!is_clean(&killed));

    verify(&killed, "local", "--quick").ok();
    // Another test's run may have come first, and be at it still.
    wait_until("the leftovers to go", || is_clean(&killed));
    assert_eq!(volumes_of(&live).len(), 1);
    survivor.signal(Signal::INT);
    survivor.wait();
}

#[test]
fn pods_keep_to_the_mirror_the_pull_secret_and_the_namespace_ranges() {
    let namespace = namespace("ranges");
    let ranges =
        ["openshift.io/sa.scc.uid-range=1000700000/10000", "openshift.io/sa.scc.supplemental-groups=1000800000/10000"];
    namespace.kubectl("annotate namespace").arg(namespace.name()).args(ranges).ok();
    let mut running = with_a_volume(&namespace, "--quick --registry-mirror absent.invalid/hub --image-pull-secret hub");
    let writer = dunnage_e2e::wait_for("the pod that writes", || {
        namespace.list::<Pod>("").into_iter().find(|pod| pod.metadata.name.as_ref().unwrap().ends_with("-write"))
    });
    running.signal(Signal::INT);
    running.wait();

    let spec = writer.spec.unwrap();
    let security = spec.security_context.unwrap();
    assert_eq!(spec.containers[0].image.as_deref(), Some("absent.invalid/hub/library/busybox:1"));
    assert_eq!(spec.image_pull_secrets.unwrap()[0].name, "hub");
    assert_eq!((security.run_as_user, security.fs_group), (Some(1_000_700_000), Some(1_000_800_000)));
}

#[test]
fn a_run_that_cannot_start_says_why_and_makes_nothing() {
    let namespace = namespace("refused");
    namespace.dunnage("verify locl").exits(2).says("no StorageClass `locl`").says("`local`");
    namespace.cluster().dunnage("verify local -n nowhere").exits(2).says("no namespace `nowhere`");
    namespace.dunnage("verify local").env("KUBECONFIG", namespace.kubeconfig_of("default")).exits(2).says("forbidden");
    assert!(is_clean(&namespace));
}
