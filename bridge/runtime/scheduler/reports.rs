//! Sums up all jobs at once: after quiet hours, and in the daily digest.

use bots::Card;
use engine::command::Command;
use engine::monitor::{Moment, Tally};
use engine::wording::span;
use engine::{Engine, notice};
use rust_i18n::t;

use super::{Scheduler, SchedulerState};

/// The name of the setting that has the time from which the digest counts.
pub const DIGEST_SINCE: &str = "digest_since";

impl Scheduler {
    /// Gives the one card that rings for all that has failed in quiet hours, once they are over.
    pub(super) fn after_quiet_hours(state: &mut SchedulerState, moment: Moment) -> Option<Card> {
        let mut lines = Vec::new();
        for monitor in state.monitors.values_mut().filter(|_| !moment.is_quiet) {
            if let Some(words) = monitor.take_unheard(moment.now) {
                let since =
                    (monitor.has_recovered()).then(|| format!(" · {}", t!("alarm.recovered")));
                lines.push(words + &since.unwrap_or_default());
            }
        }
        (!lines.is_empty()).then(|| report(t!("alarm.unheard").into(), &lines))
    }

    /// Gives the digest if its time has come. After downtime it comes late, and once.
    pub(super) async fn digest(&self, state: &mut SchedulerState, now: i64) -> Option<Card> {
        let due = self.handles.config.remind.digest?.last_before(now)?;
        if state.digest_since.is_some_and(|since| (due..=now).contains(&since)) {
            return None;
        }
        _ = self.handles.store.set(DIGEST_SINCE, &now.to_string()).await;
        let mut jobs = Vec::new();
        for monitor in state.monitors.values_mut() {
            let tally = monitor.take_tally();
            if tally != Tally::default() || monitor.expectation.is_some() {
                jobs.push((monitor.is_failing(), tally, &monitor.name));
            }
        }
        // A digest that has just been turned on only starts to count.
        let since = state.digest_since.replace(now).filter(|since| *since < due)?;
        jobs.sort_by_key(|(is_failing, tally, name)| (!is_failing, tally.troubles == 0, *name));
        let line = |(is_failing, Tally { successes, troubles }, name)| {
            let line = t!("digest.line", name = name, successes = successes, troubles = troubles);
            if is_failing { format!("{line} · {}", t!("digest.failing")) } else { line.into() }
        };
        let lines: Vec<String> = jobs.into_iter().map(line).collect();
        let mut card = report(t!("digest.title", time = span(now - since)).into(), &lines);
        card.notes.extend(lines.is_empty().then(|| t!("digest.empty").into()));
        let waiting = self.handles.engine.read(Engine::waiting).await.len();
        card.notes.extend((waiting > 0).then(|| t!("pending.title", count = waiting).into()));
        Some(Card { is_silent: true, ..card })
    }
}

pub(super) fn report(title: String, lines: &[String]) -> Card {
    let buttons = vec![Command::Jobs.button(t!("tool.jobs"))];
    Card { text: lines.join("\n"), buttons, ..notice("", title) }
}
