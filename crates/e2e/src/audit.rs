//! The API server's own record of who asked for what. Kubernetes' components are left out.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::Deserialize;

use crate::{Api, unique, wait_for};

const MARKER: &str = "/version?audit-marker=";

pub struct AuditLog {
    api: Api,
    path: PathBuf,
    start: u64,
}

impl AuditLog {
    #[track_caller]
    pub(crate) fn from_now(api: Api, path: PathBuf) -> Self {
        assert!(path.exists(), "there is no audit log; set `audit: true` in sandbox.yaml");
        let start = path.metadata().unwrap().len();
        let mut log = Self { api, path, start };
        log.start += log.text().len() as u64;
        log
    }

    /// Every finished request since the log was opened, from all tests that share the cluster.
    pub fn requests(&self) -> Vec<Request> {
        // The first line may be the tail of one that was being written when the log was opened.
        let text = self.text();
        let lines = text.lines().filter(|line| line.starts_with(r#"{"kind":"Event""#));
        let lines = lines.filter(|line| !line.contains(MARKER));
        lines.map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// The requests that tried to change something, dry runs aside.
    pub fn writes(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_write).collect()
    }

    pub fn forbidden(&self) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.code() == 403).collect()
    }

    /// A request is logged after it is answered, so this reads up to a marker request of its own.
    fn text(&self) -> String {
        let marker = format!("{MARKER}{}", unique("at"));
        self.api.text(&marker).unwrap();
        wait_for("the audit log to catch up", || {
            let mut file = File::open(&self.path).unwrap();
            let mut text = String::new();
            file.seek(SeekFrom::Start(self.start)).ok()?;
            file.read_to_string(&mut text).ok()?;
            text.truncate(text.rfind('\n')? + 1);
            text.contains(&marker).then_some(text)
        })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub verb: String,
    #[serde(rename = "requestURI")]
    pub uri: String,
    #[serde(default)]
    pub user_agent: String,
    #[serde(default, rename = "objectRef")]
    pub object: ObjectRef,
    user: User,
    impersonated_user: Option<User>,
    #[serde(default)]
    response_status: Status,
}

/// Fields that do not apply are empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectRef {
    pub api_group: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, Deserialize)]
struct User {
    #[serde(default)]
    username: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct Status {
    #[serde(default)]
    code: u16,
}

impl Request {
    /// Whose rights the request used: the impersonated user, if there was one.
    pub fn user(&self) -> &str {
        &self.impersonated_user.as_ref().unwrap_or(&self.user).username
    }

    pub fn code(&self) -> u16 {
        self.response_status.code
    }

    /// Reviews are questions, although they are posted.
    pub fn is_write(&self) -> bool {
        matches!(&*self.verb, "create" | "update" | "patch" | "delete" | "deletecollection")
            && !self.uri.contains("dryRun=")
            && !self.object.resource.ends_with("reviews")
    }
}
