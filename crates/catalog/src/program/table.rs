//! The shape of `data/programs/*.yaml`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Capability;
use crate::{Version, VersionRange, data};

type Flags = BTreeMap<String, Flag>;

static FLAG_SETS: LazyLock<BTreeMap<String, Flags>> =
    LazyLock::new(|| data::load("flag-sets.yaml").unwrap_or_default());

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Table {
    pub syntax: Syntax,
    pub kubernetes: Vec<KubernetesNeed>,
    flag_sets: BTreeMap<String, VersionRange>,
    pub flags: Flags,
    pub gates: BTreeMap<String, Gate>,
    pub environment: Vec<Named>,
    pub crds: Vec<Named>,
    pub config_map: Option<ConfigMap>,
    pub permissions: Vec<Permission>,
}

impl Table {
    pub fn load(program: &str) -> Self {
        let mut table: Table = data::load(&format!("programs/{program}.yaml")).unwrap_or_default();
        for (set, VersionRange { since, until }) in std::mem::take(&mut table.flag_sets) {
            let flags = FLAG_SETS[&set].iter();
            table.flags.extend(flags.map(|(name, flag)| (name.clone(), Flag { since, until, ..flag.clone() })));
        }
        table
    }
}

/// The library that parses a program's command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Syntax {
    /// Go's `flag`: one dash or two; the first word that is no flag ends the flags.
    Go,
    /// `pflag`: two dashes, except for `-v`.
    Pflag,
    /// The table lists only some of the flags, and any other word is the program's business.
    #[default]
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FlagKind {
    Bool,
    Int,
    Float,
    Duration,
    String,
    /// `host:port`, which the program listens on.
    Address,
    /// A port that the program listens on, at every address; 0 turns it off.
    Port,
    /// `Name=true,Other=false`.
    Gates,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flag {
    pub kind: FlagKind,
    default: Option<String>,
    formerly: Option<FormerDefault>,
    #[serde(default)]
    pub required: bool,
    pub since: Option<Version>,
    pub deprecated: Option<Version>,
    /// The first version that refuses the flag.
    pub until: Option<Version>,
    /// The flag to use in place of a deprecated or removed one.
    pub instead: Option<String>,
    /// A flag that cannot be given with this one, and that turns this one's default off.
    pub excludes: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct FormerDefault {
    until: Version,
    default: String,
}

impl Flag {
    pub fn versions(&self) -> VersionRange {
        VersionRange { since: self.since, until: self.until }
    }

    pub fn default_at(&self, version: Version) -> &str {
        match (&self.formerly, &self.default) {
            (Some(former), _) if version < former.until => &former.default,
            (_, Some(default)) => default,
            _ if self.kind == FlagKind::Bool => "false",
            _ => "",
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Gate {
    pub since: Option<Version>,
    /// The first version in which the gate is on by default.
    pub enabled: Option<Version>,
    /// The first version that refuses to turn it off.
    pub locked: Option<Version>,
    /// The first version that refuses the gate's name. The feature stays as it last was.
    pub until: Option<Version>,
    /// The flag that turned the feature on before it had a gate.
    pub former_flag: Option<String>,
}

impl Gate {
    pub fn versions(&self) -> VersionRange {
        VersionRange { since: self.since, until: self.until }
    }
}

/// When an entry of the table applies: all of these hold.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct When {
    pub since: Option<Version>,
    pub until: Option<Version>,
    /// Each of these flags has this value, given or by default.
    pub flags: BTreeMap<String, String>,
    /// None of these flags has this value.
    pub unless: BTreeMap<String, String>,
    pub gate: Option<String>,
    /// The gate is turned on by an argument, which bypasses the program's own look at the cluster.
    pub explicit_gate: Option<String>,
    pub capability: Option<Capability>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct KubernetesNeed {
    pub needs: Version,
    #[serde(default)]
    pub when: When,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Named {
    pub name: String,
    #[serde(default)]
    pub when: When,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConfigMap {
    pub name: String,
    pub flag: String,
    pub keys: Vec<ConfigKey>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ConfigKey {
    pub name: String,
    /// The key is not needed if the ConfigMap's other values mention this word.
    pub waived_by: Option<String>,
    #[serde(default)]
    pub(super) when: When,
}

/// Verbs that a program uses on one resource. They are the ones its code calls, often fewer than
/// upstream's role grants.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Permission {
    pub resource: Resource,
    pub verbs: Vec<Verb>,
    /// The only objects that it asks for; empty for any.
    #[serde(default)]
    pub names: Vec<String>,
    #[serde(default)]
    pub scope: Scope,
    #[serde(default)]
    pub weight: Weight,
    /// Completes "needs it to …".
    pub to: String,
    #[serde(default)]
    pub(super) when: When,
}

/// A resource as kubectl writes it: `volumeattachments.storage.k8s.io/status`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "String")]
pub struct Resource {
    /// Empty for the core group.
    pub group: String,
    /// As an RBAC rule writes it: `volumeattachments/status`.
    pub name: String,
}

impl From<String> for Resource {
    fn from(text: String) -> Self {
        let (whole, subresource) = text.split_at(text.find('/').unwrap_or(text.len()));
        let (plural, group) = whole.split_once('.').unwrap_or((whole, ""));
        Self { group: group.to_owned(), name: format!("{plural}{subresource}") }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (plural, subresource) = self.name.split_at(self.name.find('/').unwrap_or(self.name.len()));
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(f, "{plural}{dot}{}{subresource}", self.group)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
    Use,
}

impl Verb {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::List => "list",
            Self::Watch => "watch",
            Self::Create => "create",
            Self::Update => "update",
            Self::Patch => "patch",
            Self::Delete => "delete",
            Self::Use => "use",
        }
    }
}

/// Where a permission must be granted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    #[default]
    Cluster,
    /// The pod's own namespace.
    Pod,
    /// The namespace of [`Invocation::lease_namespace`](super::Invocation::lease_namespace), or else the pod's.
    Lease,
}

/// What it costs to go without a permission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weight {
    /// The program cannot do its job.
    #[default]
    Required,
    /// It does its main job, but loses a feature or its events.
    Helpful,
    /// Upstream's own manifests may leave it out. The generator grants it; the checker is silent.
    Optional,
}
