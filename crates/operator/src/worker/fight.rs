//! Notices an object that somebody keeps changing back, so that we stop answering at full speed.

use std::collections::BTreeMap;
use std::time::Duration;

use dunnage_manifest::ObjectId;
use tokio::time::Instant;

/// Repairs in a row that are made at once.
const PATIENCE: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
/// An object that stays repaired for this long beyond its pause starts afresh.
const CALM: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Fights(BTreeMap<ObjectId, Fight>);

struct Fight {
    repairs: u32,
    next_repair: Instant,
    field: Option<String>,
    rival: Option<String>,
}

impl Fights {
    /// Notes a repair. True if it is the one that makes this a fight.
    pub fn repaired(&mut self, id: &ObjectId, field: Option<String>, rival: Option<String>, now: Instant) -> bool {
        self.forget_calm(now);
        let repairs = self.0.get(id).map_or(0, |fight| fight.repairs).saturating_add(1);
        let pause = repairs.checked_sub(PATIENCE + 1).map_or(Duration::ZERO, |excess| {
            FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(excess)).min(LONGEST_PAUSE)
        });
        let rival = rival.or_else(|| self.0.remove(id)?.rival);
        self.0.insert(id.clone(), Fight { repairs, next_repair: now + pause, field, rival });
        repairs == PATIENCE + 1
    }

    /// When a change to this object may be answered.
    pub fn next_repair(&self, id: &ObjectId, now: Instant) -> Instant {
        self.0.get(id).map_or(now, |fight| fight.next_repair.max(now))
    }

    pub fn forget_calm(&mut self, now: Instant) {
        self.0.retain(|_, fight| now < fight.next_repair + CALM);
    }

    /// When the first fight will be over, if nothing more happens.
    pub fn next_calm(&self) -> Option<Instant> {
        self.open().map(|(_, fight)| fight.next_repair + CALM).min()
    }

    pub fn describe(&self) -> Option<String> {
        let (id, Fight { field, rival, .. }) = self.open().next()?;
        let rival = rival.as_ref().map_or("something".into(), |name| format!("`{name}`"));
        let what = field.as_ref().map_or(id.to_string(), |field| format!("{field} of {id}"));
        Some(format!(
            "{rival} keeps changing {what}, so repairs are backing off; \
             stop it, or take that out of the stack with `patches` or `omit`"
        ))
    }

    fn open(&self) -> impl Iterator<Item = (&ObjectId, &Fight)> {
        self.0.iter().filter(|(_, fight)| fight.repairs > PATIENCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_for_the_contested_object_alone_and_end_with_the_fight() {
        let [contested, other] = ["a", "b"].map(|name| ObjectId::new("", "ConfigMap", None, name));
        let (mut fights, mut now) = (Fights::default(), Instant::now());
        let mut pauses = Vec::new();
        for _ in 0..14 {
            fights.repaired(&contested, Some("data.x".into()), Some("rival".into()), now);
            assert_eq!(fights.next_repair(&other, now), now);
            pauses.push((fights.next_repair(&contested, now) - now).as_secs());
            now = fights.next_repair(&contested, now);
        }
        assert_eq!(pauses, [0, 0, 0, 0, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
        assert!(fights.describe().unwrap().starts_with("`rival` keeps changing data.x of ConfigMap a"));
        fights.forget_calm(fights.next_calm().unwrap());
        assert_eq!(fights.describe(), None);
    }
}
