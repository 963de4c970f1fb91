//! The commands of the guides in `docs/guides` work as written.
#![cfg(any(feature = "sandbox", clippy))]

mod guide;

use std::{fs, thread};

use dunnage_e2e::{Cluster, Folder};

use crate::guide::{follow, shell};

#[test]
fn the_guides_that_need_no_cluster() {
    for name in ["check", "flux"] {
        follow(name, &Folder::empty(), &Cluster::first());
    }
}

#[test]
fn the_guides_that_change_a_cluster() {
    let (member, management) = (Cluster::first(), Cluster::nth(1));
    thread::scope(|scope| {
        scope.spawn(|| {
            let folder = Folder::empty();
            ["install", "upgrade", "doctor"].into_iter().for_each(|name| follow(name, &folder, &member));
        });
        follow("helm", &with_helm_release(&management), &management);
    });
    let folder = Folder::empty();
    fs::copy(member.kubeconfig(), folder.join("blue.kubeconfig")).unwrap();
    follow("fleet", &folder, &management);
}

/// Installs the release `csi`, whose chart is the built-in driver.
fn with_helm_release(cluster: &Cluster) -> Folder {
    let folder = Folder::with_stack("chart", "addons: [{driver: local, namespace: kube-system}]");
    folder.write("chart/Chart.yaml", "{apiVersion: v2, name: csi, version: 1.0.0}");
    folder.write("chart/templates/driver.yaml", cluster.dunnage("render").dir(&folder).ok().stdout);
    shell("helm install csi ./chart", &folder, cluster).ok();
    folder
}
