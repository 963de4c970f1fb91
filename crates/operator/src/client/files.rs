//! Reads the local files that a Stack names, so that they can travel with it.

use std::path::Path;
use std::sync::Arc;

use dunnage_engine::fetch::{self, Content};
use dunnage_manifest::{Input, Object, Problem, Problems, Source, Variables, discover, to_yaml};
use dunnage_stack::spec::StackSpec;
use dunnage_stack::{Files, Inputs};

use crate::revision::{Bundle, is_in_registry, reference};

pub async fn bundle(outline: &StackSpec, inputs: &Inputs, variables: &Variables) -> Result<Bundle, Problems> {
    let (values, dialect) = (variables.values.clone(), variables.dialect);
    let mut bundle = Bundle { variables: values, dialect, ..Bundle::default() };
    for addon in &outline.addons {
        let Some((reference, content)) = reference(addon)? else { continue };
        let files = match content {
            _ if reference.contains("://") => continue,
            Content::Payload if is_in_registry(reference) => continue,
            Content::Payload => fetch::one(reference, content, inputs, None).await?,
            Content::Manifests => manifests(&inputs.path(reference)?)?,
        };
        bundle.add(reference, &files);
    }
    // The same files make the same revision, wherever the command runs.
    let folder = inputs.folder.as_deref().unwrap_or(Path::new(""));
    for file in bundle.files.values_mut().flat_map(|files| files.values_mut()) {
        if let Ok(relative) = Path::new(&file.name).strip_prefix(folder) {
            file.name = relative.display().to_string();
        }
    }
    Ok(bundle)
}

/// Files travel as they were written, with their variables unfilled. Kustomizations are built here,
/// since the operator runs no program.
fn manifests(path: &Path) -> Result<Files, Problems> {
    let mut sources = Vec::new();
    for input in discover(path)? {
        match input.open() {
            Some(source) => sources.push(source?),
            None => sources.extend(build(&input)?),
        }
    }
    let numbered = sources.into_iter().enumerate();
    Ok(numbered.map(|(index, source)| (format!("{index:06}.yaml"), source)).collect())
}

/// Each object under the name of the file that it came from, which `omit` may refer to.
fn build(kustomization: &Input) -> Result<Vec<Arc<Source>>, Problems> {
    let source = |object: &Object| {
        let text = to_yaml(object).map_err(|error| Problem::invalid(error.to_string()))?;
        Ok(Source::new(object.origin.as_ref().map_or("", |origin| origin.file()), text))
    };
    kustomization.load(&Variables::default()).into_objects()?.iter().map(source).collect()
}
