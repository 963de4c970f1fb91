//! What the API server, the scheduler or the kubelet would refuse or get wrong in a pod.

mod duplicate_name;
mod host_port_clash;
mod host_port_replicas;
mod invalid_container;
mod invalid_pod;
mod joined_argument;
mod literal_quotes;
mod pod_security;
mod port_clash;
mod ports;
mod probe_port;
mod selector_mismatch;
mod service_target;
mod undefined_variable;
mod unknown_volume;
mod unprivileged_propagation;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    selector_mismatch::RULE,
    invalid_pod::RULE,
    invalid_container::RULE,
    duplicate_name::RULE,
    unknown_volume::RULE,
    unprivileged_propagation::RULE,
    pod_security::RULE,
    undefined_variable::RULE,
    literal_quotes::RULE,
    joined_argument::RULE,
    probe_port::RULE,
    port_clash::RULE,
    host_port_clash::RULE,
    host_port_replicas::RULE,
    service_target::RULE,
];
