//! Reads a driver's description backwards: from a running pod to the settings that would make it.
//!
//! The pod is put into the description's own shape, and each `<setting>` takes the value found in its place.

use std::collections::BTreeMap;

use dunnage_catalog::driver::Kind;
use dunnage_manifest::{ClusterFacts, Existence, Node, ObjectId, redact};
use serde_json::{Value, json};

use super::running::{Part, Running, flags};

type Bindings = BTreeMap<String, Value>;

/// The settings in use that differ from the driver's defaults.
pub(super) fn in_use(running: &Running<'_>, facts: &ClusterFacts) -> Bindings {
    let driver = running.driver;
    let install = driver.template();
    let mut found = Bindings::new();
    for part in &running.parts {
        let template = &install[part.component.as_str()];
        let pod = Node::from(shape(part, facts));
        for key in ["args", "env", "accountAnnotations", "mounts", "onNode"] {
            found.extend(bind(&template[key], &pod[key]).unwrap_or_default());
        }
        let account = part.account().name;
        found.remove(part.component.account_setting());
        if account != driver.usual_account(part.component) {
            found.insert(part.component.account_setting().to_owned(), account.into());
        }
        found.extend(from_config_maps(&install["objects"], part, facts));
    }
    let settings = driver.all_settings().filter_map(|(name, setting)| {
        let value = typed(setting.kind, found.remove(name)?);
        (setting.usual_default().as_ref() != Some(&value)).then(|| (name.to_owned(), value))
    });
    settings.collect()
}

/// A running pod, with the keys that a description uses for one.
fn shape(part: &Part<'_>, facts: &ClusterFacts) -> Value {
    let spec = part.workload.pod_template().map(|pod| &pod["spec"]).unwrap_or(part.container);
    let exists = |secret: &Node| {
        let id = ObjectId::new("", "Secret", part.workload.namespace(), secret.text());
        !matches!(facts.lookup(&id), Existence::Absent)
    };
    let variable = |variable: &Node| match &variable["valueFrom"]["secretKeyRef"] {
        secret if secret.is_map() && exists(&secret["name"]) => {
            json!({ "secret": secret["name"], "key": secret["key"] })
        }
        _ => json!(variable["value"]),
    };
    let mount = |mount: &Node| {
        let volume = spec["volumes"].named(mount["name"].text())?;
        Some(json!({
            "at": mount["mountPath"].text().trim_end_matches('/'),
            "host": volume["hostPath"]["path"],
            "claim": volume["persistentVolumeClaim"]["claimName"],
            "secret": volume["secret"]["secretName"],
        }))
    };
    let env = part.container["env"].items().iter().map(|item| (item["name"].text(), variable(item)));
    json!({
        "args": flags(part.container).into_values().collect::<Value>(),
        "env": env.collect::<Value>(),
        "mounts": part.container["volumeMounts"].items().iter().filter_map(mount).collect::<Value>(),
        "accountAnnotations": facts.objects.get(&part.account()).map(|account| &account["metadata"]["annotations"]),
        "onNode": only_node(spec),
    })
}

/// The node that a pod is tied to, by name, selector or affinity.
fn only_node(spec: &Node) -> Option<&Node> {
    let required = spec.at(&["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"]);
    let by_field = &required["nodeSelectorTerms"][0]["matchFields"][0];
    let by_affinity = by_field["values"].items().first().filter(|_| by_field["operator"].text() == "In");
    spec.get("nodeName").or(spec["nodeSelector"].get("kubernetes.io/hostname")).or(by_affinity)
}

/// Settings that a description writes into a ConfigMap as JSON.
fn from_config_maps(objects: &Node, part: &Part<'_>, facts: &ClusterFacts) -> Bindings {
    let inputs = crate::configuration_inputs(part.workload);
    let live = inputs.iter().filter(|id| id.kind == "ConfigMap").filter_map(|id| facts.objects.get(id));
    let values = live.flat_map(|config_map| config_map["data"].entries());
    let bound = values.filter_map(|entry| {
        let template = objects.items().iter().find_map(|object| object["data"].get(&entry.key))?;
        bind(template, &serde_json::from_str(entry.value.text()).ok()?)
    });
    bound.flatten().collect()
}

/// The values of the placeholders in `template`. None if its fixed parts contradict `live`.
fn bind(template: &Node, live: &Node) -> Option<Bindings> {
    if let Some(then) = template.get("then") {
        bind(then, live).filter(|found| !found.is_empty()).or_else(|| bind(template.get("else")?, live))
    } else if live.is_null() {
        Some(Bindings::new())
    } else if template.is_list() {
        Some(bind_items(template.items(), live.items()))
    } else if template.is_map() {
        let parts: Option<Vec<_>> =
            template.entries().iter().map(|entry| bind_entry(&entry.key, &entry.value, live)).collect();
        Some(parts?.into_iter().flatten().collect())
    } else {
        bind_text(&template.as_written()?, &live.as_written()?)
    }
}

/// Environment variables and annotations stand alone: one that differs says nothing of the others.
fn bind_entry(key: &str, template: &Node, live: &Node) -> Option<Bindings> {
    let stands_alone = key.contains(['_', '/']) || key.starts_with(|first: char| first.is_ascii_uppercase());
    bind(template, &live[key]).or_else(|| stands_alone.then(Bindings::new))
}

fn bind_items(templates: &[Node], live: &[Node]) -> Bindings {
    let mut found = Bindings::new();
    let mut unused: Vec<&Node> = live.iter().collect();
    for template in templates {
        let bound = |item: &Node| bind(template, item).filter(|found| !found.is_empty());
        if let Some(setting) = template["each"].as_str() {
            let entry = |found: Bindings| Some((found.get("key")?.as_str()?.to_owned(), found.get("value")?.clone()));
            let entries: serde_json::Map<_, _> = unused.iter().filter_map(|item| entry(bound(item)?)).collect();
            found.extend((!entries.is_empty()).then(|| (setting.to_owned(), entries.into())));
        } else if let Some((index, values)) =
            unused.iter().enumerate().find_map(|(index, item)| Some((index, bound(item)?)))
        {
            unused.remove(index);
            found.extend(values);
        }
    }
    found
}

/// Reads `prefix<name>`. One or two dashes before a flag are the same, and a bare flag is true.
fn bind_text(template: &str, live: &str) -> Option<Bindings> {
    let Some((prefix, name)) = template.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')) else {
        return (template == live).then(Bindings::new);
    };
    let (prefix, text) =
        (prefix.trim_start_matches('-'), if prefix.is_empty() { live } else { live.trim_start_matches('-') });
    let value = if prefix.strip_suffix('=') == Some(text) { "true" } else { text.strip_prefix(prefix)? };
    let is_usable = !value.is_empty() && !value.contains("$(") && redact::ranges(live).is_empty();
    is_usable.then(|| [(name.to_owned(), value.into())].into())
}

fn typed(kind: Kind, value: Value) -> Value {
    let Some(text) = value.as_str() else { return value };
    match kind {
        Kind::Bool | Kind::Int => serde_json::from_str(text).unwrap_or(value),
        Kind::List => text.split(',').collect(),
        Kind::Map => text.split(',').filter_map(|pair| pair.split_once('=')).collect(),
        _ => value,
    }
}
