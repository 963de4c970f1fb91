//! Runs work for each changed object: side by side, never twice at once for one object, and again
//! after a failure. It holds only objects with work outstanding, so the router needs no cache.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::stream::{FuturesUnordered, Stream, StreamExt};
use kube::ResourceExt;
use kube::runtime::watcher::Event;
use tokio::sync::{Semaphore, watch};

use crate::Result;

const AT_ONCE: usize = 8;
const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(200))
    .with_max_delay(Duration::from_secs(20))
    .without_max_times();

/// An object's newest version, or `None` once it needs no work.
type Latest<K> = Option<Arc<K>>;

pub async fn serve<K: ResourceExt>(
    changes: impl Stream<Item = Event<K>>,
    wanted: impl Fn(&K) -> bool,
    work: impl AsyncFn(&K) -> Result<()>,
) {
    let mut changes = std::pin::pin!(changes);
    let turns = Semaphore::new(AT_ONCE);
    let mut active = HashMap::<String, watch::Sender<Latest<K>>>::new();
    let mut tasks = FuturesUnordered::new();
    loop {
        let (uid, latest) = tokio::select! {
            change = changes.next() => match change {
                Some(Event::Apply(object) | Event::InitApply(object)) => {
                    (object.uid().unwrap_or_default(), wanted(&object).then(|| Arc::new(object)))
                }
                Some(Event::Delete(object)) => (object.uid().unwrap_or_default(), None),
                // A new list follows, and will not name what was deleted meanwhile.
                Some(Event::Init) => {
                    active.values().for_each(|task| drop(task.send_replace(None)));
                    continue;
                }
                Some(Event::InitDone) => continue,
                None => return,
            },
            Some(uid) = tasks.next() => {
                active.remove(&uid);
                continue;
            }
        };
        if let Some(task) = active.get(&uid) {
            task.send_replace(latest);
        } else if latest.is_some() {
            let (sender, receiver) = watch::channel(latest);
            active.insert(uid.clone(), sender);
            tasks.push(settle(uid, receiver, &turns, &work));
        }
    }
}

/// Works until the object's newest version has succeeded, and gives `uid` back.
async fn settle<K: ResourceExt>(
    uid: String,
    mut latest: watch::Receiver<Latest<K>>,
    turns: &Semaphore,
    work: &impl AsyncFn(&K) -> Result<()>,
) -> String {
    let mut delays = RETRIES.build();
    loop {
        let turn = turns.acquire().await;
        let Some(object) = latest.borrow_and_update().clone() else { return uid };
        let result = Box::pin(work(&object)).await;
        drop(turn);
        match result {
            Ok(()) if latest.has_changed().unwrap_or(false) => {}
            Ok(()) => return uid,
            Err(error) => {
                tracing::warn!("{}: {error}", object.name_any());
                let _ = tokio::time::timeout(delays.next().unwrap_or_default(), latest.changed()).await;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use k8s_openapi::api::core::v1::PersistentVolume;
    use tokio::sync::Notify;

    use super::*;
    use crate::Kind;

    fn version(number: &str) -> Event<PersistentVolume> {
        let mut volume = PersistentVolume::default();
        (volume.metadata.uid, volume.metadata.resource_version) = (Some("one".into()), Some(number.into()));
        Event::Apply(volume)
    }

    #[tokio::test]
    async fn a_change_during_work_is_not_lost_and_a_failure_is_retried() {
        let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
        let changes = tokio_stream::wrappers::UnboundedReceiverStream::new(receiver);
        let (seen, done) = (RefCell::new(Vec::new()), Notify::new());
        let work = async |volume: &PersistentVolume| {
            seen.borrow_mut().extend(volume.resource_version());
            let round = seen.borrow().len();
            match round {
                1 => sender.send(version("2")).unwrap(),
                2 => return Err(Kind::Busy.because("not now")),
                _ => done.notify_one(),
            }
            tokio::task::yield_now().await;
            Ok(())
        };
        sender.send(version("1")).unwrap();
        tokio::select! {
            () = serve(changes, |_| true, work) => unreachable!(),
            finished = tokio::time::timeout(Duration::from_secs(60), done.notified()) => finished.unwrap(),
        }
        assert_eq!(*seen.borrow(), ["1", "2", "2"]);
    }
}
