//! Templates that are rendered once for each cluster, and the tools that deliver them.

mod apply_once;
mod crossplane;
mod fleet_collision;
mod iam_trust;
mod lost_dollar;
mod resource_set;
mod role_annotation;
mod shared_selector;
mod unmatched_selector;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    lost_dollar::RULE,
    fleet_collision::RULE,
    shared_selector::RULE,
    unmatched_selector::RULE,
    resource_set::RULE,
    apply_once::RULE,
    iam_trust::RULE,
    role_annotation::RULE,
];
