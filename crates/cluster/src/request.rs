//! One request, with its time limit and its retries.

use std::sync::atomic::Ordering;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use serde::de::DeserializeOwned;

use crate::{Cluster, Error};

pub(crate) const JSON: &str = "application/json";
const FIRST_ANSWER_TIMEOUT: Duration = Duration::from_secs(20);
/// The API server gives up on a request after a minute.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(70);
const RESTART: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(100))
    .with_max_delay(Duration::from_secs(2))
    .with_max_times(35)
    .with_jitter();
const RESTART_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(crate) struct Request {
    pub method: Method,
    pub path: String,
    pub accept: &'static str,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

impl Request {
    pub fn get(path: String) -> Self {
        Self { method: Method::GET, path, accept: JSON, content_type: JSON, body: Vec::new() }
    }

    fn writes_secret(&self) -> bool {
        let in_namespace = self.path.strip_prefix("/api/v1/namespaces/");
        self.method != Method::GET && in_namespace.and_then(|it| it.split(['/', '?']).nth(1)) == Some("secrets")
    }

    pub fn to_http(&self) -> Result<http::Request<Vec<u8>>, kube::Error> {
        http::Request::builder()
            .method(&self.method)
            .uri(&self.path)
            .header(USER_AGENT, concat!("dunnage/", env!("CARGO_PKG_VERSION")))
            .header(ACCEPT, self.accept)
            .header(CONTENT_TYPE, self.content_type)
            .body(self.body.clone())
            .map_err(kube::Error::HttpError)
    }
}

impl Cluster {
    pub(crate) async fn send<T: DeserializeOwned>(&self, request: Request) -> Result<T, Error> {
        self.parse(&self.send_for_text(request).await?)
    }

    pub(crate) async fn send_for_text(&self, request: Request) -> Result<String, Error> {
        let _slot = self.0.slots.acquire().await;
        let is_restarting = |error: &Error| {
            matches!(error, Error::Unreachable { .. } | Error::Rejected { code: 502, .. })
                && self.0.has_answered.load(Ordering::Relaxed)
        };
        let attempts = (|| self.attempt(&request)).retry(RESTART).when(is_restarting);
        self.within(RESTART_TIMEOUT, attempts).await
    }

    pub(crate) fn parse<'a, T: serde::Deserialize<'a>>(&self, text: &'a str) -> Result<T, Error> {
        serde_json::from_str(text).map_err(|_| Error::Malformed { cluster: self.to_string() })
    }

    async fn attempt(&self, request: &Request) -> Result<String, Error> {
        let has_answered = self.0.has_answered.load(Ordering::Relaxed);
        let answer = async {
            let is_secret = request.writes_secret();
            let failed = |error| Error::from_kube(&self.to_string(), &error, is_secret);
            self.0.client.request_text(request.to_http().map_err(failed)?).await.map_err(failed)
        };
        let limit = if has_answered { ANSWER_TIMEOUT } else { FIRST_ANSWER_TIMEOUT };
        let text = self.within(limit, answer).await?;
        self.0.has_answered.store(true, Ordering::Relaxed);
        Ok(text)
    }

    async fn within<T>(&self, limit: Duration, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
            let reason = format!("no answer within {} s", limit.as_secs());
            Err(Error::Unreachable { cluster: self.to_string(), reason })
        })
    }
}
