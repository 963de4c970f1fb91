//! Judges what a Stack renders to, one cluster at a time.

use dunnage_manifest::{ClusterFacts, Object, Problems};
use dunnage_stack::spec::{Addon, AddonSource};
use dunnage_stack::{Inputs, Side, Stack, payload};

use super::Gate;
use super::part::Part;
use crate::rules::input;
use crate::{Context, Report};

/// Dunnage's own image has no bearing on any rule, so a Stack need not name it to be judged.
const ANY_IMAGE: &str = "dunnage";

pub fn check(gate: &Gate<'_>, document: Object, part: &Part) -> Report {
    render_and_check(gate, document, part).unwrap_or_else(|problems| input::report(&problems.0, gate.allow))
}

fn render_and_check(gate: &Gate<'_>, document: Object, part: &Part) -> Result<Report, Problems> {
    let stack = Stack::new(document)?.resolve(gate.variables)?;
    let mut report = Report::default();
    if stack.spec.addons.iter().any(|addon| is_out_of_reach(addon, part.is_walked)) {
        report.leave_unchecked("Stack with add-ons from a cluster or a registry");
        return Ok(report);
    }
    let mut inputs = Inputs::in_folder(part.folder());
    (gate.fetch)(&stack, &mut inputs)?;

    let target = ClusterFacts { version: gate.kubernetes, ..ClusterFacts::default() };
    let (image, namespace) = (Some(ANY_IMAGE), gate.namespace);
    let (rendered, problems) = stack.render_partly(dunnage_stack::Context {
        image,
        namespace,
        ..dunnage_stack::Context::new(&target, &inputs)
    });

    let (offline, allow) = (ClusterFacts::default(), [gate.allow, &stack.spec.allow].concat());
    let context = Context { allow: &allow, variables: Some(&stack.variables), ..gate.context(&offline) };
    report.absorb(input::report(&problems, &allow));
    for side in [Side::Guest, Side::Management] {
        report.absorb(crate::check(rendered.objects_on(side), context));
    }
    Ok(report)
}

/// Nothing is pulled for a Stack that the user did not name.
fn is_out_of_reach(addon: &Addon, is_walked: bool) -> bool {
    match addon.source() {
        Some(AddonSource::Manifests(reference) | AddonSource::Payload(reference))
            if reference.starts_with("configmap://") =>
        {
            true
        }
        Some(AddonSource::Manifests(reference)) => is_walked && reference.contains("://"),
        Some(AddonSource::Payload(reference)) => is_walked && payload::image_reference(reference).is_some(),
        _ => false,
    }
}
