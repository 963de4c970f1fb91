//! The rules' own documentation, as Markdown. All of it is `docs/rules.md`.

use anyhow::anyhow;
use dunnage_check::{GROUPS, Rule};
use itertools::Itertools;

use crate::ui;

const WIDTH: usize = 100;
const PREFACE: &str = "# Rules

Every rule of [`dunnage check`](check.md), each with a diff from the fault to its fix.
`dunnage check --explain RULE` prints one. This page is generated from the rules, and their examples run as tests.
";

pub fn print(name: &str) -> anyhow::Result<()> {
    let text = match name {
        "all" => page(),
        _ => section(Rule::named(name).map_err(|help| anyhow!("there is no rule `{name}`; {help}"))?),
    };
    Ok(ui::print_data(&text)?)
}

fn page() -> String {
    let rows = GROUPS.iter().map(|group| {
        let links = group.rules.iter().map(|rule| format!("[{0}](#{0})", rule.name));
        format!("| {} | {} |\n", group.title, links.format(", "))
    });
    let groups =
        GROUPS.iter().map(|group| format!("## {}\n\n{}", group.title, group.rules.iter().map(section).format("\n")));
    format!("{PREFACE}\n| Group | Rules |\n|---|---|\n{}\n{}", rows.format(""), groups.format("\n"))
}

fn section(rule: &Rule) -> String {
    let options = textwrap::Options::new(WIDTH).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let about = textwrap::fill(rule.about, options);
    format!("### {}\n\n{about}\n\n```diff\n{}```\n", rule.name, rule.example.trim_start_matches('\n'))
}
