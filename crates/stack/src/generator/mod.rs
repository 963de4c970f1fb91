//! Catalog drivers to objects.

use dunnage_manifest::{Node, Problem};

use crate::RenderedAddon;
use crate::render::Job;
use crate::spec::Addon;

/// One result for each add-on that could be made, under the add-on's name, and one for each that they bring.
pub(crate) fn generate(job: &mut Job<'_>, addons: &[(&Addon, &Node)]) -> Vec<RenderedAddon> {
    for (addon, node) in addons {
        let problem = job
            .own_image()
            .err()
            .unwrap_or(Problem::invalid(format!("unknown driver `{}`", addon.name())));
        job.report(problem, &node["driver"]);
    }
    Vec::new()
}
