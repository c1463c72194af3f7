//! Reminds people of the prompts that are still open.

use std::time::Duration;

use bots::{Button, Card, Entry, MAX_ENTRIES};
use engine::command::Command;
use engine::model::Place;
use engine::{Reminders, WaitingAsk, notice, wording};
use rust_i18n::t;

use super::Handles;
use crate::clock;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub async fn run(Handles { config, engine, publisher, .. }: Handles) {
    let Some(first) = config.first_reminder() else { return };
    let mut reminders = Reminders::new(first, clock::now().unix);
    let mut ringing = engine
        .follow(|engine| {
            let may_ring = |ask: &WaitingAsk| !ask.is_muted && !ask.is_held;
            engine.waiting().into_iter().filter(may_ring).collect::<Vec<_>>()
        })
        .await;
    loop {
        let waiting = ringing.current().await;
        let now = clock::now().unix;
        let is_quiet = config.is_quiet(now);
        if waiting.is_empty() {
            ringing.changed().await;
        } else if !is_quiet && reminders.is_due(now, waiting.iter().map(|ask| ask.opened_at)) {
            let reminder = waiting_card(waiting, "pending.reminder", now);
            for service in publisher.services(|own| own.rings) {
                publisher.tell(service, reminder.clone(), &Place::Own).await;
            }
        }
        tokio::time::sleep(CHECK_INTERVAL).await;
    }
}

/// Lists the open prompts, oldest first. A button reposts a prompt's card at the end of the chat.
pub fn waiting_card(waiting: &[WaitingAsk], title: &str, now: i64) -> Card {
    let mut card = notice("", t!(title, count = waiting.len()));
    for (prompt, number) in waiting.iter().zip(1..) {
        let description =
            Some(format!("{} · {}", wording::span(now - prompt.opened_at), prompt.heading));
        card.entries.push(Entry {
            number,
            label: prompt.question.clone(),
            description,
            ..Entry::default()
        });
        let button = Command::Show(prompt.key.clone()).button(t!("button.show", number = number));
        card.buttons
            .extend((number <= MAX_ENTRIES).then_some(Button { entry: Some(number), ..button }));
    }
    card
}
