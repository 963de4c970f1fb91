use dunnage_manifest::Existence;

use crate::Rule;
use crate::model::{ACCOUNT, Path, Set};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "no-api-token",
    about: "A program needs the API server, and its pod or its account turns off the token without mounting \
            another.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: controller}
 spec:
-  automountServiceAccountToken: false
   containers:
     - {name: controller, image: registry.k8s.io/sig-storage/snapshot-controller:v8.6.0}
",
    check,
};

const SWITCH: &str = "automountServiceAccountToken";

const TOKEN: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";

fn holds_token(mount_path: &str) -> bool {
    Path::parse(TOKEN).zip(Path::parse(mount_path)).is_none_or(|(token, folder)| token.is_in(&folder))
}

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let Some(needy) = workload.running().find(|container| {
            let has_token = container.mounts().iter().any(|it| holds_token(it["mountPath"].text()));
            let needs_api = container.invocation().is_some_and(|it| !it.permissions(|_| Some(false)).is_empty());
            needs_api && !has_token && !container.has_own_kubeconfig()
        }) else {
            continue;
        };
        let (object, switch) =
            match (workload.spec.get(SWITCH), set.find(ACCOUNT, workload.namespace, workload.account().0)) {
                (Some(switch), _) => (workload.object, switch),
                (None, Some(account)) => (account, &account[SWITCH]),
                (None, None) if workload.account().0 == "default" => continue,
                (None, None) => match set.resolve(ACCOUNT, workload.namespace, workload.account().0) {
                    Existence::Present(account) => (account, &account[SWITCH]),
                    _ => continue,
                },
            };
        if switch.as_bool() == Some(false) {
            let message = format!("`{}` needs the API server, and gets no token", needy.name());
            out.error(object, switch, &message, &format!("set `{SWITCH}: true` on the pod"));
        }
    }
}
