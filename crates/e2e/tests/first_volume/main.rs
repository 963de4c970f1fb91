//! The main job: one command gives a cluster storage, which then works as seen through kubectl.
#![cfg(any(feature = "sandbox", clippy))]

mod bad_input;
mod volumes;

use std::sync::LazyLock;

use dunnage_e2e::{Cluster, Folder, Output, Scope};

const LOCAL: &str = "addons: [{driver: local}]";

/// What the one `apply` that all tests share printed.
static APPLIED: LazyLock<Output> = LazyLock::new(|| {
    let stack = Folder::with_stack("storage", LOCAL);
    Cluster::first().dunnage("apply").dir(&stack).ok()
});

#[test]
fn apply_names_the_cluster_and_proves_the_class() {
    APPLIED.says("cluster-1").says("ready and proved");
    let classes = Cluster::first().kubectl("get storageclasses --output=name").ok();
    assert_eq!(classes.stdout, "storageclass.storage.k8s.io/local\n");
}
