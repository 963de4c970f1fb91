//! Checks a StorageClass's parameters against what its driver accepts.

use std::collections::BTreeMap;

use dunnage_manifest::variables::has_expression;
use dunnage_manifest::{DecodeError, Span, suggestion};

use super::setting::{Kind, Setting, error};
use super::{Driver, Values};

/// The provisioner sidecar keeps these for itself, and refuses any that it does not know.
const RESERVED_PREFIX: &str = "csi.storage.k8s.io/";

const SECRET_USERS: [&str; 7] = [
    "provisioner",
    "controller-publish",
    "controller-expand",
    "controller-modify",
    "node-stage",
    "node-publish",
    "node-expand",
];

impl Driver {
    /// Each fault, with the parameter that it lies in unless that is missing. With `values`, parameters that
    /// name a part of a setting are checked too.
    pub fn check_parameters<'a>(
        &self,
        given: &'a BTreeMap<String, String>,
        values: Option<&Values>,
    ) -> Vec<(Option<&'a str>, DecodeError)> {
        let faults = given.iter().filter_map(|(name, value)| Some((Some(name.as_str()), self.fault(name, value)?)));
        let value_of = |name: &str| given.iter().find(|(key, _)| self.is_named(name, key)).map(|(_, value)| value);
        let unmet = self.parameters.iter().flatten().filter_map(|(name, parameter)| {
            let is_given = [name].into_iter().chain(&parameter.alternatives).any(|name| value_of(name).is_some());
            if parameter.required && !is_given {
                let message = format!("a class of `{}` needs the parameter `{name}`", self.name);
                return Some(error(message, Some(parameter.about.clone()), Span::NONE));
            }
            dangling(name, parameter, value_of(name), values?)
        });
        faults.chain(unmet.map(|error| (None, error))).collect()
    }

    /// The smallest volume that a class with these parameters makes, as a quantity.
    pub fn smallest_volume(&self, parameters: &BTreeMap<String, String>) -> Option<&str> {
        let special = self.volumes.smallest_with.iter().find_map(|(name, sizes)| {
            let (_, given) = parameters.iter().find(|(key, _)| self.is_named(name, key))?;
            sizes.iter().find(|(value, _)| value.eq_ignore_ascii_case(given)).map(|(_, size)| size)
        });
        special.or(self.volumes.smallest.as_ref()).map(String::as_str)
    }

    /// Whether the driver reads `given` as the parameter `name`.
    pub fn is_named(&self, name: &str, given: &str) -> bool {
        let (name, given) = match name.strip_suffix('*') {
            Some(prefix) => (prefix, given.get(..prefix.len()).unwrap_or(given)),
            None => (name, given),
        };
        name == given || self.ignores_case && !name.starts_with(RESERVED_PREFIX) && name.eq_ignore_ascii_case(given)
    }

    fn fault(&self, name: &str, value: &str) -> Option<DecodeError> {
        let known = self.parameters.as_ref()?;
        if let Some((_, parameter)) = known.iter().find(|(known, _)| self.is_named(known, name)) {
            let value = if parameter.kind == Kind::Bool && self.ignores_case { &value.to_lowercase() } else { value };
            return parameter
                .check(parameter.kind, name, value, self.ignores_case)
                .err()
                .filter(|_| !has_expression(value));
        }
        let reserved = if name.starts_with(RESERVED_PREFIX) { reserved_names() } else { Vec::new() };
        let help = suggestion(name, known.keys().chain(&reserved).map(String::as_str));
        let message = format!("`{}` has no class parameter `{name}`", self.name);
        (!reserved.iter().any(|reserved| reserved == name)).then(|| error(message, Some(help), Span::NONE))
    }
}

fn reserved_names() -> Vec<String> {
    let secrets =
        SECRET_USERS.iter().flat_map(|user| ["name", "namespace"].map(|part| format!("{user}-secret-{part}")));
    secrets.chain(["fstype".into()]).map(|name| format!("{RESERVED_PREFIX}{name}")).collect()
}

fn dangling(name: &str, parameter: &Setting, given: Option<&String>, values: &Values) -> Option<DecodeError> {
    let setting = parameter.key_of.as_deref()?;
    let key = given.map(String::as_str).or(parameter.default.as_ref()?.as_str())?;
    let keys = values.get(setting).entries().iter().map(|entry| entry.key.as_str());
    (values.get(setting).get(key).is_none() && !has_expression(key)).then(|| {
        let message = format!("the class's `{name}` is `{key}`, which the setting `{setting}` does not have");
        error(message, Some(suggestion(key, keys)), Span::NONE)
    })
}
