//! Finds each object's schema, and compares the two.

pub mod built_in;
pub mod history;
mod shape;
mod walk;

use std::collections::HashMap;

use built_in::Definition;
use dunnage_manifest::{KubernetesVersion, Node, Object};
pub use shape::Scalar;
use shape::Schema;
use walk::Walk;
pub use walk::{Fault, FaultKind};

use crate::model::{CRD, Kind, Set, is_known};

/// The newest version whose fields the built-in schemas list.
pub const NEWEST: KubernetesVersion = KubernetesVersion::v1(37);

#[derive(Default)]
pub struct Verdicts<'a> {
    pub faults: Vec<Fault<'a>>,
    /// The objects for which there is no schema, each with its CRD if that lacks only the version.
    pub without_schema: Vec<(&'a Object, Option<&'a Object>)>,
    /// Objects of a version that their CRD calls deprecated.
    pub deprecated: Vec<(&'a Object, &'a Object)>,
    pub encrypted: usize,
}

pub fn judge<'a>(set: &Set<'a>) -> Verdicts<'a> {
    let live = set.context.facts.objects.values();
    let crds = live.chain(set.context.crds).filter(|object| object.is_crd()).chain(set.of(CRD));
    let crds: HashMap<Kind<'a>, &'a Object> = crds.map(|crd| (defined_by(crd), crd)).collect();
    let mut verdicts = Verdicts::default();
    for &object in &set.objects {
        if is_encrypted(object) {
            verdicts.encrypted += 1;
            continue;
        }
        // A release's ClusterOperator only names what to wait for, and is never sent as it is written.
        if object.is("config.openshift.io", "ClusterOperator") {
            continue;
        }
        let crd = crds.get(&Kind::of(object)).copied();
        let version = crd.and_then(|crd| served(crd).find(|it| it["name"].text() == object.version()));
        let custom = version.map(|version| Schema::Custom(&version["schema"]["openAPIV3Schema"]));
        let built_in = Definition::of_kind(object.api_version(), object.kind()).map(Schema::Definition);
        if let Some(schema) = built_in.or(custom) {
            let (version, is_custom) = (set.kubernetes(), built_in.is_none());
            Walk { object, version, is_custom, faults: &mut verdicts.faults }.root(schema);
        } else {
            let lists_versions = |crd: &&Object| served(crd).next().is_some() && is_known(object.api_version());
            verdicts.without_schema.push((object, crd.filter(lists_versions)));
        }
        let is_deprecated = version.is_some_and(|it| it["deprecated"].as_bool() == Some(true));
        verdicts.deprecated.extend(crd.filter(|_| is_deprecated).map(|crd| (object, crd)));
    }
    verdicts
}

/// SOPS has replaced some of its values.
pub fn is_encrypted(object: &Object) -> bool {
    object.get("sops").is_some()
}

pub fn defined_by(crd: &Object) -> Kind<'_> {
    Kind::new(crd["spec"]["group"].text(), crd["spec"]["names"]["kind"].text())
}

pub fn served(crd: &Object) -> impl Iterator<Item = &Node> {
    crd["spec"]["versions"].items().iter().filter(|version| version["served"].as_bool() != Some(false))
}
