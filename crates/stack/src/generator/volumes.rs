//! Turns the mounts of a pod's containers into its volumes, one for each source.

use std::collections::HashMap;

use dunnage_catalog::driver::{Mount, MountSource};
use k8s_openapi::api::core::v1::{
    ConfigMapVolumeSource, EmptyDirVolumeSource, HostPathVolumeSource, PersistentVolumeClaimVolumeSource,
    ProjectedVolumeSource, SecretVolumeSource, ServiceAccountTokenProjection, Volume, VolumeMount, VolumeProjection,
};

use super::meta::{some, text};

/// The file that a token mount holds.
pub(super) const TOKEN_FILE: &str = "token";

/// Leaves room for a number within the 63 characters of a volume's name.
const LONGEST_NAME: usize = 50;

#[derive(Default)]
pub(super) struct Volumes {
    volumes: Vec<Volume>,
    names: HashMap<MountSource, String>,
    uses_of_name: HashMap<String, usize>,
}

impl Volumes {
    pub fn mount(&mut self, mount: &Mount) -> VolumeMount {
        VolumeMount {
            name: self.name_of(&mount.source),
            mount_path: mount.at.clone(),
            read_only: some(mount.read_only),
            mount_propagation: mount.bidirectional.then(|| "Bidirectional".into()),
            ..Default::default()
        }
    }

    pub fn into_vec(self) -> Vec<Volume> {
        self.volumes
    }

    fn name_of(&mut self, source: &MountSource) -> String {
        if let Some(name) = self.names.get(source) {
            return name.clone();
        }
        let stem = stem(source);
        let uses = self.uses_of_name.entry(stem.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        // No stem has two dashes in a row, so a numbered name is never another's stem.
        let name = if *uses == 1 { stem } else { format!("{stem}--{uses}") };
        self.volumes.push(volume(name.clone(), source));
        self.names.insert(source.clone(), name.clone());
        name
    }
}

/// A plain mount of `source` at `at`.
pub(super) fn mount(source: MountSource, at: &str) -> Mount {
    Mount { source, at: at.to_owned(), read_only: false, bidirectional: false }
}

pub(super) fn read_only(source: MountSource, at: &str) -> Mount {
    Mount { read_only: true, ..mount(source, at) }
}

pub(super) fn host(path: &str, kind: &str) -> MountSource {
    MountSource::Host { path: path.to_owned(), kind: kind.to_owned() }
}

/// A name that says what the volume is. Those of users' objects are left out, as they may be variables.
fn stem(source: &MountSource) -> String {
    let hint = match source {
        MountSource::Host { path, .. } => {
            &format!("host-{}", path.trim_end_matches('/').rsplit('/').next().unwrap_or(""))
        }
        MountSource::Scratch(name) => name,
        MountSource::Secret(_) => "secret",
        MountSource::ConfigMap(_) => "config",
        MountSource::Claim(_) => "data",
        MountSource::Token(_) => "token",
    };
    let hint: String = hint.to_ascii_lowercase().chars().take(LONGEST_NAME).collect();
    let words: Vec<&str> = hint.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "volume".into() } else { words.join("-") }
}

fn volume(name: String, source: &MountSource) -> Volume {
    let mut volume = Volume { name, ..Default::default() };
    match source.clone() {
        MountSource::Host { path, kind } => volume.host_path = Some(HostPathVolumeSource { path, type_: Some(kind) }),
        MountSource::Secret(name) => {
            volume.secret = Some(SecretVolumeSource { secret_name: Some(name), ..Default::default() });
        }
        MountSource::ConfigMap(name) => volume.config_map = Some(ConfigMapVolumeSource { name, ..Default::default() }),
        MountSource::Claim(claim_name) => {
            volume.persistent_volume_claim = Some(PersistentVolumeClaimVolumeSource { claim_name, read_only: None });
        }
        MountSource::Scratch(_) => {
            volume.empty_dir = Some(EmptyDirVolumeSource { medium: text("Memory"), ..Default::default() });
        }
        MountSource::Token(audience) => {
            let token = ServiceAccountTokenProjection {
                audience: Some(audience),
                path: TOKEN_FILE.into(),
                ..Default::default()
            };
            let sources = vec![VolumeProjection { service_account_token: Some(token), ..Default::default() }];
            volume.projected = Some(ProjectedVolumeSource { sources: Some(sources), ..Default::default() });
        }
    }
    volume
}
