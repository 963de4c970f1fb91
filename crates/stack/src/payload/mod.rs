//! OpenShift release payloads to objects.

use dunnage_manifest::{Node, Problem};

use crate::RenderedAddon;
use crate::omit::Omissions;
use crate::render::Job;
use crate::spec::Addon;

pub(crate) fn render(
    job: &mut Job<'_>,
    _: &Addon,
    node: &Node,
    reference: &str,
    _: &mut Omissions,
) -> RenderedAddon {
    job.report(Problem::invalid(format!("cannot read the payload {reference}")), node);
    RenderedAddon::default()
}
