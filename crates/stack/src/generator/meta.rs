//! Small pieces that every generated object is made of.

use std::collections::BTreeMap;

use dunnage_manifest::Object;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::Serialize;

pub(super) type Labels = BTreeMap<String, String>;

pub(super) const NAME_LABEL: &str = "app.kubernetes.io/name";
pub(super) const COMPONENT_LABEL: &str = "app.kubernetes.io/component";

pub(super) fn labels<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Labels {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

pub(super) fn metadata(name: &str, namespace: Option<&str>, labels: Labels) -> ObjectMeta {
    ObjectMeta {
        name: Some(name.to_owned()),
        namespace: namespace.map(str::to_owned),
        labels: some(labels),
        ..Default::default()
    }
}

pub(super) fn selector(labels: Labels) -> LabelSelector {
    LabelSelector { match_labels: Some(labels), ..Default::default() }
}

/// The value, unless it is empty or false, so that what is left at its default stays out of the output.
pub(super) fn some<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

pub(super) fn text(text: &str) -> Option<String> {
    Some(text.to_owned())
}

pub(super) fn object(value: &impl Serialize) -> Object {
    Object::encode(value).expect("Kubernetes types have only text keys")
}
