//! The wiring between a driver, its sidecars, the kubelet and the classes that name it.

mod binding_mode;
mod class_parameters;
mod class_secret;
mod default_class;
mod driver_name;
mod driver_object;
mod host_devices;
mod kubelet_dir;
mod missing_sidecar;
mod mount_propagation;
mod node_plugin;
mod registration_dir;
mod registration_path;
mod snapshot_controller;
mod socket_folder;
mod socket_mismatch;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    socket_mismatch::RULE,
    socket_folder::RULE,
    registration_path::RULE,
    registration_dir::RULE,
    kubelet_dir::RULE,
    mount_propagation::RULE,
    host_devices::RULE,
    missing_sidecar::RULE,
    driver_name::RULE,
    driver_object::RULE,
    class_parameters::RULE,
    class_secret::RULE,
    binding_mode::RULE,
    default_class::RULE,
    snapshot_controller::RULE,
];
