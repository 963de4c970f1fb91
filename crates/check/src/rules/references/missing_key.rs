use dunnage_manifest::Existence;

use super::uses;
use crate::model::{Set, data_keys, is_known};
use crate::rules::did_you_mean;
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "missing-key",
    about: "A pod needs a key that its ConfigMap or Secret does not have. One with no keys at all may be \
            filled by a controller, so that is only noted.",
    example: "
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: cloud}
 data: {region: eu-west-1}
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
       env:
         - name: REGION
-          valueFrom: {configMapKeyRef: {name: cloud, key: zone}}
+          valueFrom: {configMapKeyRef: {name: cloud, key: region}}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        for used in uses::of(workload).iter().filter(|used| !used.is_optional && !used.keys.is_empty()) {
            let Existence::Present(holder) = set.resolve(used.kind, workload.namespace, used.name.text()) else {
                continue;
            };
            let Some(keys) = data_keys(holder) else { continue };
            let severity = if keys.is_empty() && !set.context.installed { Severity::Note } else { Severity::Error };
            for key in used.keys.iter().filter(|key| is_known(key.text()) && !keys.contains(key.text())) {
                let help = did_you_mean(key.text(), keys.iter().copied())
                    .unwrap_or_else(|| "add the key, or mark the reference `optional: true`".to_owned());
                out.add(
                    severity,
                    workload.object,
                    *key,
                    &format!("{} has no key `{}`", holder.id(), key.text()),
                    &help,
                );
            }
        }
    }
}
