//! The findings that the outside manifests are known to deserve, and no others.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::findings;
use crate::corpus::drivers::sets;
use crate::job::Context;

/// A file, and each rule with the line at which it must be reported.
const KNOWN_FAULTS: [(&str, &[(&str, usize)]); 6] = [
    (
        "templates/azure-disk-node.yaml",
        &[("unknown-field", 214), ("literal-quotes", 88), ("literal-quotes", 89), ("deprecated-field", 25)],
    ),
    (
        "templates/cluster-api-efs.yaml",
        &[
            ("deprecated-label", 452),
            ("host-port-replicas", 311),
            ("apply-once", 154),
            ("fleet-collision", 146),
            ("fleet-collision", 499),
        ],
    ),
    ("templates/eks-ebs-addon.yaml", &[("iam-trust", 290), ("unknown-field", 284)]),
    (
        "faults/eks-labels-and-lost-dollar.yaml",
        &[("lost-dollar", 71), ("unmatched-selector", 261), ("unmatched-selector", 290), ("shared-selector", 88)],
    ),
    (
        "faults/nfs-bindings-left-in-default.yaml",
        &[("binding-subject", 204), ("binding-subject", 236), ("missing-permission", 82)],
    ),
    ("faults/secrets-store-image-ahead-of-rbac.yaml", &[("missing-permission", 176), ("missing-crd", 176)]),
];

/// The one warning that the released drivers earn: a deprecated `serviceAccount`.
const DESERVED: [(&str, &str); 1] = [("nfs-server", "deprecated-field")];

/// Templates are judged both with their values and without.
pub fn known_faults(context: &Context) -> Result<()> {
    for (file, expected) in KNOWN_FAULTS {
        let (path, crds) = (context.input(file)?, context.input("crds")?);
        let values = Some(path.with_extension("env")).filter(|values| values.exists());
        for values in [None, values].into_iter().dedup() {
            let given = values.iter().flat_map(|values| ["--var-file".as_ref(), values.as_os_str()]);
            let found = findings(context.dunnage("check --crds").arg(&crds).arg(&path).args(given));
            for &(rule, line) in expected {
                let is_found = found.iter().any(|finding| finding.rule == rule && finding.line == line);
                ensure!(is_found, "{file}:{line} draws no {rule} with the values {values:?}");
            }
        }
        println!("{file}: all {} found", expected.len());
    }
    Ok(())
}

pub fn working_drivers(context: &Context) -> Result<()> {
    for (name, path) in sets(context)? {
        let mut found = findings(context.dunnage("check").arg(path));
        found.retain(|it| it.severity != "note" && !DESERVED.contains(&(name.as_str(), it.rule.as_str())));
        ensure!(found.is_empty(), "{name} draws false alarms: {found:#?}");
        println!("{name}: no false alarm");
    }
    Ok(())
}
