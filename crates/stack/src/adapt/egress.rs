//! `proxy` and `trustedCA`, for just the containers that call out of the cluster.
//!
//! A workload lists those containers in an annotation: ours, or OpenShift's two.

use std::collections::BTreeSet;

use dunnage_manifest::{Node, Object};
use itertools::Itertools;
use serde_json::json;

use crate::spec::{Proxy, StackSpec, TrustedCa};
use crate::{Placed, RenderedAddon};

/// Names a workload's containers that call out, separated by commas.
pub(crate) const CALLS_OUT: &str = "dunnage.dev/calls-out";
const OPENSHIFT_PROXY: &str = "config.openshift.io/inject-proxy";
const OPENSHIFT_TRUST: &str = "config.openshift.io/inject-proxy-cabundle";

/// The API server, the node, and the addresses that hand out cloud credentials.
const ALWAYS_DIRECT: &str =
    "$(KUBERNETES_SERVICE_HOST),.svc,.cluster.local,localhost,127.0.0.1,169.254.169.254,169.254.170.23";

const VOLUME: &str = "trusted-ca";
const BUNDLE_FILE: &str = "tls-ca-bundle.pem";
const BUNDLE_KEY: &str = "ca-bundle.crt";
/// OpenShift's way replaces the image's authorities. Ours adds to them, through `SSL_CERT_FILE`.
const OPENSHIFT_FOLDER: &str = "/etc/pki/ca-trust/extracted/pem";
const OWN_FOLDER: &str = "/etc/dunnage/trust";

pub(super) fn inject(spec: &StackSpec, addon: &mut RenderedAddon) {
    if let Some(proxy) = &spec.proxy {
        for placed in &mut addon.objects {
            for annotation in [CALLS_OUT, OPENSHIFT_PROXY] {
                listed_containers(&mut placed.object, annotation).for_each(|container| set_proxy(container, proxy));
            }
        }
    }
    if let Some(trust) = &spec.trusted_ca {
        add_trust(addon, trust);
    }
}

fn listed_containers<'a>(workload: &'a mut Object, annotation: &str) -> impl Iterator<Item = &'a mut Node> + use<'a> {
    let list = workload.annotation(annotation).unwrap_or_default().to_owned();
    workload
        .containers_mut()
        .filter(move |container| list.split(',').any(|name| container["name"].as_str() == Some(name.trim())))
}

fn set_proxy(container: &mut Node, proxy: &Proxy) {
    for (name, url) in [("HTTP_PROXY", &proxy.http_proxy), ("HTTPS_PROXY", &proxy.https_proxy)] {
        match (url, &proxy.secret) {
            (Some(url), _) => set_named(container, "env", json!({ "name": name, "value": url })),
            (None, Some(secret)) => {
                let reference = json!({ "name": secret, "key": name, "optional": name == "HTTP_PROXY" });
                set_named(container, "env", json!({ "name": name, "valueFrom": { "secretKeyRef": reference } }));
            }
            (None, None) => {}
        }
    }
    let direct = proxy.no_proxy.iter().flat_map(|hosts| hosts.split(',')).chain(ALWAYS_DIRECT.split(','));
    let direct = direct.map(str::trim).filter(|host| !host.is_empty()).unique().join(",");
    set_named(container, "env", json!({ "name": "NO_PROXY", "value": direct }));
}

fn add_trust(addon: &mut RenderedAddon, trust: &TrustedCa) {
    let config_map = trust.config_map.clone().unwrap_or_else(|| format!("{}-trusted-ca", addon.name));
    let key = trust.key.as_deref().unwrap_or(BUNDLE_KEY);
    let mut places = BTreeSet::new();
    let mut bundles = Vec::new();
    for placed in &mut addon.objects {
        if !mount_bundle(&mut placed.object, &config_map, key) {
            continue;
        }
        let namespace = placed.object.namespace().map(str::to_owned);
        if let Some(pem) = trust.pem.as_ref().filter(|_| places.insert((placed.side, namespace.clone()))) {
            let mut object = Object::from_json(json!({
                "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": config_map }, "data": { key: pem },
            }));
            namespace.inspect(|namespace| object.set_namespace(namespace));
            object.origin.clone_from(&placed.object.origin);
            bundles.push(Placed { object, side: placed.side, create_only: false, run_level: placed.run_level.clone() });
        }
    }
    let first_workload = addon.objects.iter().position(|placed| placed.object.pod_template().is_some()).unwrap_or(0);
    addon.objects.splice(first_workload..first_workload, bundles);
}

/// Whether any container of the workload wanted it.
fn mount_bundle(workload: &mut Object, config_map: &str, key: &str) -> bool {
    let mut is_wanted = false;
    for (annotation, folder) in [(CALLS_OUT, OWN_FOLDER), (OPENSHIFT_TRUST, OPENSHIFT_FOLDER)] {
        for container in listed_containers(workload, annotation) {
            set_named(container, "volumeMounts", json!({ "name": VOLUME, "mountPath": folder, "readOnly": true }));
            set_named(container, "env", json!({ "name": "SSL_CERT_FILE", "value": format!("{folder}/{BUNDLE_FILE}") }));
            is_wanted = true;
        }
    }
    if let Some(pod) = workload.pod_template_mut().filter(|_| is_wanted) {
        let source = json!({ "name": config_map, "items": [{ "key": key, "path": BUNDLE_FILE }] });
        set_named(pod.make(&["spec"]), "volumes", json!({ "name": VOLUME, "configMap": source }));
    }
    is_wanted
}

/// Adds an item to a list, in place of any of the same name.
fn set_named(parent: &mut Node, list: &str, item: serde_json::Value) {
    let list = parent.make(&[list]);
    list.retain_items(|other| other["name"].as_str() != item["name"].as_str());
    list.push(item);
}
