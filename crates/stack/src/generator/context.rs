//! One driver add-on, with its description resolved and everything that the user wrote checked.

use std::collections::BTreeMap;

use dunnage_catalog::driver::{Choice, Component, Install, Surroundings, Values};
use dunnage_catalog::{Capability, Driver, Role, identify};
use dunnage_manifest::{ClusterFacts, DecodeError, Location, Node, Object, Problem, Problems, Span};

use super::ports::PORTS_PER_DRIVER;
use super::workload::Workload;
use super::{Description, arguments, classes, images};
use crate::Resolved;
use crate::render::Job;
use crate::spec::{Addon, Class};

pub(super) struct Context<'a> {
    pub name: &'a str,
    pub addon: &'a Addon,
    /// The add-on as it was written, whose spans let a problem point at its cause.
    pub entry: &'a Node,
    pub stack: &'a Resolved,
    pub facts: &'a ClusterFacts,
    pub driver: Description,
    pub choice: Choice,
    pub values: Values,
    pub install: Install,
    /// The add-on's classes, with the driver's defaults filled in.
    pub classes: Vec<Class>,
    pub namespace: String,
    pub kubelet_dir: String,
    pub openshift: bool,
    pub own_image: Result<String, Problem>,
}

impl<'a> Context<'a> {
    pub fn new<'j: 'a>(
        job: &mut Job<'j>,
        addon: &'a Addon,
        entry: &'a Node,
        driver: Description,
    ) -> Result<Self, Problems> {
        let (stack, facts) = (job.stack, job.context.facts);
        let choice =
            choose_version(job, addon, &driver).map_err(|problem| problem.at(stack.locate(&entry["version"])))?;
        let namespace = addon.namespace.clone().unwrap_or_else(|| driver.namespace.clone());
        let images: BTreeMap<String, String> = driver
            .images
            .iter()
            .map(|(name, image)| (name.clone(), job.image(addon.images.get(name).unwrap_or(image))))
            .collect();
        let surroundings = Surroundings {
            namespace: &namespace,
            version: &choice.offer.version,
            kubelet_dir: job.kubelet_dir(),
            kubernetes: facts.version,
            platform: Some(job.platform()),
            hosted: stack.spec.hosted.is_some(),
            images,
            image_pull_secrets: &stack.spec.image_pull_secrets,
        };
        let located =
            |errors: Vec<DecodeError>| Problems(errors.into_iter().map(|error| locate(stack, error)).collect());
        let values = driver.values(&entry["settings"], &surroundings).map_err(located)?;
        let install = driver.install(&values)?;
        let context = Self {
            name: addon.name(),
            classes: classes::with_defaults(&driver, &install, addon),
            kubelet_dir: job.kubelet_dir().to_owned(),
            openshift: job.platform().is_openshift(),
            own_image: job.own_image().map(str::to_owned),
            addon,
            entry,
            stack,
            facts,
            driver,
            choice,
            values,
            install,
            namespace,
        };
        Problems::unless_any(context.problems(), context)
    }

    fn problems(&self) -> Vec<Problem> {
        let settings = self.locate(self.entry["settings"].span);
        let refuse = |reason: &str| Problem::invalid(format!("{}: {reason}", self.name)).at(settings.clone());
        let mut problems: Vec<Problem> = self.install.refusals.iter().map(|reason| refuse(reason)).collect();
        if self.number("replicas") > Some(1) && self.install.controller.as_ref().is_some_and(|pod| pod.single) {
            problems.push(refuse("two copies of its controller must never run at once; remove `replicas`"));
        }
        let ports = 1024..=i64::from(u16::MAX - PORTS_PER_DRIVER);
        if self.number("firstPort").or(self.driver.first_port.map(i64::from)).is_some_and(|port| !ports.contains(&port))
        {
            problems.push(refuse(&format!("`firstPort` must lie between {} and {}", ports.start(), ports.end())));
        }
        problems.extend(arguments::problems(self));
        problems.extend(images::problems(self));
        problems.extend(classes::problems(self));
        problems
    }

    /// What the user should know.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let (version, newest) = (&self.choice.offer.version, self.driver.newest());
        let unoffered = (!self.choice.is_offered)
            .then(|| format!("{version} is accepted so that it can be adopted, but the catalog describes {newest}"));
        let without_class = self.install.without_class.clone().filter(|_| self.classes.is_empty());
        let stays = self.workloads().filter_map(|workload| workload.reason_to_stay());
        let stays = stays.map(|reason| format!("its controller stays in the guest, because {reason}"));
        unoffered.into_iter().chain(without_class).chain(stays).chain(self.install.notices.iter().cloned())
    }

    pub fn workloads(&self) -> impl Iterator<Item = Workload<'_>> {
        self.install.pods().map(|(component, pod)| Workload::new(self, component, pod))
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        self.stack.document().locate(span.or(self.entry.span))
    }

    pub fn number(&self, setting: &str) -> Option<i64> {
        self.values.get(setting).as_i64()
    }

    pub fn provisioner(&self) -> &str {
        self.values.get("provisioner").text()
    }

    pub fn account(&self, component: Component) -> &str {
        self.values.get(component.account_setting()).text()
    }

    pub fn first_port(&self) -> Option<u16> {
        self.number("firstPort").and_then(|port| port.try_into().ok()).or(self.driver.first_port)
    }

    /// The folder on each node that holds the driver's socket.
    pub fn plugin_dir(&self) -> String {
        let folder = self.install.csi.as_ref().and_then(|csi| csi.plugin_dir.as_deref());
        format!("{}/plugins/{}", self.kubelet_dir, folder.unwrap_or(self.provisioner()))
    }

    /// Whether the driver's own program, or one of its sidecars, has this role.
    pub fn runs(&self, role: Role) -> bool {
        let own = identify(&self.driver.image).map(|found| found.program);
        self.install.all_sidecars().into_iter().chain(own).any(|program| program.role == role)
    }

    /// Answers the program table's questions about the driver.
    pub fn has(&self, capability: Capability) -> bool {
        let reported = identify(&self.driver.image).map(|found| &found.program.capabilities);
        self.install.capabilities.contains(&capability)
            || match capability {
                // These cost only reading, and a sidecar that lacks what it needs for them never starts.
                Capability::Topology | Capability::Modify => reported.is_none_or(|known| known.contains(&capability)),
                Capability::Attach => self.runs(Role::Attacher),
                Capability::Snapshots => self.runs(Role::Snapshotter),
                Capability::Secrets => {
                    self.values.get("readClassSecrets").as_bool() == Some(true) || classes::name_secrets(self)
                }
                Capability::TokenRequests => {
                    self.install.csi.as_ref().is_some_and(|csi| !csi.token_audiences.is_empty())
                }
                Capability::SecretSync => false,
            }
    }

    /// The description's `objects`.
    pub fn literal_objects(&self) -> impl Iterator<Item = Object> {
        self.install.objects.iter().cloned().map(|mut object| {
            let files = if object.is("", "ConfigMap") { object.get_mut("data") } else { None };
            for file in files.into_iter().flat_map(Node::entries_mut).filter(|file| file.value.as_str().is_none()) {
                file.value = format!("{:#}\n", file.value.to_json()).into();
            }
            object
        })
    }
}

pub(super) fn locate(stack: &Resolved, error: DecodeError) -> Problem {
    Problem { help: error.help, ..Problem::invalid(error.message).at(stack.document().locate(error.span)) }
}

/// The add-on's version, or else the installed one, or else the newest.
fn choose_version(job: &Job, addon: &Addon, driver: &Driver) -> Result<Choice, Problem> {
    // Naming Dunnage's image is naming the version of a driver that runs it.
    let follows_image = driver.runs_own_image() && job.stack.spec.image.is_some();
    let installed = job.context.facts.installed_versions.get(addon.name());
    match (&addon.version, installed.filter(|_| !job.context.upgrade && !follows_image)) {
        (Some(version), _) => driver.choose(version),
        (None, None) => driver.choose(driver.newest()),
        (None, Some(installed)) => driver.choose(installed).map_err(|problem| {
            problem.with_help("that is the installed version; give the add-on a `version`, or use `--upgrade`")
        }),
    }
}
