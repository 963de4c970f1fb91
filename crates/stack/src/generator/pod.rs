//! Assembles a workload's containers: the driver's, its sidecars and its agents.

use dunnage_catalog::driver::{Agent, Component, EnvValue, Mount, MountSource, SOCKET};
use dunnage_catalog::program::Permission;
use dunnage_catalog::{Release, Role};
use dunnage_manifest::Problem;
use k8s_openapi::api::core::v1::{
    Container, EnvVar, EnvVarSource, ObjectFieldSelector, ResourceRequirements, SecretKeySelector, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::arguments;
use super::meta::{some, text};
use super::ports::{Listener, Ports};
use super::volumes::{self, Volumes};
use super::workload::Workload;

const USUAL_MEMORY: &str = "32Mi";

/// The variables that a container gets by naming them, as `$(NODE_NAME)`, or because its program needs them.
const DOWNWARD: [(&str, &str); 6] = [
    ("NODE_NAME", "spec.nodeName"),
    ("NAMESPACE", "metadata.namespace"),
    ("POD_NAMESPACE", "metadata.namespace"),
    ("POD_NAME", "metadata.name"),
    ("POD_UID", "metadata.uid"),
    ("POD_IP", "status.podIP"),
];

/// A pod in the making.
pub(super) struct Assembly<'a> {
    pub workload: &'a Workload<'a>,
    pub ports: Ports,
    pub volumes: Volumes,
    pub init_containers: Vec<Container>,
    pub containers: Vec<Container>,
    /// Where its containers serve metrics.
    pub metrics: Vec<Listener>,
    /// What its containers need of the API.
    pub permissions: Vec<&'a Permission>,
}

impl<'a> Assembly<'a> {
    pub fn new(workload: &'a Workload<'a>) -> Result<Self, Problem> {
        let Workload { context, component, pod, .. } = *workload;
        let mut assembly = Self {
            workload,
            ports: Ports::new(context, component, pod),
            volumes: Volumes::default(),
            init_containers: Vec::new(),
            containers: Vec::new(),
            metrics: Vec::new(),
            permissions: pod.permissions.iter().collect(),
        };
        let sidecars = context.install.sidecars(component, pod);
        let has_probe = sidecars.iter().any(|sidecar| sidecar.role == Role::LivenessProbe);
        let health = has_probe.then(|| assembly.ports.take("health"));
        assembly.add_driver(health.as_ref())?;
        sidecars.into_iter().for_each(|sidecar| assembly.add_sidecar(sidecar, health.as_ref()));
        assembly.add_guest_access()?;
        for agent in &pod.agents {
            let container = assembly.agent(agent)?;
            assembly.init_containers.push(container);
        }
        assembly.add_metrics_proxies();
        Ok(assembly)
    }

    /// A container with what all have in common, and the variables that its arguments name.
    pub fn container(&mut self, name: &str, image: String, args: Vec<String>, mounts: &[Mount]) -> Container {
        let named = DOWNWARD.iter().filter(|(name, _)| args.iter().any(|word| word.contains(&format!("$({name})"))));
        let mounts_host = mounts.iter().any(|mount| matches!(mount.source, MountSource::Host { .. }));
        Container {
            name: name.to_owned(),
            image: Some(image),
            env: some(named.map(|(name, field)| field_variable(name, field)).collect()),
            args: some(args),
            volume_mounts: some(mounts.iter().map(|mount| self.mount(mount)).collect()),
            resources: Some(requests(None)),
            security_context: Some(self.workload.helper_security(mounts_host)),
            termination_message_policy: text("FallbackToLogsOnError"),
            ..Default::default()
        }
    }

    /// A container that runs Dunnage's own image.
    pub fn agent(&mut self, agent: &Agent) -> Result<Container, Problem> {
        Ok(self.container(&agent.name, self.workload.context.own_image()?, agent.args.clone(), &agent.mounts))
    }

    fn mount(&mut self, mount: &Mount) -> VolumeMount {
        self.volumes.mount(&Mount { source: self.workload.local_source(&mount.source), ..mount.clone() })
    }

    /// The folder of the driver's socket: on the host for the kubelet's sake, or else private to the pod.
    pub fn socket_mount(&self) -> Mount {
        let Workload { context, component, .. } = *self.workload;
        let source = match component {
            Component::Node => volumes::host(&context.plugin_dir(), "DirectoryOrCreate"),
            Component::Controller => MountSource::Scratch("socket".into()),
        };
        volumes::mount(source, SOCKET.rsplit_once('/').map_or(SOCKET, |(folder, _)| folder))
    }

    /// The container of a driver or a sidecar. What the table says that it needs, it gets.
    pub fn program(&mut self, program: Run, mut mounts: Vec<Mount>) -> Container {
        let context = self.workload.context;
        let mut args = arguments::overlay(program.args, context.values.get("arguments")[program.key].strings());
        args.extend(self.workload.guest_arguments(program.release, &args));
        mounts.extend(self.workload.guest_mount());
        let mut container = self.container(program.name, program.image, args.clone(), &mounts);
        self.workload.guest_variable().into_iter().for_each(|variable| set_variable(&mut container, variable));
        if let Some(release) = program.release {
            let invocation = release.invoke(args.iter().map(String::as_str));
            let needs = invocation.permissions(|capability| Some(context.has(capability)));
            self.permissions.extend(needs.iter().map(|need| need.permission));
            let needed = invocation.environment();
            for (name, field) in DOWNWARD.iter().filter(|(name, _)| needed.contains(name)) {
                set_variable(&mut container, field_variable(name, field));
            }
        }
        container
    }
}

/// A program to run in a container.
pub(super) struct Run<'a> {
    pub name: &'a str,
    /// Its name in the `arguments` setting.
    pub key: &'a str,
    pub image: String,
    /// What the table knows of it.
    pub release: Option<Release>,
    pub args: Vec<String>,
}

pub(super) fn requests(memory: Option<&str>) -> ResourceRequirements {
    let requests = [("cpu", "10m"), ("memory", memory.unwrap_or(USUAL_MEMORY))];
    let requests = requests.map(|(resource, amount)| (resource.to_owned(), Quantity(amount.to_owned())));
    ResourceRequirements { requests: Some(requests.into()), ..Default::default() }
}

pub(super) fn variable(name: &str, value: &EnvValue) -> EnvVar {
    match value {
        EnvValue::Text(value) => EnvVar { name: name.to_owned(), value: text(value), value_from: None },
        EnvValue::Field { field } => field_variable(name, field),
        EnvValue::Secret { secret, key } => {
            let selector = SecretKeySelector { name: secret.clone(), key: key.clone(), optional: None };
            let source = EnvVarSource { secret_key_ref: Some(selector), ..Default::default() };
            EnvVar { name: name.to_owned(), value: None, value_from: Some(source) }
        }
    }
}

fn field_variable(name: &str, field: &str) -> EnvVar {
    let selector = ObjectFieldSelector { field_path: field.to_owned(), api_version: None };
    let source = EnvVarSource { field_ref: Some(selector), ..Default::default() };
    EnvVar { name: name.to_owned(), value: None, value_from: Some(source) }
}

pub(super) fn set_variable(container: &mut Container, variable: EnvVar) {
    let variables = container.env.get_or_insert_default();
    variables.retain(|other| other.name != variable.name);
    variables.push(variable);
}
