//! A driver's Deployment or DaemonSet, and the objects that go with it.

use dunnage_catalog::driver::{Component, Pod};
use dunnage_manifest::{Object, Problem};
use k8s_openapi::api::apps::v1::{
    DaemonSet, DaemonSetSpec, DaemonSetUpdateStrategy, Deployment, DeploymentSpec, DeploymentStrategy,
    RollingUpdateDaemonSet, RollingUpdateDeployment,
};
use k8s_openapi::api::core::v1::{ContainerPort, PodSpec, PodTemplateSpec, Service, ServicePort, ServiceSpec};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::context::Context;
use super::driver_container::declared_ports;
use super::meta::{COMPONENT_LABEL, Labels, NAME_LABEL, labels, metadata, object, selector, some, text};
use super::pod::Assembly;
use super::{DATA_LOCATIONS, Side};
use crate::Placed;
use crate::adapt::egress::CALLS_OUT;

pub(super) struct Workload<'a> {
    pub context: &'a Context<'a>,
    pub component: Component,
    pub pod: &'a Pod,
    pub name: String,
    pub account: String,
    pub side: Side,
}

impl<'a> Workload<'a> {
    pub fn new(context: &'a Context<'a>, component: Component, pod: &'a Pod) -> Self {
        let (name, account) = (context.driver.workload_name(component), context.account(component).to_owned());
        let guest = Self { context, component, pod, name, account, side: Side::Guest };
        if guest.moves_to_management() { Self { side: Side::Management, ..guest } } else { guest }
    }

    /// The account and its roles, which are always the guest's, then all that runs beside the pods.
    pub fn objects(&self) -> Result<Vec<Placed>, Problem> {
        let assembly = Assembly::new(self)?;
        let access = [self.account_object()].into_iter().chain(self.roles(&assembly.permissions));
        let mut objects: Vec<Placed> = access.map(Placed::from).collect();
        let monitoring = self.monitoring(&assembly.metrics);
        let beside = self.management_account().into_iter().chain([self.workload(assembly)]);
        let beside = beside.chain(self.disruption_budget()).chain(self.service()).chain(monitoring);
        objects.extend(beside.map(|object| Placed { side: self.side, ..object.into() }));
        Ok(objects)
    }

    /// The labels that select its pods. They never change, because a selector cannot.
    pub fn labels(&self) -> Labels {
        labels([(NAME_LABEL, &*self.context.driver.name), (COMPONENT_LABEL, self.component.as_str())])
    }

    /// The metadata of an object that lives where the pods do.
    pub fn metadata(&self, name: &str) -> ObjectMeta {
        let namespace = self.hosted().map_or(&self.context.namespace, |hosted| &hosted.namespace);
        ObjectMeta { owner_references: self.owner_references(), ..metadata(name, Some(namespace), self.labels()) }
    }

    pub fn container_name(&self) -> &str {
        self.pod.container.as_deref().unwrap_or(&self.context.driver.name)
    }

    /// On the host's network a second copy needs a second node, and a third to roll.
    pub fn replicas(&self) -> i32 {
        let is_alone = self.pod.single || self.pod.host_network || self.side == Side::Management;
        let given = self.context.number("replicas").and_then(|replicas| replicas.try_into().ok());
        match self.component {
            Component::Node => 1,
            Component::Controller => given.unwrap_or(if is_alone { 1 } else { 2 }),
        }
    }

    fn workload(&self, assembly: Assembly) -> Object {
        let metadata = ObjectMeta { annotations: some(self.annotations()), ..self.metadata(&self.name) };
        let (selector, template) = (selector(self.labels()), self.template(assembly));
        if self.component == Component::Controller {
            let (replicas, strategy) = (Some(self.replicas()), Some(self.strategy()));
            let spec = DeploymentSpec { selector, template, replicas, strategy, ..Default::default() };
            return object(&Deployment { metadata, spec: Some(spec), status: None });
        }
        let pace = RollingUpdateDaemonSet { max_unavailable: Some(IntOrString::String("10%".into())), max_surge: None };
        let update_strategy =
            Some(DaemonSetUpdateStrategy { type_: text("RollingUpdate"), rolling_update: Some(pace) });
        let spec = DaemonSetSpec { selector, template, update_strategy, ..Default::default() };
        object(&DaemonSet { metadata, spec: Some(spec), status: None })
    }

    fn annotations(&self) -> Labels {
        let mut annotations = labels(self.pod.calls_out.then(|| (CALLS_OUT, self.container_name())));
        let mut locations = self.context.driver.data_locations(&self.context.values);
        let service = self.pod.service.iter().map(|name| format!("{}/{name}", self.context.namespace));
        locations.extend(service.map(|service| ("service".to_owned(), service)));
        let locations = some(locations);
        annotations
            .extend(locations.map(|locations| (DATA_LOCATIONS.into(), serde_json::json!(locations).to_string())));
        annotations
    }

    fn template(&self, assembly: Assembly) -> PodTemplateSpec {
        let mut annotations = self.openshift_annotations();
        annotations.insert("kubectl.kubernetes.io/default-container".into(), self.container_name().into());
        let mut labels = self.hosted_labels();
        labels.extend(self.labels());
        let spec = PodSpec {
            service_account_name: text(&self.account),
            automount_service_account_token: (self.side == Side::Management).then_some(false),
            security_context: Some(self.pod_security()),
            host_network: some(self.pod.host_network),
            dns_policy: self.pod.host_network.then(|| self.pod.dns_policy().into()),
            init_containers: some(assembly.init_containers),
            containers: assembly.containers,
            volumes: some(assembly.volumes.into_vec()),
            ..self.placement()
        };
        let metadata = ObjectMeta { labels: Some(labels), annotations: Some(annotations), ..Default::default() };
        PodTemplateSpec { metadata: Some(metadata), spec: Some(spec) }
    }

    fn strategy(&self) -> DeploymentStrategy {
        if self.pod.single {
            return DeploymentStrategy { type_: text("Recreate"), rolling_update: None };
        }
        // On the host's network the old pod must go first, as it holds the ports that the new one needs.
        let (surge, unavailable) = if self.pod.host_network { (0, 1) } else { (1, 0) };
        let pace = RollingUpdateDeployment {
            max_surge: Some(IntOrString::Int(surge)),
            max_unavailable: Some(IntOrString::Int(unavailable)),
        };
        DeploymentStrategy { type_: text("RollingUpdate"), rolling_update: Some(pace) }
    }

    fn disruption_budget(&self) -> Option<Object> {
        let spec = PodDisruptionBudgetSpec {
            selector: Some(selector(self.labels())),
            max_unavailable: Some(IntOrString::Int(1)),
            // A controller that is failing anyway must not hold up a drain.
            unhealthy_pod_eviction_policy: text("AlwaysAllow"),
            min_available: None,
        };
        let budget = PodDisruptionBudget { metadata: self.metadata(&self.name), spec: Some(spec), status: None };
        (self.replicas() > 1 || self.side == Side::Management).then(|| object(&budget))
    }

    fn service(&self) -> Option<Object> {
        let ports = Some(declared_ports(self.pod).into_iter().map(service_port).collect());
        let spec = ServiceSpec { selector: Some(self.labels()), ports, ..Default::default() };
        Some(object(&Service { metadata: self.metadata(self.pod.service.as_ref()?), spec: Some(spec), status: None }))
    }
}

pub(super) fn service_port(port: ContainerPort) -> ServicePort {
    ServicePort { name: port.name, port: port.container_port, protocol: port.protocol, ..Default::default() }
}
