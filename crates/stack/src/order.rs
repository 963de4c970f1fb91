//! `dependsOn`: the order of add-ons.

use dunnage_manifest::{Problem, suggestion};
use itertools::Itertools;

use crate::RenderedAddon;
use crate::render::Job;

/// Keeps the Stack's order, except that an add-on follows those it depends on.
pub(crate) fn by_dependencies(job: &mut Job<'_>, mut waiting: Vec<RenderedAddon>) -> Vec<RenderedAddon> {
    let names: Vec<String> = waiting.iter().map(|addon| addon.name.clone()).collect();
    report_bad_names(job, &names);
    for addon in &mut waiting {
        // An add-on that `when` leaves out holds nothing up.
        addon.depends_on = addon.depends_on.iter().filter(|name| names.contains(name)).unique().cloned().collect();
    }
    let mut ordered: Vec<RenderedAddon> = Vec::new();
    while !waiting.is_empty() {
        let is_placed = |name: &String| ordered.iter().any(|addon| addon.name == *name);
        let Some(next) = waiting.iter().position(|addon| addon.depends_on.iter().all(is_placed)) else {
            let stuck = waiting.iter().map(|addon| &addon.name).join(", ");
            let problem = Problem::invalid(format!("`dependsOn` goes round in a circle, among: {stuck}"));
            job.report(problem.with_help("remove one of the dependencies"), &job.stack.document()["spec"]["addons"]);
            break;
        };
        ordered.push(waiting.remove(next));
    }
    ordered.append(&mut waiting);
    ordered
}

fn report_bad_names(job: &mut Job<'_>, rendered: &[String]) {
    let stack = job.stack;
    for name in rendered.iter().duplicates() {
        let problem = Problem::invalid(format!("two add-ons named `{name}` apply to this cluster"));
        job.report(problem.with_help("rename one, or narrow its `when`"), &stack.document()["spec"]["addons"]);
    }
    let known: Vec<&str> = stack
        .spec
        .addons
        .iter()
        .map(|addon| addon.name())
        .chain(rendered.iter().map(String::as_str))
        .unique()
        .collect();
    for (addon, node) in stack.addons() {
        for (name, node) in addon.depends_on.iter().zip(node["dependsOn"].items()) {
            if !known.contains(&name.as_str()) {
                let problem = Problem::invalid(format!("no add-on is named `{name}`"));
                job.report(problem.with_help(suggestion(name, known.iter().copied())), node);
            }
        }
    }
}
