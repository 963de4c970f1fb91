//! The objects that run the operator.

pub(crate) mod crds;
pub(crate) mod schema;

use dunnage_manifest::{Loaded, Object, Problem};
use dunnage_stack::{API_VERSION, Given, Inputs, Stack};
use serde_json::{Value, json};

pub const DEFAULT_NAMESPACE: &str = "dunnage-system";
pub const PORT: u16 = 8080;

const NOBODY: u32 = 65532;

pub struct Installation {
    pub namespace: String,
    pub image: String,
    pub image_pull_secrets: Vec<String>,
    pub replicas: u32,
    /// A further operator, for the Stacks with this shard label. The first one brings the CRDs.
    pub shard: Option<String>,
}

/// The name of an operator's Deployment, its lease and the stack that installs it.
pub(crate) fn name(shard: Option<&str>) -> String {
    shard.map_or("dunnage-operator".into(), |shard| format!("dunnage-operator-{shard}"))
}

impl Installation {
    pub fn objects(&self) -> Vec<Object> {
        let shared = self.shard.is_none().then(|| {
            let metadata = json!({ "name": self.namespace });
            let namespace = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": metadata });
            [namespace, crds::stack(), crds::stack_member()]
        });
        let own = [self.account(), self.binding(), self.service(), self.deployment()];
        shared.into_iter().flatten().chain(own).map(Object::from_json).collect()
    }

    /// The same objects as a stack, so that they are applied, upgraded and removed like any other.
    pub fn stack(&self) -> Result<Given, Problem> {
        let stack = Stack::new(Object::from_json(json!({
            "apiVersion": API_VERSION,
            "kind": "Stack",
            "metadata": { "name": self.name() },
            "spec": { "addons": [{ "name": "operator", "manifests": "operator" }] },
        })))?;
        let loaded = Loaded { objects: self.objects(), problems: Vec::new() };
        let inputs = Inputs { loaded: [("operator".into(), loaded)].into(), ..Inputs::default() };
        Ok(Given { stack, inputs, name_is_guessed: false })
    }

    fn name(&self) -> String {
        name(self.shard.as_deref())
    }

    fn labels(&self) -> Value {
        json!({
            "app.kubernetes.io/name": "dunnage-operator",
            "app.kubernetes.io/instance": self.name(),
        })
    }

    fn metadata(&self) -> Value {
        json!({ "name": self.name(), "namespace": self.namespace, "labels": self.labels() })
    }

    fn account(&self) -> Value {
        json!({ "apiVersion": "v1", "kind": "ServiceAccount", "metadata": self.metadata() })
    }

    /// A stack may hold any object, RBAC included, so no narrower role would mean anything.
    fn binding(&self) -> Value {
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": { "name": self.name(), "labels": self.labels() },
            "roleRef": {
                "apiGroup": "rbac.authorization.k8s.io",
                "kind": "ClusterRole",
                "name": "cluster-admin",
            },
            "subjects": [
                { "kind": "ServiceAccount", "name": self.name(), "namespace": self.namespace },
            ],
        })
    }

    fn service(&self) -> Value {
        json!({
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": self.metadata(),
            "spec": {
                "selector": self.labels(),
                "ports": [{ "name": "metrics", "port": PORT, "targetPort": "metrics" }],
            },
        })
    }

    fn deployment(&self) -> Value {
        let mut pod = json!({
            "serviceAccountName": self.name(),
            "nodeSelector": { "kubernetes.io/os": "linux" },
            "topologySpreadConstraints": [{
                "maxSkew": 1,
                "topologyKey": "kubernetes.io/hostname",
                "whenUnsatisfiable": "ScheduleAnyway",
                "labelSelector": { "matchLabels": self.labels() },
            }],
            "securityContext": {
                "runAsNonRoot": true,
                "runAsUser": NOBODY,
                "runAsGroup": NOBODY,
                "seccompProfile": { "type": "RuntimeDefault" },
            },
            "containers": [self.container()],
        });
        if !self.image_pull_secrets.is_empty() {
            let secrets = self.image_pull_secrets.iter().map(|name| json!({ "name": name }));
            pod["imagePullSecrets"] = secrets.collect();
        }
        json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": self.metadata(),
            "spec": {
                "replicas": self.replicas,
                "selector": { "matchLabels": self.labels() },
                "template": { "metadata": { "labels": self.labels() }, "spec": pod },
            },
        })
    }

    fn container(&self) -> Value {
        let mut arguments = vec!["operator".to_owned()];
        arguments.extend(self.shard.iter().map(|shard| format!("--shard={shard}")));
        let probe = |path: &str, period: u32| {
            let request = json!({ "path": path, "port": "metrics" });
            json!({ "httpGet": request, "periodSeconds": period, "timeoutSeconds": 5 })
        };
        json!({
            "name": "operator",
            "image": self.image,
            "args": arguments,
            "env": [
                { "name": "DUNNAGE_IMAGE", "value": self.image },
                { "name": "POD_NAME", "valueFrom": { "fieldRef": { "fieldPath": "metadata.name" } } },
            ],
            "ports": [{ "name": "metrics", "containerPort": PORT }],
            "livenessProbe": probe("/healthz", 20),
            "readinessProbe": probe("/readyz", 2),
            "resources": { "requests": { "cpu": "50m", "memory": "64Mi" } },
            "securityContext": {
                "allowPrivilegeEscalation": false,
                "readOnlyRootFilesystem": true,
                "capabilities": { "drop": ["ALL"] },
            },
        })
    }
}
