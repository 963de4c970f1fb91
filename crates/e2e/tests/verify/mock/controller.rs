//! The mock driver's provisioner, resizer and snapshotter, as one polling loop.

use std::collections::HashSet;
use std::sync::Weak;
use std::time::Duration;

use dunnage_e2e::{Cmd, Scope};
use serde_json::{Value, json};

use super::{Flaw, SCRAMBLE, State};
use crate::setup::warning;

const PAUSE: Duration = Duration::from_millis(300);

pub fn spawn(state: Weak<State>) {
    std::thread::spawn(move || {
        let mut done = HashSet::new();
        while let Some(state) = state.upgrade() {
            state.reconcile(&mut done);
            std::thread::sleep(PAUSE);
        }
    });
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl State {
    fn reconcile(&self, done: &mut HashSet<String>) {
        let mut is_new = |job: &str, object: &Value| done.insert(format!("{job} {}", object["metadata"]["uid"]));
        for claim in self.own("/api/v1/persistentvolumeclaims", "storageClassName") {
            let (asked, has) = (&claim["spec"]["resources"]["requests"], &claim["status"]["capacity"]);
            if is_new("provision", &claim) {
                self.provision(&claim);
            } else if has.is_object() && asked != has && is_new("grow", &claim) {
                self.grow(&claim);
            }
        }
        for snapshot in self.own("/apis/snapshot.storage.k8s.io/v1/volumesnapshots", "volumeSnapshotClassName") {
            if is_new("cut", &snapshot) {
                self.cut(&snapshot);
            }
        }
        for volume in self.own("/api/v1/persistentvolumes", "storageClassName") {
            let is_due =
                volume["status"]["phase"] == "Released" && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete";
            if is_due && !self.has(Flaw::NeverDeletes) && is_new("delete", &volume) {
                let folder = text(&volume["spec"]["csi"]["volumeHandle"]).split('#').next().unwrap();
                Cmd::new("rm").arg("-rf").arg(self.folder(folder)).ok();
                self.cluster.kubectl("delete pv --wait=false").arg(text(&volume["metadata"]["name"])).ok();
            }
        }
    }

    fn own(&self, path: &str, class_field: &str) -> Vec<Value> {
        let list: Value = self.cluster.api().json(path).unwrap().unwrap();
        let items = list["items"].as_array().unwrap().iter();
        items.filter(|item| item["spec"][class_field] == *self.name).cloned().collect()
    }

    /// Each folder is named after its claim or snapshot.
    fn provision(&self, claim: &Value) {
        let (metadata, spec) = (&claim["metadata"], &claim["spec"]);
        let name = text(&metadata["name"]);
        if spec["volumeMode"] == "Block" && !self.has(Flaw::BlankDevices) {
            let refusal = "rpc error: code = InvalidArgument desc = folders only";
            return self
                .cluster
                .apply(&warning("PersistentVolumeClaim", metadata, "ProvisioningFailed", refusal).to_string());
        }
        match spec["dataSource"]["name"].as_str() {
            Some(source) => self.copy(source, name),
            None => std::fs::create_dir_all(self.folder(name)).unwrap(),
        }
        let is_shared = self.has(Flaw::OneFolder) || self.has(Flaw::OffersOldVolume);
        let handle = format!("{}#{name}", if is_shared { "shared" } else { name });
        let own_type = || Cmd::new("findmnt").words("-fno FSTYPE -T").arg(self.root.path()).ok().stdout;
        let fs_type = self.has(Flaw::IgnoresSize).then(|| own_type().trim().to_owned());
        let mut volume = json!({
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": { "name": format!("{}-{name}", self.name), "labels": { "driver": self.name } },
            "spec": {
                "storageClassName": self.name,
                "capacity": spec["resources"]["requests"],
                "accessModes": spec["accessModes"],
                "volumeMode": spec["volumeMode"],
                "persistentVolumeReclaimPolicy": "Delete",
                "csi": { "driver": self.name, "volumeHandle": handle, "fsType": fs_type.unwrap_or_default() },
            },
        });
        volume["metadata"]["annotations"]["pv.kubernetes.io/provisioned-by"] = self.name.clone().into();
        if !self.has(Flaw::OffersOldVolume) {
            volume["spec"]["claimRef"] =
                json!({ "namespace": metadata["namespace"], "name": name, "uid": metadata["uid"] });
        }
        self.cluster.apply(&volume.to_string());
    }

    fn copy(&self, from: &str, to: &str) {
        let tool = if self.has(Flaw::CopiesAreAliases) { Cmd::new("ln").arg("-s") } else { Cmd::new("cp").arg("-a") };
        tool.args([self.folder(from), self.folder(to)]).ok();
    }

    fn grow(&self, claim: &Value) {
        if self.has(Flaw::ScramblesOnGrowth) {
            let folder = self.folder(text(&claim["metadata"]["name"]));
            Cmd::new("sh").args(["-ec", SCRAMBLE]).env("folder", folder).ok();
        }
        self.set_status("pvc", claim, json!({ "capacity": claim["spec"]["resources"]["requests"] }));
    }

    fn cut(&self, snapshot: &Value) {
        let source = text(&snapshot["spec"]["source"]["persistentVolumeClaimName"]);
        self.copy(source, text(&snapshot["metadata"]["name"]));
        self.set_status("volumesnapshot", snapshot, json!({ "readyToUse": true }));
    }

    fn set_status(&self, kind: &str, object: &Value, status: Value) {
        let (metadata, patch) = (&object["metadata"], json!({ "status": status }).to_string());
        let namespace = self.cluster.namespace(text(&metadata["namespace"]));
        namespace
            .kubectl("patch --subresource=status --type=merge")
            .args([kind, text(&metadata["name"]), "-p", &patch])
            .ok();
    }
}
