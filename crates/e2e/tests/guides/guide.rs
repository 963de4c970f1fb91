//! Runs a guide.
//!
//! A `yaml` block whose first line is `# NAME` is saved under that name. In a `console` block, each `$` line
//! is a command, which must exit with 0 unless it ends in `# exits N`. Each line below it must be part of a line
//! of its output, where `…` stands for any text.

use std::path::Path;

use dunnage_e2e::{Cluster, Cmd, Folder, Output};
use itertools::Itertools;
use regex::Regex;

pub fn shell(command: &str, folder: &Folder, cluster: &Cluster) -> Cmd {
    Cmd::new("sh").args(["-c", command]).dir(folder).env("KUBECONFIG", cluster.kubeconfig())
}

pub fn follow(name: &str, folder: &Folder, cluster: &Cluster) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/guides/{name}.md"));
    let text = std::fs::read_to_string(path).unwrap();
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("yaml", content) => _ = folder.write(content.lines().next().unwrap().trim_start_matches("# "), content),
            ("console", content) => run_commands(content, folder, cluster),
            (language, _) => panic!("{name}.md has a `{language}` block, which no test runs"),
        }
    }
}

fn run_commands(block: &str, folder: &Folder, cluster: &Cluster) {
    let mut lines = block.lines().peekable();
    while let Some(line) = lines.next() {
        let command = line.strip_prefix("$ ").unwrap();
        let status = command.split_once("# exits ").map_or(0, |(_, status)| status.parse().unwrap());
        let output = shell(command, folder, cluster).exits(status);
        println!("$ {command}\n{}{}", output.stderr, output.stdout);
        lines.peeking_take_while(|line| !line.starts_with("$ ")).for_each(|line| expect(&output, command, line));
    }
}

fn expect(output: &Output, command: &str, line: &str) {
    let words = |part: &str| part.split_whitespace().map(regex::escape).join(" +");
    let pattern = Regex::new(&line.split('…').map(words).join(".*")).unwrap();
    assert!(pattern.is_match(&output.stdout) || pattern.is_match(&output.stderr), "`{command}` did not print: {line}");
}
