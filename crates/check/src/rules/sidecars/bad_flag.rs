use dunnage_catalog::program::{FlagKind, Problem, ProblemKind};
use dunnage_catalog::{ImageRef, Release};

use crate::model::Set;
use crate::rules::did_you_mean;
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "bad-flag",
    about: "This version of a sidecar exits on one of its flags, values or feature gates, or on the lack of \
            one; or it stops reading its flags at a stray word. Upgrading an image without its arguments \
            does this.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: provisioner}
 spec:
   containers:
     - name: provisioner
       image: registry.k8s.io/sig-storage/csi-provisioner:v6.3.0
-      args: [--enable-leader-election]
+      args: [--leader-election]
       volumeMounts: [{name: socket, mountPath: /run/csi}]
   volumes: [{name: socket, hostPath: {path: /run/driver}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers() {
        let Some(invocation) = container.invocation() else { continue };
        let release = invocation.release;
        for problem in invocation.problems() {
            let at = container.word_or_name(problem.index);
            // `joined-argument` and `invalid-value` say more about these.
            if problem.name.contains(' ') || at.as_str().is_none() {
                continue;
            }
            let Some((fault, help)) = describe(release, problem) else { continue };
            let is_foreign = matches!(problem.kind, ProblemKind::UnknownFlag | ProblemKind::UnknownGate)
                && !help.starts_with("did you");
            let severity = match is_foreign {
                true => of_foreign_flag(container.image().text()),
                false => Severity::error_if(problem.kind.is_fatal()),
            };
            let message = format!("{} {} {fault}", release.program.name, release.version);
            out.add(severity, workload.object, at, &message, &help);
        }
    }
}

/// A vendor's build may have flags of its own. Amazon's are near to upstream's.
fn of_foreign_flag(image: &str) -> Severity {
    match ImageRef::parse(image).tag.and_then(|tag| tag.split_once(['-', '_', '+'])) {
        None => Severity::Error,
        Some((_, vendor)) if vendor.starts_with("eks") => Severity::Warning,
        Some(_) => Severity::Note,
    }
}

fn describe(release: Release, Problem { name, kind, .. }: Problem<'_>) -> Option<(String, String)> {
    let remove = || "remove it".to_owned();
    let upgrade = |since| format!("remove it, or run {since} or later");
    Some(match kind {
        ProblemKind::Deprecated { .. } => return None,
        ProblemKind::UnknownFlag => {
            (format!("has no flag `--{name}`"), did_you_mean(name, release.flag_names()).unwrap_or_else(remove))
        }
        ProblemKind::FlagRemoved { since, instead } => (
            format!("refuses `--{name}`, which went in {since}"),
            instead.map_or_else(remove, |flag| format!("use `--{flag}`")),
        ),
        ProblemKind::FlagNotYetAdded { since } => (format!("has no flag `--{name}` yet"), upgrade(since)),
        ProblemKind::NeedsTwoDashes => (format!("refuses `-{name}` with one dash"), format!("write `--{name}`")),
        ProblemKind::MissingValue => (format!("needs a value for `--{name}`"), format!("write `--{name}=VALUE`")),
        ProblemKind::InvalidValue { expected } => {
            (format!("refuses this value of `--{name}`"), format!("write {}", form(expected)))
        }
        ProblemKind::MissingFlag => (format!("needs `--{name}`"), format!("add `--{name}=…` to its `args`")),
        ProblemKind::Excludes { other } => {
            (format!("refuses `--{name}` beside `--{other}`"), format!("keep only `--{other}`"))
        }
        ProblemKind::UnknownGate => {
            (format!("has no feature gate `{name}`"), did_you_mean(name, release.gate_names()).unwrap_or_else(remove))
        }
        ProblemKind::GateRemoved { since } => {
            (format!("refuses the feature gate `{name}`, which went in {since}"), remove())
        }
        ProblemKind::GateNotYetAdded { since } => (format!("has no feature gate `{name}` yet"), upgrade(since)),
        ProblemKind::GateLocked { since } => {
            (format!("cannot turn off `{name}`, which is locked since {since}"), remove())
        }
        ProblemKind::StrayWord { ignored_flags } => {
            let rest = if ignored_flags > 0 { ", and every flag after it" } else { "" };
            (format!("ignores this argument{rest}"), "remove it, or join it to its flag with `=`".to_owned())
        }
    })
}

fn form(kind: FlagKind) -> &'static str {
    match kind {
        FlagKind::Bool => "`true` or `false`",
        FlagKind::Int => "a whole number",
        FlagKind::Float => "a number",
        FlagKind::Duration => "a duration with its unit, such as `60s`",
        FlagKind::String => "text",
        FlagKind::Address => "`:PORT` or `HOST:PORT`",
        FlagKind::Port => "a port's number",
        FlagKind::Gates => "`Name=true,Other=false`",
    }
}
