//! The text of a `when`: tests joined by `and`, such as `rotation and not hosted and version < v1.6`.

use std::str::FromStr;

use super::Values;
use crate::Version;

#[derive(Debug)]
pub(super) struct Condition(Vec<Test>);

#[derive(Debug)]
struct Test {
    name: String,
    check: Check,
    negated: bool,
}

#[derive(Debug)]
enum Check {
    IsSet,
    Equals(String),
    AtLeast(Version),
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let tests =
            text.split(" and ").map(|test| Test::parse(test).ok_or_else(|| format!("`{test}` is no condition")));
        tests.collect::<Result<_, _>>().map(Self)
    }
}

impl Condition {
    pub const FORMS: &str = "write `NAME`, `not NAME`, `NAME = VALUE`, `NAME != VALUE`, `NAME >= VERSION` or \
                             `NAME < VERSION`, and join them with `and`";

    pub fn holds(&self, values: &Values) -> bool {
        self.0.iter().all(|test| test.passes(values) != test.negated)
    }

    /// Each name that it reads, with the value that it compares it to, if any.
    pub fn uses(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().map(|test| match &test.check {
            Check::Equals(value) => (test.name.as_str(), Some(value.as_str())),
            _ => (test.name.as_str(), None),
        })
    }
}

impl Test {
    fn parse(text: &str) -> Option<Self> {
        let (name, check, negated) = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => (name, Check::IsSet, false),
            ["not", name] => (name, Check::IsSet, true),
            [name, operator @ ("=" | "!="), value] => (name, Check::Equals(value.into()), operator == "!="),
            [name, operator @ (">=" | "<"), version] => (name, Check::AtLeast(version.parse().ok()?), operator == "<"),
            _ => return None,
        };
        Some(Self { name: name.into(), check, negated })
    }

    fn passes(&self, values: &Values) -> bool {
        let Some(value) = values.text(&self.name) else { return false };
        match &self.check {
            Check::IsSet => values.get(&self.name).as_bool() != Some(false),
            Check::Equals(wanted) => value == *wanted,
            Check::AtLeast(wanted) => value.parse().is_ok_and(|version: Version| version >= *wanted),
        }
    }
}
