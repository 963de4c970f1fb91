//! Finds the faults of a description that decoding its head does not.

use dunnage_manifest::{DecodeError, Node, suggestion};

use super::condition::Condition;
use super::setting::error;
use super::template::{self, Branch};
use super::{Driver, Install, Kind, Surroundings};
use crate::{Program, Role, data};

/// Names that exist only in the course of generating.
const LATE_NAMES: [&str; 2] = ["key", "value"];

pub(super) fn errors(driver: &Driver, root: &Node) -> Vec<DecodeError> {
    let mut errors = head_errors(driver, root);
    let surroundings = Surroundings::usual(driver).values(driver);
    let settings = driver.all_settings().map(|(name, _)| name);
    let names: Vec<&str> = surroundings.names().chain(settings).chain(LATE_NAMES).collect();
    root["install"].walk(&mut |node| errors.extend(template_errors(driver, &names, node)));
    let outlined = [Branch::Then, Branch::Else].map(|branch| {
        let outline = template::outline(&root["install"], branch);
        outline.decode().map_or_else(|error| vec![error], |install| install_errors(driver, &install, &outline))
    });
    errors.extend(outlined.into_iter().find(|errors| !errors.is_empty()).unwrap_or_default());
    errors
}

fn head_errors(driver: &Driver, root: &Node) -> Vec<DecodeError> {
    let mut errors = Vec::new();
    for key in ["name", "namespace"].into_iter().filter(|key| !Kind::Label.accepts(root[*key].text())) {
        errors.push(error(format!("`{key}` takes {}", Kind::Label.noun()), None, root[key].span));
    }
    if driver.versions.is_empty() && !driver.runs_own_image() {
        let help = "list the image's tags, newest first: `versions: [{version: v1.0.0}]`";
        errors.push(error("the driver has no version".into(), Some(help.into()), root["image"].span));
    }
    for offer in root["versions"].items() {
        errors.extend(unknown_sidecars(&offer["sidecars"]));
    }
    let parameters = driver.parameters.iter().flatten().map(|parameter| ("parameters", parameter));
    for (section, (name, setting)) in driver.settings.iter().map(|setting| ("settings", setting)).chain(parameters) {
        if let Some(Err(cause)) = setting.regex() {
            errors.push(error(cause.to_string(), None, root[section][name.as_str()]["pattern"].span));
        }
    }
    errors
}

fn template_errors(driver: &Driver, names: &[&str], node: &Node) -> Vec<DecodeError> {
    let unknown = |name: &str, at: &Node| {
        let help = suggestion(name, names.iter().copied());
        (!names.contains(&name)).then(|| error(format!("there is no value `{name}`"), Some(help), at.span))
    };
    let mut errors: Vec<_> = template::placeholders(node.text()).filter_map(|(_, name)| unknown(name, node)).collect();
    errors.extend(node["each"].as_str().and_then(|name| unknown(name, &node["each"])));
    let when = &node["when"];
    match when.as_str().map(str::parse::<Condition>) {
        Some(Ok(condition)) => errors.extend(condition.uses().filter_map(|(name, value)| {
            let (_, setting) = match driver.all_settings().find(|(known, _)| *known == name) {
                Some(found) => found,
                None => return unknown(name, when),
            };
            setting.check(setting.kind, name, value?, false).err().map(|found| DecodeError { span: when.span, ..found })
        })),
        Some(Err(message)) => errors.push(error(message, Some(Condition::FORMS.into()), when.span)),
        None => {}
    }
    errors
}

fn install_errors(driver: &Driver, install: &Install, outline: &Node) -> Vec<DecodeError> {
    let mut errors = Vec::new();
    let mut refuse = |message: &str, at: &Node| errors.push(error(message.into(), None, at.span.or(outline.span)));
    for (component, pod) in install.pods() {
        let key = component.as_str();
        let mut probes = pod.probes.liveness.iter().chain(&pod.probes.readiness);
        if !probes.all(|probe| pod.ports.contains_key(&probe.port)) {
            refuse("a probe names a port that `ports` does not have", &outline[key]["probes"]);
        }
        if pod.host_network && driver.first_port.is_none() {
            refuse("a driver on the host's network needs a `firstPort`", &outline[key]["hostNetwork"]);
        }
        if !pod.sidecars.is_empty() && install.csi.is_none() {
            refuse("a driver with sidecars needs a `csi` section", &outline[key]["sidecars"]);
        }
    }
    if install.controller.is_none() && install.node.is_none() {
        refuse("`install` needs a `controller` or a `node`", outline);
    }
    if driver.provisioner.is_none() && (install.csi.is_some() || !install.classes.is_empty()) {
        refuse("a driver with `csi` or `classes` needs a `provisioner`", outline);
    }
    errors.extend(["controller", "node"].into_iter().flat_map(|key| unknown_sidecars(&outline[key]["sidecars"])));
    let sets = data::names("crds");
    for set in outline["crds"].items().iter().filter(|set| !sets.contains(&set.text())) {
        let help = "put a driver's own CRDs under `objects`";
        errors.push(error(format!("the catalog has no CRDs called `{}`", set.text()), Some(help.into()), set.span));
    }
    errors
}

fn unknown_sidecars(sidecars: &Node) -> Vec<DecodeError> {
    let known =
        Program::all().iter().filter(|program| !matches!(program.role, Role::Driver | Role::SnapshotController));
    let known: Vec<&str> = known.map(|program| program.name.as_str()).collect();
    let unknown = sidecars.entries().iter().filter(|entry| !known.contains(&entry.key.as_str()));
    unknown
        .map(|entry| {
            let help = suggestion(&entry.key, known.iter().copied());
            error(format!("unknown sidecar `{}`", entry.key), Some(help), entry.key_span)
        })
        .collect()
}
