//! A working set with one workload in view, and ways to reach the parts that a break changes.

use serde_json::Value;

const SIDECARS: [&str; 7] = [
    "csi-provisioner",
    "csi-attacher",
    "csi-resizer",
    "csi-snapshotter",
    "registrar",
    "livenessprobe",
    "health-monitor",
];

#[derive(Clone)]
pub struct Set {
    pub objects: Vec<Value>,
    workload: usize,
}

/// The items of a list; none for anything else.
pub fn items(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn put(place: &mut Value, value: impl Into<Value>) -> Option<()> {
    *place = value.into();
    Some(())
}

pub fn take(holder: &mut Value, key: &str) -> Option<()> {
    holder.as_object_mut()?.remove(key).map(drop)
}

pub fn rename(holder: &mut Value, key: &str, new: &str) -> Option<()> {
    let value = holder.as_object_mut()?.remove(key)?;
    put(&mut holder[new], value)
}

pub fn append(list: &mut Value, item: impl Into<Value>) -> Option<()> {
    let mut items = list.as_array().cloned().unwrap_or_default();
    items.push(item.into());
    put(list, items)
}

pub fn drop_items(list: &mut Value, is_unwanted: impl Fn(&Value) -> bool) -> Option<()> {
    list.as_array_mut()?.retain(|item| !is_unwanted(item));
    Some(())
}

/// Drops a name's last letter but one.
pub fn misspell(name: &mut Value) -> Option<()> {
    let mut written = name.as_str()?.to_owned();
    written.remove(written.len().checked_sub(2)?);
    put(name, written)
}

/// Replaces text in every string at or below a value.
pub fn substitute(value: &mut Value, old: &str, new: &str) -> Option<()> {
    put(value, serde_json::from_str::<Value>(&value.to_string().replace(old, new)).ok()?)
}

impl Set {
    pub fn each_workload(objects: &[Value]) -> Vec<Self> {
        let runs_on_linux = |object: &Value| {
            let pod = &object["spec"]["template"]["spec"];
            pod.is_object() && pod["nodeSelector"]["kubernetes.io/os"] != "windows"
        };
        let workloads = (0..objects.len()).filter(|&index| runs_on_linux(&objects[index]));
        workloads.map(|workload| Self { objects: objects.to_vec(), workload }).collect()
    }

    pub fn name(&self) -> String {
        text(&self.objects[self.workload]["metadata"]["name"]).to_owned()
    }

    pub fn workload(&mut self) -> &mut Value {
        &mut self.objects[self.workload]
    }

    pub fn pod(&mut self) -> &mut Value {
        &mut self.workload()["spec"]["template"]["spec"]
    }

    pub fn container(&mut self, image: &str) -> Option<&mut Value> {
        items(&mut self.pod()["containers"]).find(|container| text(&container["image"]).contains(image))
    }

    pub fn drop_container(&mut self, image: &str) -> Option<()> {
        drop_items(&mut self.pod()["containers"], |container| text(&container["image"]).contains(image))
    }

    /// The container that is no sidecar.
    pub fn driver(&mut self) -> Option<&mut Value> {
        items(&mut self.pod()["containers"]).find(|it| !SIDECARS.iter().any(|image| text(&it["image"]).contains(image)))
    }

    /// The driver of a pod that serves the kubelet.
    pub fn node_driver(&mut self) -> Option<&mut Value> {
        self.container("registrar")?;
        self.driver()
    }

    pub fn sidecar(&mut self) -> Option<&mut Value> {
        let image = SIDECARS.iter().find(|image| self.container(image).is_some())?;
        self.container(image)
    }

    /// A container that runs one of Kubernetes' own programs.
    pub fn standard(&mut self) -> Option<&mut Value> {
        if self.sidecar().is_some() { self.sidecar() } else { self.container("snapshot-controller") }
    }

    pub fn propagated_mount(&mut self) -> Option<&mut Value> {
        items(self.node_driver()?.get_mut("volumeMounts")?).find(|mount| mount["mountPropagation"] == "Bidirectional")
    }

    pub fn host_volume(&mut self, part: &str) -> Option<&mut Value> {
        items(self.pod().get_mut("volumes")?).find(|volume| text(&volume["hostPath"]["path"]).contains(part))
    }

    pub fn all(&mut self, kind: &str) -> impl Iterator<Item = &mut Value> {
        self.objects.iter_mut().filter(move |object| object["kind"] == kind)
    }

    pub fn first(&mut self, kind: &str) -> Option<&mut Value> {
        self.all(kind).next()
    }

    pub fn drop_objects(&mut self, is_unwanted: impl Fn(&Value) -> bool) -> Option<()> {
        self.objects.retain(|object| !is_unwanted(object));
        Some(())
    }

    pub fn account(&mut self) -> Option<&mut Value> {
        let key = ["serviceAccountName", "serviceAccount"].into_iter().find(|key| self.pod().get(key).is_some())?;
        self.pod().get_mut(key)
    }

    /// The first ClusterRoleBinding of the workload's account, if the workload needs it for its main job.
    pub fn binding(&mut self) -> Option<&mut Value> {
        let is_plain_node_plugin = self.workload()["kind"] == "DaemonSet" && self.container("secrets-store").is_none();
        let account = self.account().filter(|_| !is_plain_node_plugin)?.clone();
        let prefers_provisioner = self.container("csi-provisioner").is_some();
        self.all("ClusterRoleBinding").find(|binding| {
            binding["subjects"][0]["name"] == account
                && (!prefers_provisioner || text(&binding["roleRef"]["name"]).contains("provisioner"))
        })
    }

    pub fn role(&mut self) -> Option<&mut Value> {
        let name = self.binding()?["roleRef"]["name"].clone();
        self.all("ClusterRole").find(|role| role["metadata"]["name"] == name)
    }

    /// Takes a verb on a resource out of every role, if the workload runs an image that uses it.
    pub fn revoke(&mut self, images: &[&str], resource: &str, verb: &str) -> Option<()> {
        images.iter().find(|image| self.container(image).is_some())?;
        let rules = self.objects.iter_mut().filter_map(|object| object.get_mut("rules")).flat_map(items);
        for rule in rules.filter(|rule| rule["resources"].as_array().is_some_and(|it| it.contains(&resource.into()))) {
            substitute(&mut rule["verbs"], &format!("\"{verb}\""), "\"deletecollection\"");
        }
        Some(())
    }
}
