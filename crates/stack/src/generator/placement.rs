//! Which nodes a workload's pods run on.

use std::collections::BTreeMap;

use dunnage_catalog::driver::Component;
use k8s_openapi::api::core::v1::{
    Affinity, NodeAffinity, NodeSelector, NodeSelectorRequirement, NodeSelectorTerm, PodSpec, Toleration,
    TopologySpreadConstraint,
};

use super::meta::{Labels, labels, selector, some, text};
use super::security::Level;
use super::workload::Workload;

/// Nodes that are no machines, and so have no host to share.
const VIRTUAL_NODES: [(&str, &str); 2] = [("eks.amazonaws.com/compute-type", "fargate"), ("type", "virtual-kubelet")];

/// A controller must run before anything else can, even where every node is set aside.
const CONTROLLER_TAINTS: [&str; 2] = ["CriticalAddonsOnly", "node-role.kubernetes.io/control-plane"];

const SPREAD_OVER: [&str; 2] = ["topology.kubernetes.io/zone", "kubernetes.io/hostname"];

impl Workload<'_> {
    /// A pod's spec with only its scheduling filled in.
    pub fn placement(&self) -> PodSpec {
        let tolerate = |key: Option<&str>| Toleration {
            key: key.map(str::to_owned),
            operator: text("Exists"),
            ..Default::default()
        };
        let (priority, tolerations) = match self.component {
            Component::Node => ("system-node-critical", vec![tolerate(None)]),
            Component::Controller => ("system-cluster-critical", CONTROLLER_TAINTS.map(Some).map(tolerate).into()),
        };
        let spec = PodSpec {
            priority_class_name: text(priority),
            tolerations: Some(tolerations),
            node_selector: Some(self.node_selector()),
            affinity: self.required_nodes(),
            topology_spread_constraints: (self.replicas() > 1).then(|| SPREAD_OVER.map(|key| self.spread(key)).into()),
            ..Default::default()
        };
        self.with_hosted_placement(spec)
    }

    fn node_selector(&self) -> Labels {
        let setting = match self.component {
            Component::Controller => "controllerNodeSelector",
            Component::Node => "nodeSelector",
        };
        let chosen = self.context.values.get(setting).entries().iter();
        labels(chosen.map(|entry| (entry.key.as_str(), entry.value.text())).chain([("kubernetes.io/os", "linux")]))
    }

    fn required_nodes(&self) -> Option<Affinity> {
        let mut avoided: BTreeMap<String, Vec<String>> = self.pod.avoid_nodes.clone();
        for (label, value) in VIRTUAL_NODES.into_iter().filter(|_| self.level() == Level::Privileged) {
            avoided.entry(label.into()).or_default().insert(0, value.into());
        }
        let off = avoided.into_iter().map(|(label, values)| requirement(&label, "NotIn", values));
        let on = self.pod.on_node.iter().map(|node| requirement("metadata.name", "In", vec![node.clone()]));
        let term = some(NodeSelectorTerm { match_expressions: some(off.collect()), match_fields: some(on.collect()) })?;
        let required = Some(NodeSelector { node_selector_terms: vec![term] });
        let nodes =
            NodeAffinity { required_during_scheduling_ignored_during_execution: required, ..Default::default() };
        Some(Affinity { node_affinity: Some(nodes), ..Default::default() })
    }

    fn spread(&self, key: &str) -> TopologySpreadConstraint {
        TopologySpreadConstraint {
            topology_key: key.into(),
            max_skew: 1,
            when_unsatisfiable: "ScheduleAnyway".into(),
            label_selector: Some(selector(self.labels())),
            ..Default::default()
        }
    }
}

pub(super) fn requirement(key: &str, operator: &str, values: Vec<String>) -> NodeSelectorRequirement {
    NodeSelectorRequirement { key: key.into(), operator: operator.into(), values: Some(values) }
}
