//! No input panics a rule, or gives a finding that cannot be printed.

use std::sync::LazyLock;

use dunnage_check::{Context, Report, Rule, check};
use dunnage_manifest::{ClusterFacts, Node, Object};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::examples::side;
use crate::{DRIVER, load, offline};

/// The working driver and every rule's fault, so that changes reach every rule.
static SEEDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let faults = Rule::all().map(|rule| side(rule, '-'));
    faults.chain(std::iter::repeat_n(DRIVER.to_owned(), 20)).collect()
});

const FRAGMENTS: &[&str] = &[
    "",
    " ",
    "\n",
    "\r\n",
    "-",
    "--",
    "=",
    "\"",
    "'",
    "$",
    "$(",
    "$$(",
    "${",
    "${a}",
    "{",
    "}",
    "{a}",
    "/",
    "..",
    "\\",
    ":",
    "@",
    " #",
    "é",
    "💾",
    "unix:",
    "--csi-address",
    "--v=\"",
    "/kubelet",
    "password=é",
    "&a ",
    "*a",
    "\u{1b}[2J",
];

fn odd_value() -> impl Strategy<Value = Node> {
    let text = prop::collection::vec(select(FRAGMENTS), 0..4).prop_map(|parts| Node::from(parts.concat()));
    let others = [
        json!(null),
        json!(true),
        json!(-1),
        json!(i64::MAX),
        json!(0.5),
        json!([]),
        json!({}),
        json!([null, 1]),
        json!([{}]),
    ];
    prop_oneof![text, select(others.to_vec()).prop_map(Node::from)]
}

fn replace_node(object: &mut Object, place: Index, value: &Node) {
    let mut count = 0;
    object.walk(&mut |_| count += 1);
    let mut left = place.index(count) + 1;
    object.walk_mut(&mut |node| {
        if left == 1 {
            node.replace(value.clone());
        }
        left = left.saturating_sub(1);
    });
}

fn assert_printable(report: &Report) {
    for excerpt in report.findings.iter().filter_map(|finding| finding.excerpt.as_ref()) {
        assert!(excerpt.text.get(excerpt.highlight.clone()).is_some(), "{excerpt:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_value_anywhere(seed: Index, changes in prop::collection::vec((any::<Index>(), any::<Index>(), odd_value()), 1..6), installed: bool) {
        let mut objects = load(&SEEDS[seed.index(SEEDS.len())]).objects;
        for (object, place, value) in changes.iter().take(objects.len() * 6) {
            replace_node(object.get_mut(&mut objects), *place, value);
        }
        let facts = ClusterFacts::default();
        assert_printable(&check(&objects, Context { installed, ..Context::new(&facts) }));
    }

    #[test]
    fn any_edit_of_the_text(seed: Index, edits in prop::collection::vec((any::<Index>(), 0..4usize, select(FRAGMENTS)), 1..5)) {
        let mut text = SEEDS[seed.index(SEEDS.len())].clone();
        for (place, length, fragment) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), fragment);
        }
        assert_printable(&offline(&text));
    }
}

#[test]
fn variables_that_double_each_other_stay_small() {
    let doubling = (1..60).map(|level| format!("{{name: V{level}, value: $(V{0})$(V{0})}}", level - 1));
    let variables = doubling.collect::<Vec<_>>().join(", ");
    let text = DRIVER.replace("env: [", &format!("env: [{{name: V0, value: x}}, {variables}, "));
    assert_eq!(offline(&text).findings, []);
}
