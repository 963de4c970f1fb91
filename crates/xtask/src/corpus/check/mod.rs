//! `check` against real manifests: what it must find, what it must not, and what it finds once they are broken.

mod breaks;
mod expected;
mod set;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use dunnage_e2e::{Cmd, Folder};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::drivers::sets;
use crate::job::{Context, Job};

pub const JOBS: &[Job] = &[
    Job { name: "check-known-faults", sandbox: None, run: expected::known_faults },
    Job { name: "check-working-drivers", sandbox: None, run: expected::working_drivers },
    Job { name: "check-broken-drivers", sandbox: None, run: broken_drivers },
];

const FEWEST_KINDS: usize = 25;
const LEAST_SHARE_CAUGHT: f64 = 0.95;

#[derive(Deserialize, Debug)]
struct Finding {
    rule: String,
    severity: String,
    message: String,
    file: PathBuf,
    line: usize,
}

/// Every finding of a `dunnage check`, whatever its verdict.
fn findings(check: Cmd) -> Vec<Finding> {
    #[derive(Deserialize)]
    struct Report {
        findings: Vec<Finding>,
    }
    check.words("--format json").run().json::<Report>().findings
}

struct Mutant {
    kind: &'static str,
    file: PathBuf,
    workload: String,
}

/// A break is caught if it draws an error or a warning that the working set does not.
fn broken_drivers(context: &Context) -> Result<()> {
    let (mut tried, mut caught, mut errors) = (0, 0, 0);
    let mut all_kinds = BTreeSet::new();
    for (name, path) in sets(context)? {
        let folder = Folder::empty();
        let objects: Vec<Value> = serde_saphyr::from_multiple(&fs::read_to_string(&path)?)?;
        let original = folder.write("original.json", serde_json::to_vec(&objects)?);
        let mutants = write_mutants(&folder, &objects)?;
        let files = mutants.iter().map(|mutant| &mutant.file).chain([&original]);
        let found = findings(context.dunnage("check --each").args(files));
        let alarms = found.iter().filter(|finding| finding.severity != "note");
        let (usual, new): (Vec<_>, Vec<_>) = alarms.partition(|finding| finding.file == original);
        let usual: HashSet<_> = usual.iter().map(|finding| (&finding.rule, &finding.message)).collect();
        let new = new.into_iter().filter(|finding| !usual.contains(&(&finding.rule, &finding.message)));
        let by_file = new.into_group_map_by(|finding| &finding.file);

        let missed = mutants.iter().filter(|mutant| !by_file.contains_key(&mutant.file)).collect_vec();
        let kinds: BTreeSet<_> = mutants.iter().map(|mutant| mutant.kind).collect();
        println!("{name}: {} of {} caught, in {} kinds", mutants.len() - missed.len(), mutants.len(), kinds.len());
        missed.iter().for_each(|mutant| println!("  missed: {} ({})", mutant.kind, mutant.workload));
        ensure!(kinds.len() >= FEWEST_KINDS, "{name} was broken in too few ways");
        tried += mutants.len();
        caught += mutants.len() - missed.len();
        errors += by_file.values().filter(|found| found.iter().any(|it| it.severity == "error")).count();
        all_kinds.extend(kinds);
    }
    let share = caught as f64 / tried as f64;
    println!("{caught} of {tried} caught ({:.1}%), {errors} as errors, in {} kinds", share * 100.0, all_kinds.len());
    ensure!(share > LEAST_SHARE_CAUGHT, "too few were caught");
    Ok(())
}

/// Each kind of break, on each Linux workload that it applies to.
fn write_mutants(folder: &Folder, objects: &[Value]) -> Result<Vec<Mutant>> {
    let mut texts = BTreeMap::new();
    for (working, &(kind, apply)) in set::Set::each_workload(objects).iter().cartesian_product(breaks::ALL) {
        let mut set = working.clone();
        if apply(&mut set).is_some() && set.objects != objects {
            texts.entry(serde_json::to_string(&set.objects)?).or_insert((kind, working.name()));
        }
    }
    let write = |(number, (text, (kind, workload)))| Mutant {
        kind,
        workload,
        file: folder.write(&format!("{number}.json"), text),
    };
    Ok(texts.into_iter().enumerate().map(write).collect())
}
