//! From a kubeconfig to a [`Cluster`].

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use dunnage_manifest::redact;
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use tokio::sync::Semaphore;

use crate::{Error, transport};

/// An API server allows 100 streams on a connection, and watches need some.
const CONCURRENT_REQUESTS: usize = 64;

/// Which cluster, as kubectl's flags name it.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub namespace: Option<String>,
}

#[derive(Clone)]
pub struct Cluster(pub(crate) Arc<Connection>);

pub(crate) struct Connection {
    name: String,
    server: String,
    pub client: kube::Client,
    pub slots: Semaphore,
    /// A server that has never answered is not waited for.
    pub has_answered: AtomicBool,
}

impl Target {
    /// Reads the kubeconfig or, in a pod that has none, the service account. The name is the context's.
    pub async fn config(&self) -> Result<(String, Config), Error> {
        let file = self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from);
        let (name, mut config) = match file {
            Ok(file) => from_file(file, self.context.clone()).await?,
            Err(error) => {
                let may_be_pod = self.kubeconfig.is_none() && self.context.is_none();
                let own = may_be_pod.then(Config::incluster).and_then(Result::ok);
                ("in-cluster".to_owned(), own.ok_or_else(|| describe(&error))?)
            }
        };
        if let Some(namespace) = &self.namespace {
            config.default_namespace.clone_from(namespace);
        }
        Ok((name, config))
    }
}

impl Cluster {
    /// It sends no request.
    pub async fn connect(target: &Target) -> Result<Self, Error> {
        let (name, config) = target.config().await?;
        Self::from_config(name, config)
    }

    /// `name` is what messages call the cluster.
    pub fn from_config(name: impl Into<String>, config: Config) -> Result<Self, Error> {
        let name = name.into();
        let server = redact::text(&config.cluster_url.to_string()).trim_end_matches('/').to_owned();
        let client = transport::client(config).map_err(|error| Error::from_kube(&name, &error, false))?;
        let slots = Semaphore::new(CONCURRENT_REQUESTS);
        Ok(Self(Arc::new(Connection { name, server, client, slots, has_answered: false.into() })))
    }

    /// The kubeconfig context, or the name that was given.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn server(&self) -> &str {
        &self.0.server
    }

    /// The namespace of `-n`, or else of the context.
    pub fn namespace(&self) -> &str {
        self.0.client.default_namespace()
    }

    /// For typed requests. They have no time limit of their own; [`Cluster::error`] explains their errors.
    pub fn client(&self) -> kube::Client {
        self.0.client.clone()
    }

    pub fn error(&self, error: &kube::Error) -> Error {
        Error::from_kube(&self.to_string(), error, false)
    }
}

impl fmt::Display for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.server())
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads a kubeconfig that came from a Secret, and so may not run a program or read a file of ours.
pub async fn untrusted_config(text: &[u8]) -> Result<Config, Error> {
    let file = Kubeconfig::from_yaml(&String::from_utf8_lossy(text)).map_err(|e| describe(&e))?;
    let users = file.auth_infos.iter().filter_map(|user| user.auth_info.as_ref());
    let clusters = file.clusters.iter().filter_map(|cluster| cluster.cluster.as_ref());
    let mut fields = users
        .flat_map(|user| {
            [
                ("exec", user.exec.is_some()),
                ("auth-provider", user.auth_provider.is_some()),
                ("tokenFile", user.token_file.is_some()),
                ("client-certificate", user.client_certificate.is_some()),
                ("client-key", user.client_key.is_some()),
            ]
        })
        .chain(clusters.map(|it| ("certificate-authority", it.certificate_authority.is_some())));
    if let Some((field, _)) = fields.find(|(_, is_set)| *is_set) {
        return Err(Error::Config(format!(
            "one from a Secret may not use `{field}`; embed a token or a certificate in it"
        )));
    }
    let only_context = Some(&file.contexts).filter(|contexts| contexts.len() == 1);
    let context = only_context.map(|contexts| contexts[0].name.clone());
    Ok(from_file(file, context).await?.1)
}

async fn from_file(file: Kubeconfig, context: Option<String>) -> Result<(String, Config), Error> {
    let names: Vec<&str> = file.contexts.iter().map(|context| context.name.as_str()).collect();
    let name = context.or(file.current_context.clone()).filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| describe(&KubeconfigError::CurrentContextNotSet))?;
    if !names.contains(&name.as_str()) {
        let help = dunnage_manifest::suggestion(&name, names);
        return Err(Error::Config(format!("it has no context `{name}`; {help}")));
    }
    let options = KubeConfigOptions { context: Some(name.clone()), ..Default::default() };
    let config = Config::from_custom_kubeconfig(file, &options).await;
    Ok((name, config.map_err(|error| describe(&error))?))
}

fn describe(error: &KubeconfigError) -> Error {
    Error::Config(match error {
        // The parser's message quotes the file, credentials and all.
        KubeconfigError::Parse(_) => "it is not a valid kubeconfig".into(),
        KubeconfigError::CurrentContextNotSet => "it has no current context; give `--context`".into(),
        KubeconfigError::ReadConfig(cause, path) => {
            format!("{}: {cause}; set KUBECONFIG, or give `--kubeconfig`", path.display())
        }
        other => other.to_string(),
    })
}
