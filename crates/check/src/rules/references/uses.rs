//! The ConfigMaps and Secrets that pods use.

use dunnage_manifest::Node;

use crate::model::{CONFIG_MAP, Kind, SECRET, Workload};

pub struct Use<'a> {
    pub kind: Kind<'static>,
    pub name: &'a Node,
    pub keys: Vec<&'a Node>,
    pub is_optional: bool,
}

pub fn of<'a>(workload: &Workload<'a>) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    let mut add = |kind, reference: &'a Node| {
        let name = reference.get("name").or(reference.get("secretName"));
        let listed = reference["items"].items().iter().filter_map(|item| item.get("key"));
        let keys = listed.chain(reference.get("key")).collect();
        let is_optional = reference.get("optional").is_some_and(|it| it.as_bool() != Some(false));
        uses.extend(name.map(|name| Use { kind, name, keys, is_optional }));
    };
    // The kubelet sets up only the volumes that some container uses.
    let used = workload.containers.iter().flat_map(|it| it.mounts());
    let volumes = itertools::Itertools::unique_by(used, |mount| mount["name"].text());
    for volume in volumes.filter_map(|mount| workload.volume(mount["name"].text())) {
        for source in volume["projected"]["sources"].items().iter().chain([volume]) {
            add(CONFIG_MAP, &source["configMap"]);
            add(SECRET, &source["secret"]);
        }
    }
    for container in workload.object.containers() {
        for variable in container["env"].items() {
            add(CONFIG_MAP, &variable["valueFrom"]["configMapKeyRef"]);
            add(SECRET, &variable["valueFrom"]["secretKeyRef"]);
        }
        for source in container["envFrom"].items() {
            add(CONFIG_MAP, &source["configMapRef"]);
            add(SECRET, &source["secretRef"]);
        }
    }
    uses
}
