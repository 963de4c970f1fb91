//! Catalog drivers to objects.
//!
//! ```text
//! description + add-on ─► Context ─► a Workload for the controller and one for the nodes ─► Assembly ─► objects
//! ```
//!
//! Nothing here knows any one driver. What they share, such as namespaces, the snapshot controller and the
//! default class, is settled in [`generate`] and [`Pending::settle`].

mod arguments;
mod classes;
mod context;
mod csi_driver;
mod driver_container;
mod hosted;
mod images;
mod meta;
mod monitoring;
mod namespace;
mod placement;
mod pod;
mod ports;
mod rbac;
mod security;
mod settle;
mod sidecar;
mod volumes;
mod workload;

use std::ops::Deref;

use dunnage_catalog::driver::Component;
use dunnage_catalog::{Driver, Role};
use dunnage_manifest::{Node, Object, Platform, Problem, Problems};

use self::context::Context;
pub(crate) use self::settle::Pending;
use self::workload::Workload;
use crate::render::Job;
use crate::spec::Addon;
use crate::{AddonKind, Placed, RenderedAddon, Side};

/// On a driver's workloads: the settings that say where its data lives, as a JSON object of texts.
pub const DATA_LOCATIONS: &str = "dunnage.dev/data-locations";

/// The catalog's driver that a snapshotter sidecar brings along.
const SNAPSHOT_CONTROLLER: &str = "snapshot-controller";

enum Description {
    BuiltIn(&'static Driver),
    Users(Box<Driver>),
}

impl Deref for Description {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        match self {
            Self::BuiltIn(driver) => driver,
            Self::Users(driver) => driver,
        }
    }
}

/// One result for each add-on that could be made, under the add-on's name, and one for each that they bring.
pub(crate) fn generate(job: &mut Job<'_>, addons: &[(&Addon, &Node)]) -> (Vec<RenderedAddon>, Pending) {
    let brought = Addon { driver: Some(SNAPSHOT_CONTROLLER.into()), ..Addon::default() };
    let no_entry = Node::default();
    let mut contexts: Vec<Context> = addons.iter().filter_map(|(addon, node)| prepare(job, addon, node)).collect();
    contexts.retain(|context| !yields_to_running_controller(job, context));
    let mut pending = Pending::default();
    if lacks_snapshot_controller(job, &contexts) {
        contexts.extend(prepare(job, &brought, &no_entry));
        pending.brought = Some(SNAPSHOT_CONTROLLER);
    }

    let controller = contexts.iter().find(|context| context.runs(Role::SnapshotController));
    let controller = controller.map(|context| context.name);
    let mut namespaces = namespace::objects(&contexts);
    let mut rendered = Vec::new();
    for context in &contexts {
        match render(context, namespaces.remove(&context.namespace), controller) {
            Ok(addon) => rendered.push(addon),
            Err(problem) => job.report(problem, context.entry),
        }
        job.notes.extend(context.notes().map(|note| format!("{}: {note}", context.name)));
        pending.companions.extend(context.install.companion.clone().map(|companion| (context.name.into(), companion)));
    }
    (rendered, pending)
}

fn prepare<'a, 'j: 'a>(job: &mut Job<'j>, addon: &'a Addon, entry: &'a Node) -> Option<Context<'a>> {
    let prepared = describe(job, addon).and_then(|driver| Context::new(job, addon, entry, driver));
    let report = |problems: Problems| {
        problems.0.into_iter().for_each(|problem| job.report(problem, &entry["driver"]));
    };
    prepared.map_err(report).ok()
}

fn describe(job: &Job, addon: &Addon) -> Result<Description, Problems> {
    Ok(match addon.driver_file() {
        Some(file) => Description::Users(Box::new(Driver::parse(&job.context.inputs.file(file)?)?)),
        None => Description::BuiltIn(Driver::find(addon.driver.as_deref().unwrap_or_default())?),
    })
}

/// Two snapshot controllers would race. One that has our name is rendered, for `apply` to adopt or refuse.
fn yields_to_running_controller(job: &mut Job, context: &Context) -> bool {
    let Some(running) = &context.facts.snapshot_controller else { return false };
    let is_ours = running.name == context.driver.workload_name(Component::Controller)
        && running.namespace.as_ref() == Some(&context.namespace);
    let yields = !is_ours && context.runs(Role::SnapshotController);
    if yields {
        job.notes.push(format!("{} is left out: the cluster has its own, {running}", context.name));
    }
    yields
}

/// An add-on of that name counts even where its `when` leaves it out: that is how users say "not here".
fn lacks_snapshot_controller(job: &Job, contexts: &[Context]) -> bool {
    let is_listed = job.stack.spec.addons.iter().any(|addon| addon.name() == SNAPSHOT_CONTROLLER)
        || contexts.iter().any(|context| context.runs(Role::SnapshotController));
    let facts = job.context.facts;
    let platform_has_one = facts.is_offline() && (job.platform().is_openshift() || job.platform() == Platform::Aks);
    let is_needed = contexts.iter().any(|context| context.runs(Role::Snapshotter));
    is_needed && !is_listed && !platform_has_one && facts.snapshot_controller.is_none()
}

/// `snapshot_controller` names the add-on that installs the snapshot API, if the Stack has one.
fn render(
    context: &Context,
    namespace: Option<Object>,
    snapshot_controller: Option<&str>,
) -> Result<RenderedAddon, Problem> {
    let crds = context.install.crds.iter().flat_map(|set| dunnage_catalog::driver::crds(set));
    let first = namespace.into_iter().chain(crds).chain(context.literal_objects());
    let mut objects: Vec<Placed> = first.chain(csi_driver::object(context)).map(Placed::from).collect();
    for (component, pod) in context.install.pods() {
        objects.extend(Workload::new(context, component, pod).objects()?);
    }
    objects.extend(classes::storage_classes(context).map(Placed::from));
    let snapshot_class = classes::snapshot_class(context, snapshot_controller.is_some());
    let takes_snapshots = snapshot_class.is_some() || context.runs(Role::Snapshotter);
    objects.extend(snapshot_class.map(Placed::from));
    objects.iter_mut().for_each(|placed| placed.object.origin = context.locate(context.entry.span));
    Ok(RenderedAddon {
        name: context.name.to_owned(),
        kind: AddonKind::Driver { driver: context.driver.name.clone(), version: context.choice.offer.version.clone() },
        depends_on: Vec::from_iter(snapshot_controller.filter(|_| takes_snapshots).map(str::to_owned)),
        objects,
        ..RenderedAddon::default()
    })
}
