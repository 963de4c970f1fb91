//! The manual's Stacks render, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::dunnage;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = ["", "docs", "docs/guides"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_stack_of_drivers_is_clean() {
    let mut count = 0;
    for (_, text) in pages() {
        let blocks = text.split("```").filter_map(|block| block.strip_prefix("yaml\n"));
        let needs_files = |block: &str| ["manifests:", "payload:", "driver: ./"].iter().any(|key| block.contains(key));
        for stack in blocks.filter(|block| block.contains("\nkind: Stack\n") && !needs_files(block)) {
            dunnage("check -").stdin(stack).ok();
            count += 1;
        }
    }
    assert!(count > 5, "only {count} Stacks were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (page, text) in pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(path.exists(), "{} links to {target}", page.display());
            let has_heading = || {
                fs::read_to_string(&path).unwrap().lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{} links to {target}", page.display());
        }
    }
}

fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')).collect()
}
