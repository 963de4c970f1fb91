//! The metrics Service and ServiceMonitor of a workload.
//!
//! On the host's network, metrics stay on loopback. Only when something is to scrape them does a proxy serve
//! them to the outside, and then over TLS.

use dunnage_catalog::driver::MountSource;
use dunnage_manifest::Object;
use k8s_openapi::api::core::v1::{Container, Service, ServiceSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use super::meta::{Labels, labels, object, selector, text};
use super::pod::Assembly;
use super::ports::Listener;
use super::volumes;
use super::workload::{Workload, service_port};

const GROUP: &str = "monitoring.coreos.com";
const TLS_FOLDER: &str = "/etc/tls";

/// The label that OpenShift's monitoring tells clusters apart by.
const CLUSTER_LABEL: &str = "_id";

/// Tells the metrics Service from any other that selects the same pods.
const METRICS_LABEL: (&str, &str) = ("dunnage.dev/metrics", "true");

/// Where a proxy's certificate comes from.
enum Certificate {
    Users(String),
    /// OpenShift issues one for the Service, into this Secret.
    Issued(String),
    SelfSigned,
}

impl Workload<'_> {
    /// The facts are the guest's, and say nothing of the CRDs on the management side.
    fn is_monitored(&self) -> bool {
        let has_crd = self.hosted().is_none() && self.context.facts.kinds.contains(GROUP, "ServiceMonitor");
        self.context.values.get("serviceMonitor").as_bool().unwrap_or(has_crd)
    }

    fn metrics_name(&self) -> String {
        format!("{}-metrics", self.name)
    }

    fn certificate(&self) -> Certificate {
        match self.context.values.text("metricsCertificate") {
            Some(secret) => Certificate::Users(secret),
            None if self.context.openshift => Certificate::Issued(format!("{}-tls", self.metrics_name())),
            None => Certificate::SelfSigned,
        }
    }

    pub fn monitoring(&self, listeners: &[Listener]) -> Vec<Object> {
        let reachable: Vec<&Listener> = listeners.iter().filter(|listener| !listener.loopback).collect();
        if reachable.is_empty() {
            return Vec::new();
        }
        let monitor = self.is_monitored().then(|| self.service_monitor(&reachable));
        [self.metrics_service(&reachable)].into_iter().chain(monitor).collect()
    }

    fn metrics_labels(&self) -> Labels {
        self.labels().into_iter().chain(labels([METRICS_LABEL])).collect()
    }

    fn metrics_service(&self, listeners: &[&Listener]) -> Object {
        let spec = ServiceSpec {
            selector: Some(self.labels()),
            // Each pod is scraped by its own address.
            cluster_ip: text("None"),
            ip_family_policy: text("PreferDualStack"),
            ports: Some(listeners.iter().map(|listener| service_port(listener.container_port())).collect()),
            ..Default::default()
        };
        let metadata = ObjectMeta { labels: Some(self.metrics_labels()), ..self.metadata(&self.metrics_name()) };
        let mut service = object(&Service { metadata, spec: Some(spec), status: None });
        if let (Certificate::Issued(secret), true) = (self.certificate(), self.pod.host_network) {
            service.set_annotation("service.beta.openshift.io/serving-cert-secret-name", &secret);
        }
        service
    }

    fn service_monitor(&self, listeners: &[&Listener]) -> Object {
        Object::from_json(json!({
            "apiVersion": format!("{GROUP}/v1"),
            "kind": "ServiceMonitor",
            "metadata": self.metadata(&self.metrics_name()),
            "spec": {
                "selector": selector(self.metrics_labels()),
                "endpoints": listeners.iter().map(|listener| self.endpoint(listener)).collect::<Vec<_>>(),
            },
        }))
    }

    fn endpoint(&self, listener: &Listener) -> Value {
        let mut endpoint = json!({"port": listener.name, "path": "/metrics"});
        let given = self.context.stack.spec.hosted.as_ref().and_then(|hosted| hosted.cluster_id.as_ref());
        if let Some(id) = given.or(self.context.facts.cluster_id.as_ref()) {
            endpoint["relabelings"] = json!([{"action": "replace", "targetLabel": CLUSTER_LABEL, "replacement": id}]);
        }
        if self.pod.host_network {
            endpoint["scheme"] = "https".into();
            endpoint["tlsConfig"] = self.tls_config();
        }
        endpoint
    }

    fn tls_config(&self) -> Value {
        let authority = match self.certificate() {
            Certificate::Users(secret) => json!({"secret": {"name": secret, "key": "ca.crt"}}),
            Certificate::Issued(_) => {
                json!({"configMap": {"name": "openshift-service-ca.crt", "key": "service-ca.crt"}})
            }
            Certificate::SelfSigned => return json!({"insecureSkipVerify": true}),
        };
        json!({"ca": authority, "serverName": format!("{}.{}.svc", self.metrics_name(), self.context.namespace)})
    }
}

impl Assembly<'_> {
    pub fn add_metrics_proxies(&mut self) {
        if self.workload.pod.host_network && self.workload.is_monitored() {
            let inner = std::mem::take(&mut self.metrics);
            self.metrics = inner.iter().map(|listener| self.add_proxy(listener)).collect();
        }
    }

    fn add_proxy(&mut self, inner: &Listener) -> Listener {
        let outer = Listener { loopback: false, ..self.ports.take(&format!("{}-tls", inner.name)) };
        // Asking for a token would have Prometheus send its own to a certificate that it may not check.
        let mut args = vec![
            format!("--secure-listen-address={}", outer.address()),
            format!("--upstream=http://{}/", inner.address()),
            "--ignore-paths=/metrics".to_owned(),
        ];
        let mut mounts = Vec::new();
        if let Certificate::Users(secret) | Certificate::Issued(secret) = self.workload.certificate() {
            args.push(format!("--tls-cert-file={TLS_FOLDER}/tls.crt"));
            args.push(format!("--tls-private-key-file={TLS_FOLDER}/tls.key"));
            mounts.push(volumes::read_only(MountSource::Secret(secret), TLS_FOLDER));
        }
        let container = self.container(&outer.name, self.workload.context.proxy_image(), args, &mounts);
        self.containers.push(Container { ports: Some(vec![outer.container_port()]), ..container });
        outer
    }
}
