//! What `catalog` says of a driver, as text and as JSON.

use std::collections::BTreeMap;

use dunnage_catalog::Driver;
use dunnage_catalog::driver::{Kind, Setting, Volumes};
use dunnage_manifest::Problem;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DriverView<'a> {
    pub name: &'a str,
    pub summary: &'a str,
    pub about: Option<&'a str>,
    pub proof: Option<&'a str>,
    /// Newest first.
    pub versions: Vec<&'a str>,
    pub namespace: &'a str,
    pub provisioner: Option<&'a str>,
    /// Those of a one-line add-on.
    pub classes: Vec<String>,
    /// The names that an add-on's `images` takes.
    pub images: Vec<&'a str>,
    pub volumes: &'a Volumes,
    pub settings: Vec<SettingView<'a>>,
    pub parameters: Vec<SettingView<'a>>,
    pub common_settings: Vec<SettingView<'a>>,
}

#[derive(Serialize)]
pub struct SettingView<'a> {
    pub name: &'a str,
    pub takes: String,
    pub default: Option<String>,
    pub required: bool,
    pub about: &'a str,
}

impl<'a> DriverView<'a> {
    pub fn new(driver: &'a Driver) -> Result<Self, Problem> {
        let install = driver.default_install()?;
        let common = Driver::common_settings().iter().filter(|(name, _)| driver.takes(name));
        Ok(Self {
            name: &driver.name,
            summary: &driver.summary,
            about: driver.about.as_deref(),
            proof: driver.proof.as_deref(),
            versions: driver.offered(),
            namespace: &driver.namespace,
            provisioner: driver.provisioner.as_deref(),
            images: driver.image_names(&install),
            classes: install.classes.into_iter().map(|class| class.name).collect(),
            volumes: &driver.volumes,
            settings: driver.settings.iter().map(SettingView::new).collect(),
            parameters: driver.parameters.iter().flat_map(BTreeMap::iter).map(SettingView::new).collect(),
            common_settings: common.map(SettingView::new).collect(),
        })
    }
}

impl<'a> SettingView<'a> {
    fn new((name, setting): (&'a String, &'a Setting)) -> Self {
        let takes = match (&setting.example, setting.kind) {
            _ if !setting.choices.is_empty() => setting.choices.join(", "),
            (Some(example), Kind::Text) => format!("text such as {example}"),
            (_, kind) => kind.noun().to_owned(),
        };
        let default = setting.usual_default().map(|default| match default {
            Value::String(text) => text,
            other => other.to_string(),
        });
        Self { name, takes, default, required: setting.required, about: &setting.about }
    }
}
