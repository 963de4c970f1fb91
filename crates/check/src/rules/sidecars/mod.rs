//! What a known program needs, by its version and its arguments. The knowledge is the catalog's.

mod bad_flag;
mod deprecated_flag;
mod kubernetes_too_old;
mod leader_election;
mod missing_environment;
mod missing_permission;
mod missing_setting;
mod no_api_token;
mod unknown_version;

pub(super) use missing_permission::rule_text;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    missing_permission::RULE,
    no_api_token::RULE,
    bad_flag::RULE,
    deprecated_flag::RULE,
    missing_environment::RULE,
    missing_setting::RULE,
    leader_election::RULE,
    kubernetes_too_old::RULE,
    unknown_version::RULE,
];
