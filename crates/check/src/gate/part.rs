//! One file or kustomization, read.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use dunnage_manifest::{Input, Loaded, Object, Problem, ProblemKind, Variables};
use dunnage_stack::{Stack, read_input};

pub struct Part {
    pub input: Input,
    pub loaded: Loaded,
    /// It was found in a folder, and not named by the user.
    pub is_walked: bool,
    /// Its folder without links or `..`, to compare with others.
    real_folder: OnceLock<PathBuf>,
    /// What it is, if it turned out to be no manifest.
    pub unchecked: Option<&'static str>,
}

impl Part {
    pub fn read(input: Input, is_walked: bool, variables: &Variables) -> Self {
        let mut part = Self::new(input, Loaded::default(), is_walked);
        if matches!(&part.input, Input::File(file) if is_in_chart(file)) {
            return Self { unchecked: Some("Helm template"), ..part };
        }
        let loaded = read_input(&part.input, variables);
        part.unchecked = loaded.problems.iter().find_map(|problem| excuse(problem, &loaded, is_walked));
        if part.unchecked.is_none() {
            part.loaded = loaded;
        }
        part
    }

    pub fn new(input: Input, loaded: Loaded, is_walked: bool) -> Self {
        Self { input, loaded, is_walked, real_folder: OnceLock::new(), unchecked: None }
    }

    /// Whether it is what one gets by reading `folder`, which has no links or `..` in it.
    pub fn belongs_to(&self, folder: &Path) -> bool {
        let own = self.real_folder.get_or_init(|| self.folder().canonicalize().unwrap_or_default());
        match self.input {
            Input::Kustomization(_) => own == folder,
            _ => own.starts_with(folder),
        }
    }

    /// Whether it says by itself what a cluster gets.
    pub fn stands_alone(&self) -> bool {
        matches!(self.input, Input::Kustomization(_)) || self.loaded.objects.iter().any(Stack::is_stack)
    }

    /// Where its relative paths start.
    pub fn folder(&self) -> &Path {
        match &self.input {
            Input::File(file) => file.parent().unwrap_or(Path::new("")),
            Input::Kustomization(folder) => folder,
            Input::Stdin => Path::new(""),
        }
    }

    pub fn take_stacks(&mut self) -> Vec<Object> {
        self.loaded.objects.extract_if(.., |object| Stack::is_stack(object)).collect()
    }
}

fn is_in_chart(file: &Path) -> bool {
    let mut folders = file.ancestors().skip(1).filter(|folder| folder.ends_with("templates"));
    folders.any(|templates| templates.with_file_name("Chart.yaml").is_file())
}

/// What a file is, if its problem shows that it was never meant to be read as manifests.
fn excuse(problem: &Problem, loaded: &Loaded, is_walked: bool) -> Option<&'static str> {
    let location = problem.location.as_ref()?;
    let (source, text) = (&location.source, location.source.text());
    // The parser may stumble on the line after an action.
    let line = location.position().line;
    let nearby = &text[source.line_range(line.saturating_sub(1)).start..source.line_range(line).end];
    let is_template = nearby.contains("{{") || nearby.contains("{%");
    let is_foreign = || loaded.objects.is_empty() && !(text.contains("apiVersion") && text.contains("kind"));
    match problem.kind {
        ProblemKind::Syntax if is_template => Some("template of another tool"),
        ProblemKind::Syntax | ProblemKind::Variable if is_walked && is_foreign() => Some("other YAML"),
        _ => None,
    }
}
