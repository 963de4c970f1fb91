//! The driver reference, and snapshots of what each driver renders to.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use serde::Deserialize;

use super::{Generated, Generator};
use crate::job::Context;
use crate::workspace;

pub const GENERATORS: &[Generator] = &[
    Generator { name: "catalog-reference", generate: reference },
    Generator { name: "catalog-snapshots", generate: snapshots },
];

const PAGE: &str = "docs/drivers.md";
const MARK: &str = "<!-- The rest of this page is written by `cargo xtask codegen` from crates/catalog/data. -->\n";
const SNAPSHOTS: &str = "crates/catalog/snapshots";
const IMAGE: &str = "example.com/dunnage:snapshot";

#[derive(Deserialize)]
struct Catalog {
    drivers: Vec<Driver>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Driver {
    name: String,
    summary: String,
    about: Option<String>,
    proof: String,
    versions: Vec<String>,
    namespace: String,
    provisioner: Option<String>,
    classes: Vec<String>,
    images: Vec<String>,
    settings: Vec<Setting>,
    parameters: Vec<Setting>,
    common_settings: Vec<Setting>,
}

#[derive(Deserialize)]
struct Setting {
    name: String,
    takes: String,
    default: Option<String>,
    required: bool,
    about: String,
}

fn drivers(context: &Context) -> Vec<Driver> {
    context.dunnage("catalog --format json").ok().json::<Catalog>().drivers
}

fn reference(context: &Context) -> Result<Vec<Generated>> {
    let page = fs::read_to_string(workspace::root().join(PAGE))?;
    let (written, _) = page.split_once(MARK).with_context(|| format!("{PAGE} has lost its mark"))?;
    let drivers = drivers(context);
    let proofs =
        drivers.iter().map(|Driver { name, proof, .. }| format!("| [`{name}`](#{name}) | {proof} |\n")).join("");
    let common = drivers.iter().flat_map(|driver| &driver.common_settings);
    let common = table("Setting", common.unique_by(|setting| &setting.name).sorted_by_key(|setting| &setting.name));
    let content = format!(
        "{written}{MARK}\n## How far each was proved\n\n| Driver | Proof |\n|---|---|\n{proofs}\n\
         ## Common settings\n\nA driver takes those that mean something for it; `dunnage catalog DRIVER` lists them.\n{common}{}",
        drivers.iter().map(section).join("")
    );
    Ok(vec![Generated { path: PAGE.into(), content: content.into() }])
}

fn section(driver: &Driver) -> String {
    let facts = [
        ("Versions", code(&driver.versions)),
        ("Namespace", code([&driver.namespace])),
        ("Provisioner", code(&driver.provisioner)),
        ("Classes", code(&driver.classes)),
        ("Names in `images`", code(&driver.images)),
    ];
    let facts = facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("- {name}: {value}\n"))
        .join("");
    let about = [format!("{}.", driver.summary)].into_iter().chain(driver.about.clone()).join(" ");
    let (settings, parameters) = (table("Setting", &driver.settings), table("Class parameter", &driver.parameters));
    format!("\n## {}\n\n{about}\n\n{facts}{settings}{parameters}", driver.name)
}

fn code<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    texts.into_iter().map(|text| format!("`{text}`")).join(", ")
}

fn table<'a>(title: &str, settings: impl IntoIterator<Item = &'a Setting>) -> String {
    let row = |setting: &Setting| {
        let default = if setting.required { "required".into() } else { code(&setting.default) };
        format!("| `{}` | {} | {default} | {} |\n", setting.name, setting.takes, setting.about)
    };
    let rows = settings.into_iter().map(row).join("");
    if rows.is_empty() { rows } else { format!("\n| {title} | Takes | Default | Meaning |\n|---|---|---|---|\n{rows}") }
}

/// Each driver as one line, and each Stack in the `stacks` folder.
fn snapshots(context: &Context) -> Result<Vec<Generated>> {
    let snapshot = |name: &str, text: String| Generated { path: Path::new(SNAPSHOTS).join(name), content: text.into() };
    let alone = |Driver { name, .. }: &Driver| snapshot(&format!("{name}.yaml"), render_alone(context, name, ""));
    let mut snapshots: Vec<Generated> = drivers(context).iter().map(alone).collect();
    for stack in fs::read_dir(workspace::root().join(SNAPSHOTS).join("stacks"))? {
        let stack = stack?;
        let rendered = context.dunnage("render").arg(stack.path()).env("DUNNAGE_IMAGE", IMAGE).ok().stdout;
        snapshots.push(snapshot(&stack.file_name().to_string_lossy(), rendered));
    }
    Ok(snapshots)
}

/// A driver's own objects, without the snapshot controller that it would bring. `keys` go into its add-on.
pub fn render_alone(context: &Context, driver: &str, keys: &str) -> String {
    let addons =
        format!("addons: [{{driver: {driver}, {keys}}}, {{driver: snapshot-controller, when: {{platform: kind}}}}]");
    let stack = dunnage_e2e::stack("storage", &addons);
    context.dunnage("render -").stdin(stack).env("DUNNAGE_IMAGE", IMAGE).ok().stdout
}
