//! What objects name, and whether it is there.

mod binding_subject;
mod invalid_rbac;
mod missing;
mod missing_account;
mod missing_config;
mod missing_crd;
mod missing_key;
mod missing_namespace;
mod missing_priority_class;
mod missing_role;
mod uses;

pub(super) use missing::Reference;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    missing_account::RULE,
    missing_role::RULE,
    binding_subject::RULE,
    invalid_rbac::RULE,
    missing_config::RULE,
    missing_key::RULE,
    missing_namespace::RULE,
    missing_priority_class::RULE,
    missing_crd::RULE,
];
