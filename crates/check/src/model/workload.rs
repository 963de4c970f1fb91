//! An object that runs pods.

use std::collections::HashMap;

use dunnage_catalog::Role;
use dunnage_manifest::{Node, Object};

use super::{Container, DriverName, Mounted, Path, Storage};

pub struct Workload<'a> {
    pub object: &'a Object,
    pub template: &'a Node,
    /// The pod's.
    pub spec: &'a Node,
    pub namespace: Option<&'a str>,
    /// Init containers first.
    pub containers: Vec<Container<'a>>,
    /// The storage driver that it is a part of.
    pub driver: Option<DriverName>,
    volumes: HashMap<&'a str, &'a Node>,
}

impl<'a> Workload<'a> {
    pub fn new(object: &'a Object, default_namespace: Option<&'a str>) -> Option<Self> {
        let template = object.pod_template()?;
        let spec = &template["spec"];
        let namespace = object.namespace().or(default_namespace);
        let early = spec["initContainers"].items().iter();
        let early = early.map(|node| (node, node["restartPolicy"].text() != "Always"));
        let containers = early
            .chain(spec["containers"].items().iter().map(|node| (node, false)))
            .filter(|(node, _)| node.is_map())
            .map(|(node, is_init)| Container::new(node, is_init, namespace))
            .collect();
        let volumes = spec["volumes"].items().iter().map(|it| (it["name"].text(), it)).collect();
        Some(Self { object, template, spec, namespace, containers, driver: None, volumes })
    }

    /// The name of its ServiceAccount, and where it is given.
    pub fn account(&self) -> (&'a str, &'a Node) {
        let given = [&self.spec["serviceAccountName"], &self.spec["serviceAccount"]];
        let named = given.into_iter().find(|node| !node.text().is_empty());
        named.map_or(("default", given[0]), |node| (node.text(), node))
    }

    pub fn volume(&self, name: &str) -> Option<&'a Node> {
        self.volumes.get(name).copied()
    }

    pub fn is_daemon_set(&self) -> bool {
        self.object.kind() == "DaemonSet"
    }

    /// None if a variable hides it.
    pub fn replicas(&self) -> Option<i64> {
        self.object["spec"].get("replicas").map_or(Some(1), Node::as_i64)
    }

    pub fn is_on_host_network(&self) -> bool {
        self.spec["hostNetwork"].as_bool() == Some(true)
    }

    pub fn is_windows(&self) -> bool {
        let selector = &self.spec["nodeSelector"];
        let systems = [&selector["kubernetes.io/os"], &selector["beta.kubernetes.io/os"]];
        let has_drive = |volume: &&Node| volume["hostPath"]["path"].text().contains('\\');
        systems.into_iter().chain([&self.spec["os"]["name"]]).any(|os| os.text() == "windows")
            || self.volumes.values().any(has_drive)
    }

    /// Whether its containers see the node's own files, as Windows host processes do.
    fn is_host_process(&self, container: &Container<'_>) -> bool {
        [self.spec, container.node]
            .iter()
            .any(|holder| holder["securityContext"]["windowsOptions"]["hostProcess"].as_bool() == Some(true))
    }

    /// The containers that run side by side.
    pub fn running(&self) -> impl Iterator<Item = &Container<'a>> {
        self.containers.iter().filter(|container| !container.is_init)
    }

    pub fn with_role(&self, role: Role) -> Option<&Container<'a>> {
        self.running().find(|container| container.role() == Some(role))
    }

    pub fn has_sidecars(&self) -> bool {
        self.running().any(Container::is_sidecar)
    }

    /// The containers that could be the CSI driver itself.
    pub fn driver_candidates(&self) -> impl Iterator<Item = &Container<'a>> {
        self.running().filter(|container| !container.is_sidecar())
    }

    /// Each mount of a folder of the node, with that folder.
    pub fn host_mounts(&self, container: &Container<'a>) -> impl Iterator<Item = (&'a Node, Path)> {
        container.mounts().iter().filter_map(|mount| match self.root_of(mount)?.storage {
            Storage::Host(path) => Some((mount, path)),
            _ => None,
        })
    }

    /// Whether a variable or a missing volume hides where one of the container's mounts leads.
    pub fn has_vague_mounts(&self, container: &Container<'a>) -> bool {
        container.node["volumeMounts"].is_unfilled()
            || container
                .mounts()
                .iter()
                .any(|mount| Path::parse(mount["mountPath"].text()).is_none() || self.root_of(mount).is_none())
    }

    /// Follows a container's path to its volume. None if that cannot be told.
    pub fn follow(&self, container: &Container<'a>, path: &str) -> Option<Mounted<'a>> {
        let path = Path::parse(path).filter(|_| !self.is_host_process(container))?;
        let holders = container
            .mounts()
            .iter()
            .filter_map(|mount| Some((path.below(&Path::parse(mount["mountPath"].text())?)?, mount)));
        let Some((rest, mount)) = holders.min_by_key(|(rest, _)| rest.len()) else {
            let private = Mounted { storage: Storage::Private, through: None };
            return (!self.has_vague_mounts(container)).then_some(private);
        };
        let root = self.root_of(mount)?;
        let storage = match root.storage {
            Storage::Host(folder) => Storage::Host(folder.join(rest)),
            Storage::Volume(name, folder) => Storage::Volume(name, folder.join(rest)),
            Storage::Private => Storage::Private,
        };
        Some(Mounted { storage, ..root })
    }

    fn root_of(&self, mount: &'a Node) -> Option<Mounted<'a>> {
        let name = mount["name"].text();
        let volume = self.volume(name).filter(|_| mount["subPathExpr"].text().is_empty())?;
        let inside = Path::parse(&format!("/{}", mount["subPath"].text()))?;
        let storage = match volume.get("hostPath") {
            Some(host) => Storage::Host(Path::parse(host["path"].text())?.join(inside.as_str())),
            None => Storage::Volume(name, inside),
        };
        Some(Mounted { storage, through: Some((mount, volume)) })
    }

    /// The folder of the node in which its registrar leaves its socket.
    pub fn registration_folder(&self, registrar: &Container<'a>) -> Option<Mounted<'a>> {
        let given = registrar.flag("plugin-registration-path").map(|setting| setting.value);
        self.follow(registrar, given.unwrap_or("/registration")).filter(|_| !registrar.is_wrapped)
    }

    /// The kubelet's folder, as its registrar assumes it.
    pub fn kubelet_dir(&self) -> Option<Path> {
        match self.registration_folder(self.with_role(Role::Registrar)?)?.storage {
            Storage::Host(path) if path.name() == "plugins_registry" => Some(path.parent()),
            _ => None,
        }
    }
}
