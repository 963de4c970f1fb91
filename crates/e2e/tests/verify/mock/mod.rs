//! A CSI driver whose volumes are folders that both nodes see, and that can break its promises.

mod controller;
pub mod plugin;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dunnage_e2e::{Cluster, Folder, Scope, unique};
use dunnage_local::csi::messages::NodePublishVolumeRequest;
use serde_json::json;
use tonic::Status;

use self::plugin::Plugin;

const SCRAMBLE: &str = r#"for file in "$folder"/*-data; do echo other > "$file"; done"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// A volume's data changes at this mount of it, counted from one.
    ScramblesAtMount(usize),
    /// Says that it has mounted, as a driver with the wrong kubelet folder does.
    MountsNothing,
    FailsToMount,
    IgnoresFsGroup,
    /// Names a disk file system, and gives a folder of a larger one.
    IgnoresSize,
    /// A read-only mount shows other data.
    StaleWhenReadOnly,
    /// Offers raw block volumes, and gives each pod a blank device.
    BlankDevices,
    /// Each node has a ReadWriteMany volume of its own.
    SharesNothing,
    ScramblesOnGrowth,
    /// A restored volume or a clone is its source.
    CopiesAreAliases,
    NeverDeletes,
    /// Every claim gets the folder `shared`.
    OneFolder,
    /// Provisions nothing, but makes a volume on the folder `shared` Available when it sees a claim.
    OffersOldVolume,
}

pub struct State {
    /// Of the driver, its class and its snapshot class.
    pub name: String,
    cluster: Cluster,
    root: Folder,
    flaws: Vec<Flaw>,
    /// The paths at which each volume has been published.
    mounts: Mutex<HashMap<String, Vec<String>>>,
}

/// Its controller runs until this is dropped.
pub struct Mock(Arc<State>);

impl std::ops::Deref for Mock {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Mock {
    pub fn start(cluster: &Cluster, flaws: &[Flaw]) -> Self {
        let (name, root) = (unique("mock"), Folder::empty());
        let mounts = Mutex::default();
        let state = Arc::new(State { name, cluster: cluster.clone(), root, flaws: flaws.into(), mounts });
        state.declare();
        for node in cluster.nodes() {
            let (name, own) = (state.name.clone(), Arc::downgrade(&state));
            let publish = Arc::new(move |node: &str, request: &NodePublishVolumeRequest| {
                own.upgrade().ok_or(Status::unavailable("the test has ended"))?.publish(node, request)
            });
            Plugin { name, node, takes_fs_group: state.has(Flaw::IgnoresFsGroup), publish }.start(cluster);
        }
        controller::spawn(Arc::downgrade(&state));
        Self(state)
    }
}

impl State {
    pub fn folder(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn has(&self, flaw: Flaw) -> bool {
        self.flaws.contains(&flaw)
    }

    fn declare(&self) {
        let (name, metadata) = (&self.name, json!({ "name": self.name }));
        let items = json!([
            {
                "apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "metadata": metadata,
                "spec": { "attachRequired": false, "fsGroupPolicy": "File" },
            },
            {
                "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": metadata,
                "provisioner": name, "allowVolumeExpansion": true,
            },
            {
                "apiVersion": "snapshot.storage.k8s.io/v1", "kind": "VolumeSnapshotClass",
                "metadata": metadata, "driver": name, "deletionPolicy": "Delete",
            },
        ]);
        self.cluster.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string());
    }

    fn publish(&self, node: &str, request: &NodePublishVolumeRequest) -> Result<String, Status> {
        let capability = request.volume_capability.clone().unwrap_or_default();
        let is_shared = capability.access_mode.is_some_and(|access| access.mode == 5);
        let mut folder = self.folder(request.volume_id.split('#').next().unwrap());
        if self.has(Flaw::FailsToMount) {
            return Err(Status::internal("the array is in maintenance"));
        } else if self.has(Flaw::MountsNothing) {
            return Ok(r#"mkdir -p "$target""#.to_owned());
        } else if capability.block.is_some() {
            let disk = format!("/var/lib/{}", unique("blank"));
            return Ok(format!(
                r#"truncate -s 8M {disk}; touch "$target"; mount --bind "$(losetup -f --show {disk})" "$target""#
            ));
        } else if is_shared && self.has(Flaw::SharesNothing) {
            folder.as_mut_os_string().push(node);
        }
        let mut script = format!(r#"folder='{}'; mkdir -p "$folder" "$target""#, folder.display());
        if self.has(Flaw::IgnoresFsGroup) {
            script += r#"; chmod 777 "$folder""#;
        }
        if request.readonly && self.has(Flaw::StaleWhenReadOnly) {
            script += &format!(r#"; cp -a "$folder" "$folder.stale"; folder="$folder.stale"; {SCRAMBLE}"#);
        }
        if self.has(Flaw::ScramblesAtMount(self.count_mount(request))) {
            script += &format!("; {SCRAMBLE}");
        }
        Ok(script + r#"; mount --bind "$folder" "$target""#)
    }

    fn count_mount(&self, request: &NodePublishVolumeRequest) -> usize {
        let mut mounts = self.mounts.lock().unwrap();
        let paths = mounts.entry(request.volume_id.clone()).or_default();
        if !paths.contains(&request.target_path) {
            paths.push(request.target_path.clone());
        }
        paths.len()
    }
}
