//! Runs the rules over one set, and over the sets that it carries for other clusters.

use std::collections::{BTreeMap, HashSet};

use dunnage_manifest::{ClusterFacts, Loaded, Object, embedded_objects};

use crate::model::{CONFIG_MAP, RESOURCE_SET, SECRET, Set, carriers};
use crate::rules::{GROUPS, input};
use crate::sink::Sink;
use crate::{Context, Report, Severity};

/// Judges one cluster's worth of objects.
pub fn check<'a>(objects: impl IntoIterator<Item = &'a Object>, context: Context<'a>) -> Report {
    let set = Set::new(objects.into_iter().collect(), context);
    let mut report = run_rules(&set, true);
    if !context.installed {
        check_carried(&set, &mut report);
    }
    report.tidy();
    report
}

/// Judges what could be read, and reports what could not.
pub fn check_loaded(loaded: &Loaded, context: Context<'_>) -> Report {
    [check(&loaded.objects, context), input::report(&loaded.problems, context.allow)].into_iter().collect()
}

fn run_rules(set: &Set<'_>, may_quote: bool) -> Report {
    let mut sink = Sink::new(set.context.allow, may_quote);
    let groups = GROUPS.iter().filter(|group| group.judges_installed || !set.context.installed);
    for rule in groups.flat_map(|group| group.rules) {
        sink.rule = rule.name;
        (rule.check)(set, &mut sink);
    }
    Report { objects: set.objects.len(), lookups: set.take_lookups(), ..sink.report }
}

/// What ClusterResourceSets deliver to the same clusters is one set. What any other ConfigMap or
/// Secret holds may be a template that some program completes, so it is never certainly broken.
fn check_carried(set: &Set<'_>, report: &mut Report) {
    let mut deliveries: BTreeMap<_, Vec<&Object>> = BTreeMap::new();
    for resource_set in set.of(RESOURCE_SET) {
        let clusters = resource_set["spec"]["clusterSelector"].to_json().to_string();
        let delivery = deliveries.entry((resource_set.namespace(), clusters)).or_default();
        delivery.extend(carriers(set, resource_set));
    }
    let mut delivered = HashSet::new();
    for mut carriers in deliveries.into_values() {
        carriers.retain(|carrier| delivered.insert(carrier.id()));
        report.absorb(check_contents(&carriers, set.context, true));
    }
    let others = set.of(CONFIG_MAP).chain(set.of(SECRET));
    for carrier in others.filter(|carrier| !delivered.contains(&carrier.id())) {
        let mut found = check_contents(&[carrier], set.context, false);
        found.findings.retain(|finding| finding.severity != Severity::Note);
        found.findings.iter_mut().for_each(|finding| finding.severity = Severity::Warning);
        report.absorb(found);
    }
}

fn check_contents(carriers: &[&Object], outer: Context<'_>, is_delivered: bool) -> Report {
    let loaded: Loaded = carriers.iter().map(|carrier| embedded_objects(carrier)).collect();
    let mut report = Report::default();
    if is_delivered {
        report = input::report(&loaded.problems, outer.allow);
    }
    if !loaded.objects.is_empty() {
        let facts = ClusterFacts::default();
        let context = Context { facts: &facts, namespace: None, ..outer };
        let may_quote = !carriers.iter().any(|carrier| SECRET.describes(carrier));
        report.absorb(run_rules(&Set::new(loaded.objects.iter().collect(), context), may_quote));
    }
    // The questions were about another cluster.
    report.lookups.clear();
    report
}
