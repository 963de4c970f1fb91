//! `verify`: each proof passes on a driver that keeps its promise and fails on one that does not,
//! and data that existed before is never touched.
#![cfg(any(feature = "sandbox", clippy))]

mod custody;
mod mock;
mod promises;
mod runs;
mod setup;

use std::collections::BTreeMap;

use dunnage_e2e::{Cmd, Namespace, Scope};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};
use serde_json::Value;

/// Every test's pods must pass the strictest Pod Security level.
fn namespace(prefix: &str) -> Namespace {
    let namespace = setup::cluster().new_namespace(prefix);
    let level = "pod-security.kubernetes.io/enforce=restricted";
    namespace.kubectl("label namespace").args([namespace.name(), level]).ok();
    namespace
}

fn verify(namespace: &Namespace, class: &str, flags: &str) -> Cmd {
    namespace.dunnage("verify --format json --size 8Mi").arg(class).words(flags)
}

struct Report(Value);

impl Report {
    #[track_caller]
    fn of(command: Cmd, status: i32) -> Self {
        Self(command.exits(status).json())
    }

    fn outcomes(&self) -> impl Iterator<Item = &Value> {
        self.0["outcomes"].as_array().unwrap().iter()
    }

    /// The proofs of each status, as one line.
    fn summary(&self) -> String {
        let mut proofs: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for outcome in self.outcomes() {
            let (status, proof) = (outcome["status"].as_str(), outcome["proof"].as_str());
            proofs.entry(status.unwrap()).or_default().push(proof.unwrap());
        }
        let lines = proofs.iter().map(|(status, proofs)| format!("{status}: {}", proofs.join(" ")));
        lines.collect::<Vec<_>>().join("; ")
    }

    #[track_caller]
    fn is(&self, summary: &str) -> &Self {
        assert_eq!(self.summary(), summary, "{:#}", self.0);
        self
    }

    #[track_caller]
    fn proof(&self, name: &str) -> &Value {
        self.outcomes().find(|outcome| outcome["proof"] == name).expect(name)
    }

    #[track_caller]
    fn says(&self, proof: &str, text: &str) -> &Self {
        assert!(self.proof(proof)["detail"].as_str().unwrap().contains(text), "{:#}", self.0);
        self
    }
}

fn volumes_of(namespace: &Namespace) -> Vec<PersistentVolume> {
    let is_own = |volume: &PersistentVolume| {
        let claim = volume.spec.as_ref().and_then(|spec| spec.claim_ref.as_ref());
        claim.and_then(|claim| claim.namespace.as_deref()) == Some(namespace.name())
    };
    namespace.cluster().list("").into_iter().filter(is_own).collect()
}

fn is_clean(namespace: &Namespace) -> bool {
    namespace.list::<Pod>("").is_empty()
        && namespace.list::<PersistentVolumeClaim>("").is_empty()
        && namespace.list::<Lease>("").is_empty()
        && volumes_of(namespace).is_empty()
}
