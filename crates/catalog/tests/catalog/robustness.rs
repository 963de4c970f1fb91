//! No command line and no description makes the catalog panic.

use dunnage_catalog::{Driver, Program, identify};
use dunnage_manifest::Source;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const WORD: &str =
    r"(-{0,3}(v|feature-gates|http-endpoint|health-port|timeout|leader-election|é)?[=,:.$µ\[\]0-9a-z]{0,6}){1,2}";

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_problem_lies_on_the_command_line(program: Index, words in prop::collection::vec(WORD, 0..6)) {
        let invocation = program.get(Program::all()).newest().invoke(words.iter().map(String::as_str));
        prop_assert!(invocation.problems().iter().all(|problem| problem.index.is_none_or(|index| index < words.len())));
        prop_assert!(invocation.listeners().iter().all(|listener| listener.port != 0));
        prop_assert!(words.iter().all(|word| identify(word).is_none()));
    }

    #[test]
    fn a_damaged_description_is_refused_with_its_place_or_still_resolves(driver: Index, from: Index, to: Index) {
        let texts: Vec<&str> = Driver::all().filter_map(Driver::text).collect();
        let mut lines: Vec<&str> = driver.get(&texts).lines().collect();
        let moved = lines.remove(from.index(lines.len()));
        lines.insert(to.index(lines.len()), moved);
        let outcome = Driver::parse(&Source::new("mine.yaml", lines.join("\n")));
        let problems = outcome.map_or_else(|problems| problems.0, |driver| Vec::from_iter(driver.default_install().err()));
        prop_assert!(problems.iter().all(|problem| problem.to_string().contains("mine.yaml")), "{problems:?}");
    }
}
