//! From paths to the sets that they hold, one cluster's worth each, and from those to one report.

mod flux;
mod part;
mod stack;

use std::path::{Path, PathBuf};

use dunnage_manifest::{
    ClusterFacts, Input, KubernetesVersion, Loaded, Object, Problem, Problems, Variables, discover, discover_all,
};
use dunnage_stack::spec::Allow;
use dunnage_stack::{DEFAULT_FILE, Inputs, Resolved};
use itertools::Itertools;
use part::Part;
use rayon::prelude::*;

use crate::{Context, Report, check_loaded};

/// How to read and judge paths.
#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub variables: &'a Variables,
    pub allow: &'a [Allow],
    pub crds: &'a [Object],
    pub kubernetes: Option<KubernetesVersion>,
    pub namespace: Option<&'a str>,
    /// Each path is a cluster's worth of its own.
    pub each: bool,
    /// Brings in the payloads and images that a Stack refers to.
    pub fetch: fn(&Resolved, &mut Inputs) -> Result<(), Problems>,
}

/// Judges files, folders, kustomizations and Stacks, side by side.
///
/// All paths together are one set. But a folder that holds kustomizations, Stacks or Flux's objects is a
/// repository: each of those is a set, and so are the other files of each of its folders.
pub fn check_paths(paths: &[PathBuf], gate: Gate<'_>) -> Report {
    let together = if gate.each { 1 } else { paths.len().max(1) };
    let reports: Vec<Report> = paths.par_chunks(together).map(|paths| gate.check_together(paths)).collect();
    reports.into_iter().collect()
}

impl Gate<'_> {
    fn context<'a>(&'a self, facts: &'a ClusterFacts) -> Context<'a> {
        Context {
            allow: self.allow,
            crds: self.crds,
            kubernetes: self.kubernetes,
            namespace: self.namespace,
            variables: Some(self.variables),
            ..Context::new(facts)
        }
    }

    fn check_together(&self, paths: &[PathBuf]) -> Report {
        let read: Vec<(&PathBuf, Vec<Part>)> =
            paths.par_iter().map(|path| (path, self.read(path, discover_all))).collect();
        let (mut report, mut plain) = (Report::default(), Vec::new());
        for (path, parts) in read {
            let shows_repository = |part: &Part| part.is_walked && part.stands_alone() || flux::is_in(part);
            if path.is_dir() && parts.iter().any(shows_repository) {
                report.absorb(self.check_repository(path, parts));
            } else {
                plain.extend(parts);
            }
        }
        report.absorb(self.check_parts(plain));
        report
    }

    fn read(&self, path: &Path, find: fn(&Path) -> Result<Vec<Input>, Problem>) -> Vec<Part> {
        let own_stack = Some(path.join(DEFAULT_FILE)).filter(|file| file.is_file());
        match find(own_stack.as_deref().unwrap_or(path)) {
            Ok(inputs) => {
                let is_walked = own_stack.is_none() && path.is_dir() && inputs != [Input::Kustomization(path.into())];
                inputs.into_par_iter().map(|input| Part::read(input, is_walked, self.variables)).collect()
            }
            Err(problem) => vec![Part::new(Input::File(path.into()), problem.into(), false)],
        }
    }

    fn check_repository(&self, root: &Path, parts: Vec<Part>) -> Report {
        let deliveries = flux::deliveries(root, &parts, self.variables);
        let loose = parts.into_iter().filter(|part| !deliveries.iter().any(|it| part.belongs_to(&it.real_path)));
        let (alone, by_folder): (Vec<_>, Vec<_>) = loose.partition(Part::stands_alone);
        let by_folder = by_folder.into_iter().into_group_map_by(|part| part.folder().to_owned());
        let sets: Vec<Vec<Part>> = alone.into_iter().map(|part| vec![part]).chain(by_folder.into_values()).collect();

        let delivered = deliveries.par_iter().map(|delivery| {
            let namespace = delivery.namespace.as_deref().or(self.namespace);
            let gate = Gate { variables: &delivery.variables, namespace, ..*self };
            let mut parts = gate.read(&delivery.path, discover);
            parts.iter_mut().for_each(|part| delivery.adjust(part));
            gate.check_parts(parts)
        });
        let reports: Vec<Report> = sets.into_par_iter().map(|parts| self.check_parts(parts)).chain(delivered).collect();
        reports.into_iter().collect()
    }

    /// Judges the parts as one set, and each Stack among them as its own.
    fn check_parts(&self, parts: Vec<Part>) -> Report {
        let (mut report, mut loaded) = (Report::default(), Vec::new());
        for mut part in parts {
            part.unchecked.inspect(|what| report.leave_unchecked(*what));
            for document in part.take_stacks() {
                report.absorb(stack::check(self, document, &part));
            }
            loaded.push(part.loaded);
        }
        let loaded: Loaded = loaded.into_iter().collect();
        report.absorb(check_loaded(&loaded, self.context(&ClusterFacts::default())));
        report
    }
}
