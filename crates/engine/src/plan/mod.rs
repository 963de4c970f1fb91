//! What it takes to bring a cluster to the wanted objects, and what forbids it. Planning never writes.

pub(crate) mod adoption;
mod check;
mod crd;
mod decide;
mod default_class;
mod drivers;
mod fields;
mod immutable;
pub(crate) mod managers;
mod owner;
mod refusal;
mod rehearse;
mod reload;
mod relocation;
pub(crate) mod removal;
mod step;
mod summary;
mod tailor;
mod usage;

use std::collections::{HashMap, HashSet};

use dunnage_check::Finding;
use dunnage_cluster::{Resource, unless_forbidden};
use dunnage_manifest::Object;
pub use refusal::Refusal;
pub(crate) use step::{Heritage, Intent, Step};
pub(crate) use usage::Usage;

use self::adoption::helm::Handover;
use self::removal::Doomed;
use self::usage::LazyUsage;
use crate::intake::{Intake, Origin};
use crate::record::Entry;
use crate::site::Key;
use crate::{Error, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Also finds what depends on each update, which takes reading every volume and pod.
    Showing,
    Running,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// One for each wanted object, in the stack's order.
    pub steps: Vec<Step>,
    pub doomed: Vec<Doomed>,
    /// Owned objects that this run neither writes nor removes.
    pub untouched: Vec<Entry>,
    pub handovers: Vec<Handover>,
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
}

/// The cluster's objects that a plan goes by, besides the wanted ones.
type Surroundings = HashMap<Key, Object>;

pub(crate) async fn make(intake: &Intake, options: &Options, purpose: Purpose) -> Result<Plan, Error> {
    let (plan, findings) = futures::join!(draft(intake, options, purpose), check::findings(intake));
    let mut findings = findings?;
    let mut plan = match plan {
        // The server would only say again, and less clearly, what is wrong with a broken object.
        plan if findings.iter().any(Finding::is_error) => {
            let mut plan = plan.unwrap_or_default();
            plan.findings.retain(|finding| !Refusal::is_about_validity(finding));
            plan
        }
        plan => plan?,
    };
    plan.findings.retain(|finding| !Refusal::is_allowed(finding, &intake.allow));
    findings.append(&mut plan.findings);
    Ok(Plan { findings, ..plan })
}

async fn draft(intake: &Intake, options: &Options, purpose: Purpose) -> Result<Plan, Error> {
    let mut plan = Plan { notes: intake.notes.clone(), ..Plan::default() };
    plan.steps = step::prepare(intake, &mut plan.findings);
    plan.findings.extend(mistaken_input(intake, &plan.steps, options));
    if !plan.findings.is_empty() {
        return Ok(plan);
    }
    let (surroundings, is_admin) = futures::try_join!(read(intake, &mut plan), rehearse::is_fresh_admin(intake))?;
    reload::stamp(&mut plan.steps, &surroundings, &intake.key);
    tailor::to_live(&mut plan.steps);
    default_class::keep_yielding(&mut plan, intake);
    decide::all(&mut plan, intake, options);
    default_class::keep_winner(&mut plan, &surroundings);

    let (rehearsals, rivals) =
        futures::try_join!(rehearse::all(intake, &plan.steps, is_admin), adoption::rivals::find(intake, &plan.steps),)?;
    rehearse::take_in(&mut plan, rehearsals)?;
    adoption::judge(&mut plan, intake, options, rivals).await?;

    let usage = LazyUsage::new(&intake.site);
    removal::judge(&mut plan, intake, options, &usage).await?;
    relocation::judge(&mut plan, &usage).await?;
    usage::name_dependents(&mut plan, purpose, &usage).await?;
    Ok(plan)
}

/// Reads, in one round trip, the live form of all that is wanted, recorded or to be removed.
async fn read(intake: &Intake, plan: &mut Plan) -> Result<Surroundings, Error> {
    let (site, candidates) = (&intake.site, removal::candidates(intake, &plan.steps));
    let wanted: HashSet<&Key> = plan.steps.iter().map(|step| &step.key).collect();
    let mut nearby: HashSet<Key> = plan.steps.iter().flat_map(reload::inputs).collect();
    nearby.extend(plan.steps.iter().filter_map(Step::namespace_key));
    nearby.extend(default_class::rivals(intake, &plan.steps));
    let nearby = nearby.iter().filter(|key| !wanted.contains(key)).collect();

    let mut own: Vec<(&Key, &Resource)> =
        plan.steps.iter().filter_map(|step| Some((&step.key, step.read_as(site)?))).collect();
    own.extend(candidates.iter().filter_map(|it| Some((&it.key, site.resource(&it.key)?))));
    let (mut live, surroundings) = futures::try_join!(site.read(own), unless_forbidden(site.find(nearby)))?;
    for step in &mut plan.steps {
        step.live = live.remove(&step.key);
    }
    removal::sentence(plan, intake, candidates, live);
    Ok(surroundings)
}

/// Input that would prune a whole stack is far more often a slip than a wish.
fn mistaken_input(intake: &Intake, steps: &[Step], options: &Options) -> Option<Finding> {
    let (name, inventory) = (&intake.record.stack, &intake.record.inventory);
    if intake.origin != Origin::Rendering || inventory.is_empty() {
        return None;
    }
    if steps.is_empty() {
        return Some(Refusal::EmptyStack.finding(
            format!("the input has no objects, so all of stack `{name}` would be pruned"),
            format!("check the input; to remove the stack, run `dunnage uninstall {name}`"),
        ));
    }
    let recorded: HashSet<Key> = inventory.iter().map(Entry::key).collect();
    // Unrelated drivers can share a namespace, or the snapshot CRDs.
    let is_telling = |id: &_| !Resource::NAMESPACE.holds(id) && !Resource::CRD.holds(id);
    let is_related = steps.iter().any(|step| is_telling(step.id()) && recorded.contains(&step.key))
        || !inventory.iter().any(|entry| is_telling(&entry.id));
    (options.name_is_guessed && !is_related).then(|| {
        Refusal::UnrelatedStack.finding(
            format!("a stack named `{name}` is installed, and has nothing in common with these objects"),
            format!("give these a name of their own with `--name`, or replace it with `--name {name}`"),
        )
    })
}
