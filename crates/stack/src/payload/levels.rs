//! Run levels, from file names such as `0000_50_component_rest.yaml`.

use crate::RunLevel;

/// One level for each name. A name outside the grammar is a step of its own.
pub(super) fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<RunLevel> {
    let mut levels: Vec<RunLevel> = Vec::new();
    let mut previous = None;
    for name in names {
        let (level, component) = parse(name).unzip();
        let is_same_step = level.is_some() && level == previous;
        let step = levels.last().map_or(0, |last| last.step + usize::from(!is_same_step));
        levels.push(RunLevel { step, component: component.unwrap_or(name).to_owned() });
        previous = level;
    }
    levels
}

fn parse(name: &str) -> Option<(&str, &str)> {
    let (level, rest) = name.strip_prefix("0000_")?.split_once('_')?;
    let (component, _) = rest.split_once('_')?;
    let is_made_of = |text: &str, allowed: fn(&u8) -> bool| !text.is_empty() && text.as_bytes().iter().all(allowed);
    let is_valid = is_made_of(level, u8::is_ascii_digit)
        && component.split('-').all(|word| is_made_of(word, u8::is_ascii_alphanumeric));
    is_valid.then_some((level, component))
}
