use dunnage_manifest::Node;

use crate::Rule;
use crate::model::{Set, Workload, is_known};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "invalid-pod",
    about: "The API server refuses a pod's restart policy, a toleration, a volume with several sources or \
            its workload's update strategy; or the kubelet cannot mount a relative host path.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers: [{name: driver, image: example.com/driver:v1}]
   tolerations:
-    - {effect: NoSchedule}
+    - {effect: NoSchedule, operator: Exists}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let (object, spec) = (workload.object, workload.spec);
        if spec.is_null() || spec["containers"].is_list() && spec["containers"].items().is_empty() {
            out.error(object, key(spec, "containers"), "this pod has no containers", "add one");
        }
        restart_policy(workload, out);
        for name in ["strategy", "updateStrategy"] {
            strategy(workload, &object["spec"][name], out);
        }
        spec["tolerations"].items().iter().for_each(|it| toleration(workload, it, out));
        spec["volumes"].items().iter().for_each(|it| volume(workload, it, out));
    }
}

fn restart_policy(workload: &Workload<'_>, out: &mut Sink<'_>) {
    let (object, policy) = (workload.object, &workload.spec["restartPolicy"]);
    let help = match (object.group(), policy.text()) {
        ("apps", "Never" | "OnFailure") => "remove `restartPolicy`, or write `Always`",
        ("batch", "" | "Always") => "write `restartPolicy: OnFailure` or `Never`",
        _ => return,
    };
    out.error(object, policy, &format!("a {} cannot have this restart policy", object.kind()), help);
}

fn strategy(workload: &Workload<'_>, strategy: &Node, out: &mut Sink<'_>) {
    let (object, Some(rolling)) = (workload.object, strategy.get("rollingUpdate")) else { return };
    let at = key(strategy, "rollingUpdate");
    let is_zero = |name: &str| rolling.get(name).map(|it| it.as_i64() == Some(0) || it.text() == "0%");
    if strategy["type"].text() == "Recreate" {
        out.error(object, at, "a `Recreate` strategy takes no `rollingUpdate`", "remove `rollingUpdate`");
    } else if is_zero("maxUnavailable") == Some(true) && is_zero("maxSurge").unwrap_or(workload.is_daemon_set()) {
        out.error(object, at, "`maxUnavailable` and `maxSurge` cannot both be 0", "raise one of them");
    }
}

fn toleration(workload: &Workload<'_>, toleration: &Node, out: &mut Sink<'_>) {
    let (has_key, has_value) = (!toleration["key"].text().is_empty(), !toleration["value"].text().is_empty());
    let (message, help) = match toleration["operator"].text() {
        "" | "Equal" if !has_key && toleration.is_map() => {
            ("a toleration without a key matches by `Exists`", "add `operator: Exists`")
        }
        "Exists" if has_value => ("a toleration that matches by `Exists` takes no value", "remove `value`"),
        _ => return,
    };
    out.error(workload.object, toleration, message, help);
}

fn volume(workload: &Workload<'_>, volume: &Node, out: &mut Sink<'_>) {
    let name = volume["name"].text();
    let mut sources = volume.entries().iter().filter(|entry| entry.value.is_map());
    if let (Some(first), Some(second)) = (sources.next(), sources.next()) {
        let message = format!("the volume `{name}` is both `{}` and `{}`", first.key, second.key);
        out.error(workload.object, second, &message, "keep one; a new volume begins with `- name:`");
    }
    let Some(path) = volume["hostPath"]["path"].as_str().filter(|path| is_known(path)) else {
        return;
    };
    let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    if !is_absolute || path.split('/').any(|part| part == "..") {
        let message = format!("the host path of `{name}` is not a plain absolute path");
        out.error(workload.object, &volume["hostPath"]["path"], &message, "begin it with `/`, and use no `..`");
    }
}
