use dunnage_manifest::{Object, closest};
use itertools::Itertools;

use crate::model::{Kind, Set, is_known};
use crate::schema::{built_in, history, served};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "unknown-kind",
    about: "A built-in kind is misspelt or has the wrong `apiVersion`, or a custom resource has a version \
            that its CRD does not serve. A kind whose CRD is not at hand is counted as unchecked.",
    example: "
-apiVersion: v1
+apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: fast}
 provisioner: disk.example.com
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let verdicts = set.verdicts();
    (0..verdicts.encrypted).for_each(|_| out.report.leave_unchecked("SOPS-encrypted object"));
    for &(object, crd) in &verdicts.without_schema {
        let (api_version, kind) = (object.api_version(), object.kind());
        if let Some(crd) = crd {
            let versions = served(crd).map(|it| format!("`{}/{}`", object.group(), it["name"].text())).join(" or ");
            let message = format!("the CRD of {kind} does not serve `{api_version}`");
            out.error(object, &object["apiVersion"], &message, &format!("use {versions}"));
        } else if let Some((right_version, right_kind)) = meant_kind(set, object) {
            let wrong = if right_kind == kind { "apiVersion" } else { "kind" };
            let is_certain = set.scope(Kind::of(object)).is_some() || !object.group().contains('.');
            let help = format!("write `apiVersion: {right_version}` and `kind: {right_kind}`");
            let message = format!("`{api_version}` has no kind `{kind}`");
            out.add(Severity::error_if(is_certain), object, &object[wrong], &message, &help);
        } else if history::retirement(object).is_none() && kind != "HelmRelease" {
            out.report.leave_unchecked(format!("{kind} ({api_version}, no schema)"));
        }
    }
    let releases = set.of(Kind::new("helm.toolkit.fluxcd.io", "HelmRelease"));
    releases.for_each(|_| out.report.leave_unchecked("HelmRelease"));
}

/// The built-in kind that the object was meant to be, unless it could be a kind that we do not know.
fn meant_kind(set: &Set<'_>, object: &Object) -> Option<(&'static str, &'static str)> {
    let (api_version, kind) = (object.api_version(), object.kind());
    let is_preview = object.version().contains("alpha") || object.version().contains("beta");
    let is_served = set.context.facts.kinds.contains(object.group(), kind);
    let is_settled = history::retirement(object).is_some() || is_served && is_preview;
    if is_settled || object.get("metadata").is_none() || !is_known(api_version) {
        return None;
    }
    let has_group = |known: &str| known.split_once('/').is_some_and(|(group, _)| group == object.group());
    let is_near = |known: &str| {
        let is_young = has_group(known) && is_preview && known.contains(".k8s.io") && !known.starts_with("storage");
        let is_typo = closest(api_version, [known]).is_some() && !api_version.contains("x-k8s.io");
        !is_young && (!object.group().contains('.') || has_group(known) || is_typo)
    };
    let same_kind = built_in::kinds().filter(|&(known, name)| name == kind && is_near(known));
    let misspelt = || {
        let siblings = || built_in::kinds().filter(|(known, _)| *known == api_version);
        let name = closest(kind, siblings().map(|(_, name)| name)).filter(|_| !is_served)?;
        siblings().find(|(_, sibling)| *sibling == name)
    };
    same_kind.max_by_key(|(known, _)| has_group(known)).or_else(misspelt)
}
