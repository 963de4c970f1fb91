//! A set of manifests as one-line facts, in which names and spelling that change nothing are gone.

use std::collections::BTreeSet;

use itertools::iproduct;
use serde_json::Value;

use super::{items, text};

pub fn of(objects: &[Value]) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for object in objects {
        match text(&object["kind"]) {
            "Deployment" => facts.extend(workload("controller", object, objects)),
            "DaemonSet" => facts.extend(workload("node", object, objects)),
            "CSIDriver" => {
                let fields = object["spec"].as_object().into_iter().flatten();
                facts.extend(fields.map(|(field, value)| format!("csidriver {field}={value}")));
            }
            "CustomResourceDefinition" => facts.extend([format!("crd {}", text(&object["metadata"]["name"]))]),
            _ => {}
        }
    }
    facts
}

fn workload(part: &str, workload: &Value, objects: &[Value]) -> Vec<String> {
    let pod = &workload["spec"]["template"]["spec"];
    let name = text(&workload["metadata"]["name"]);
    let is_bundled = name.ends_with("snapshot-controller") && objects.iter().any(|other| other["kind"] == "CSIDriver");
    if is_bundled || pod["nodeSelector"]["kubernetes.io/os"] == "windows" {
        return vec![format!("workload {name}")];
    }
    let account = text(pod.get("serviceAccountName").unwrap_or(&pod["serviceAccount"]));
    let mut facts = vec![format!("name {name}"), format!("account {account}")];
    facts.extend((pod["hostNetwork"] == true).then(|| "hostNetwork".to_owned()));
    facts.extend(items(&pod["containers"]).iter().flat_map(|each| container(each, pod)));
    facts.extend(permissions(account, objects));
    facts.into_iter().map(|fact| format!("{part} {fact}")).collect()
}

fn container(container: &Value, pod: &Value) -> Vec<String> {
    let image = text(&container["image"]);
    let program = image.rsplit('/').next().and_then(|name| name.split(':').next()).unwrap_or(image);
    let mut facts = vec![format!("image {image}")];
    facts.extend((container["securityContext"]["privileged"] == true).then(|| "privileged".to_owned()));
    let words = items(&container["command"]).iter().chain(items(&container["args"]));
    facts.extend(words.map(|word| format!("flag {}", flag(text(word), container))));
    for mount in items(&container["volumeMounts"]) {
        let volume = items(&pod["volumes"]).iter().find(|volume| volume["name"] == mount["name"]);
        let Some(path) = volume.and_then(|volume| volume["hostPath"]["path"].as_str()) else {
            continue;
        };
        let fact = format!("path {} {}", path.trim_end_matches('/'), text(&mount["mountPropagation"]));
        facts.push(fact.trim_end().to_owned());
    }
    facts.into_iter().map(|fact| format!("{program} {fact}")).collect()
}

/// `name=value`, with the container's variables filled in and durations in seconds.
fn flag(word: &str, container: &Value) -> String {
    let word = items(&container["env"]).iter().fold(word.to_owned(), |word, variable| {
        let value = variable["value"].as_str().or(variable["valueFrom"]["fieldRef"]["fieldPath"].as_str());
        word.replace(&format!("$({})", text(&variable["name"])), value.unwrap_or_default())
    });
    if !word.starts_with('-') {
        return word;
    }
    let (name, value) = word.split_once('=').unwrap_or((&word, "true"));
    let minutes = value.strip_suffix('m').and_then(|minutes| minutes.parse::<u32>().ok());
    let value = minutes.map_or(value.replace("unix:///", "unix:/"), |minutes| format!("{}s", minutes * 60));
    format!("{}={value}", name.trim_start_matches('-'))
}

fn permissions(account: &str, objects: &[Value]) -> Vec<String> {
    let mut facts = Vec::new();
    for binding in
        objects.iter().filter(|object| items(&object["subjects"]).iter().any(|subject| subject["name"] == account))
    {
        let reference = &binding["roleRef"];
        let is_role =
            |role: &&Value| role["kind"] == reference["kind"] && role["metadata"]["name"] == reference["name"];
        let scope = if binding["kind"] == "RoleBinding" { "locally" } else { "everywhere" };
        for rule in objects.iter().filter(is_role).flat_map(|role| items(&role["rules"])) {
            let grants = iproduct!(items(&rule["verbs"]), items(&rule["resources"]));
            facts.extend(grants.map(|(verb, resource)| format!("may {} {} {scope}", text(verb), text(resource))));
        }
    }
    facts
}
