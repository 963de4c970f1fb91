//! How grave a reference to nothing is. What a cluster may hold is no error until the cluster says no.

use dunnage_manifest::{Existence, Node, Object, ObjectId};

use crate::Severity;
use crate::model::{Kind, Set};
use crate::rules::did_you_mean;
use crate::sink::Sink;

pub struct Reference<'a, 'b> {
    pub from: &'a Object,
    pub at: &'b Node,
    pub kind: Kind<'static>,
    pub namespace: Option<&'b str>,
    pub name: &'b str,
}

impl<'a> Reference<'a, '_> {
    /// The object, if it is there. Otherwise this reports it: as `unknown` if the cluster was not asked,
    /// as `absent` if the cluster lacks it, and as a warning at least if the set has one much like it.
    pub fn follow(
        &self,
        set: &Set<'a>,
        out: &mut Sink<'_>,
        unknown: Option<Severity>,
        absent: Severity,
    ) -> Option<&'a Object> {
        let (severity, verdict) = match set.resolve(self.kind, self.namespace, self.name) {
            Existence::Present(object) => return Some(object),
            Existence::Unknown if set.may_hide(self.kind, self.name) || set.context.installed => {
                return None;
            }
            Existence::Unknown => (unknown, "is not in this set"),
            Existence::Absent if set.may_make(self.name) => (Some(absent.max(Severity::Warning)), "does not exist yet"),
            Existence::Absent => (Some(absent), "does not exist"),
        };
        let near = self.near_miss(set);
        let severity = severity.into_iter().chain(near.as_ref().map(|_| Severity::Warning)).min()?;
        let id = ObjectId::new(self.kind.group, self.kind.name, self.namespace, self.name);
        let help = near.unwrap_or_else(|| "add it, or create it in the cluster first".to_owned());
        out.add(severity, self.from, self.at, &format!("{id} {verdict}"), &help);
        None
    }

    fn near_miss(&self, set: &Set<'a>) -> Option<String> {
        let elsewhere = set.find(self.kind, None, self.name).and_then(|object| set.namespace(object));
        let moved =
            elsewhere.map(|namespace| format!("the set has one in `{namespace}`; put the two in one namespace"));
        moved.or_else(|| did_you_mean(self.name, set.names(self.kind)))
    }
}
