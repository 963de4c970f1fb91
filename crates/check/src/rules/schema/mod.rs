//! What the API server would refuse or drop, in an object of any kind.

mod deprecated_field;
mod deprecated_label;
mod duplicate_key;
mod duplicate_object;
mod invalid_crd;
mod invalid_name;
mod invalid_value;
mod missing_field;
mod retired_api;
mod unknown_field;
mod unknown_kind;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    unknown_field::RULE,
    invalid_value::RULE,
    missing_field::RULE,
    invalid_name::RULE,
    invalid_crd::RULE,
    duplicate_key::RULE,
    duplicate_object::RULE,
    unknown_kind::RULE,
    retired_api::RULE,
    deprecated_field::RULE,
    deprecated_label::RULE,
];
