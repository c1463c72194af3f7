//! What a person sees and does in a chat.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Chat, Message, OWNER, Said, Service, State, gateway, telegram, unix_time};
use crate::support::{wait_for, wait_until};

const READING_TIME: Duration = Duration::from_millis(900);

fn send_tap(service: Service, state: &mut State, user: i64, card: &Message, data: &str) {
    match service {
        Service::Discord => gateway::tap(state, user, card, data, None),
        Service::Telegram => telegram::tap(state, user, card, data),
    }
}

impl Chat {
    /// The messages without the progress cards, which come and go with an agent's speed.
    pub fn messages(&self) -> Vec<Message> {
        self.state().messages.iter().filter(|message| !message.is_progress()).cloned().collect()
    }

    pub fn progress_cards(&self) -> Vec<Message> {
        self.state().messages.iter().filter(|message| message.is_progress()).cloned().collect()
    }

    /// The newest progress card that shows all of `texts`.
    #[track_caller]
    pub fn progress(&self, texts: &[&str]) -> Message {
        let shows = |card: &Message| texts.iter().all(|text| card.text.contains(text));
        wait_for(&format!("progress with {texts:?}"), || {
            self.progress_cards().into_iter().rfind(shows)
        })
    }

    /// How many cards there have been, beside agents' replies.
    pub fn prompts(&self) -> usize {
        self.messages()
            .iter()
            .filter(|message| !message.text.contains("The turn has ended"))
            .count()
    }

    /// How many messages have made a sound.
    pub fn rings(&self) -> usize {
        self.messages().iter().filter(|message| !message.is_silent).count()
    }

    pub fn fallback_cards(&self) -> usize {
        self.messages().iter().filter(|message| message.text.contains("could not be read")).count()
    }

    pub fn open_cards(&self) -> Vec<Message> {
        self.messages().into_iter().filter(Message::is_open).collect()
    }

    /// The newest open card that shows `text`.
    #[track_caller]
    pub fn card(&self, text: &str) -> Message {
        self.newest_card(&format!("a card with {text:?}"), |card| card.text.contains(text))
    }

    /// The newest card that has this button.
    #[track_caller]
    pub fn card_with(&self, label: &str) -> Message {
        self.newest_card(&format!("a button {label:?}"), |card| card.labels().contains(&label))
    }

    /// The newest that has both. The screen's card can come before a hook takes it over.
    #[track_caller]
    pub fn card_offering(&self, text: &str, label: &str) -> Message {
        let what = format!("a card with {text:?} and a button {label:?}");
        self.newest_card(&what, |card| card.text.contains(text) && card.labels().contains(&label))
    }

    #[track_caller]
    fn newest_card(&self, what: &str, test: impl Fn(&Message) -> bool) -> Message {
        wait_for(what, || self.open_cards().into_iter().rfind(&test))
    }

    /// Taps a button, and again whenever a redraw has voided it, until the card says `outcome`.
    #[track_caller]
    pub fn insist(&self, card: &Message, label: &str, outcome: &str) {
        self.insist_until(card, &[label], |now| !now.is_open() && now.text.contains(outcome));
    }

    /// Also gives the second tap if the card asks for one. A redraw voids the first tap with it.
    #[track_caller]
    pub fn insist_and_confirm(&self, card: &Message, label: &str, outcome: &str) {
        let labels = [label, &format!("Confirm: {label}")];
        self.insist_until(card, &labels, |now| {
            // The end of a card says why it has closed, and a log that is cut keeps this line.
            let has_closed = ["Closed", "Unconfirmed"].iter().any(|own| now.text.contains(own));
            assert!(!has_closed, "the card has closed: {:?}", now.text.lines().last());
            !now.is_open() && now.text.contains(outcome)
        });
    }

    /// Taps the first of `labels` that each new set of buttons has, until the card passes `is_done`.
    #[track_caller]
    pub fn insist_until(
        &self,
        card: &Message,
        labels: &[&str],
        is_done: impl Fn(&Message) -> bool,
    ) {
        let mut tapped = Vec::new();
        wait_until(&format!("the card to take {labels:?}"), || {
            let now = self.once(card, "the card", |_| true);
            let is_offered =
                |label: &&&str| now.labels().iter().any(|own| own.starts_with(**label));
            let label = labels.iter().find(is_offered);
            if let Some(label) = label.filter(|_| !is_done(&now) && now.buttons != tapped) {
                self.tap(&now, label);
                tapped.clone_from(&now.buttons);
            }
            is_done(&now)
        });
    }

    /// The same message, once it passes `test`.
    #[track_caller]
    pub fn once(&self, card: &Message, what: &str, test: impl Fn(&Message) -> bool) -> Message {
        wait_for(what, || self.messages().into_iter().find(|now| now.id == card.id && test(now)))
    }

    /// Waits for the card to lose its buttons and say `outcome`.
    #[track_caller]
    pub fn closed(&self, card: &Message, outcome: &str) -> Message {
        let what = format!("the card to close with {outcome:?}");
        self.once(card, &what, |now| {
            !now.is_open() && now.menu.is_none() && now.text.contains(outcome)
        })
    }

    /// The card once it has buttons again that differ from its old ones.
    #[track_caller]
    pub fn redrawn(&self, card: &Message) -> Message {
        self.once(card, "new buttons", |now| now.is_open() && now.buttons != card.buttons)
    }

    /// Waits for a notice with `text`, and takes it.
    #[track_caller]
    pub fn notice(&self, text: &str) {
        wait_for(&format!("a notice with {text:?}"), || {
            let notices = &mut self.state().notices;
            notices
                .iter()
                .position(|notice| notice.contains(text))
                .map(|index| notices.remove(index))
        });
    }

    /// A bridge that stalls counts the time for reading from later than we do. If it then says that
    /// the button has only just appeared, this does as it says, and taps again.
    #[track_caller]
    pub fn tap(&self, card: &Message, label: &str) {
        self.read_first(card);
        let data = card.data(label).to_owned();
        let follows_tap = self.state().taps > 0;
        self.tap_as(OWNER, card, &data);
        if !follows_tap {
            return;
        }
        let (service, card, taps) = (self.service, card.clone(), self.state().taps);
        let state = Arc::downgrade(&self.state);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(READING_TIME);
                let Some(state) = state.upgrade() else { return };
                let Some(mut state) = state.lock().ok().filter(|own| own.taps == taps) else {
                    return;
                };
                if state.notices.extract_if(.., |own| own.contains("only just appeared")).count()
                    > 0
                {
                    send_tap(service, &mut state, OWNER, &card, &data);
                }
            }
        });
    }

    /// After a tap, a person must have had time to read new buttons, or the bridge takes the next
    /// tap for half of a double tap. The earlier one may have reached it late, as after a restart.
    pub fn read_first(&self, card: &Message) {
        let (noticed, has_tapped) = {
            let state = &mut *self.state();
            (
                *state.noticed.entry(card.buttons.clone()).or_insert_with(Instant::now),
                state.taps > 0,
            )
        };
        if has_tapped {
            std::thread::sleep(READING_TIME.saturating_sub(noticed.elapsed()));
        }
    }

    /// Only Discord tells a bot that the owner has deleted a message.
    pub fn delete(&self, beside: &Message, id: i64) {
        gateway::delete(&mut self.state(), beside.chat, id);
    }

    fn note_tap(&self, card: &Message) {
        self.state().taps += 1;
        // Buttons that go and come back are new again.
        self.state().noticed.retain(|buttons, _| *buttons == card.buttons);
    }

    pub fn tap_as(&self, user: i64, card: &Message, data: &str) {
        self.note_tap(card);
        send_tap(self.service, &mut self.state(), user, card, data);
    }

    /// Taps a button that asks for text, and gives it.
    #[track_caller]
    pub fn write(&self, card: &Message, label: &str, text: &str) {
        self.tap(card, label);
        match self.service {
            Service::Discord => {
                let modal = wait_for("a modal", || self.state().discord.modal.take());
                gateway::submit(&mut self.state(), card, &modal, text);
            }
            Service::Telegram => {
                let question =
                    wait_for("a request for text", || self.state().telegram.question.take());
                self.reply(&question, text);
            }
        }
    }

    /// Ticks exactly these labels, and gives the card once it shows that.
    #[track_caller]
    pub fn choose(&self, card: &Message, wish: &[&str]) -> Message {
        let is_wished = |(label, on): &(&str, bool)| wish.contains(label) == *on;
        if card.menu.is_none() {
            for (label, on) in card.ticks().into_iter().filter(|tick| !is_wished(tick)) {
                self.tap(card, &format!("{} {label}", if on { '☑' } else { '☐' }));
            }
        }
        let mut now = card.clone();
        let mut used_menu = None;
        wait_until("the ticks", || {
            // A redraw voids a choice in the old menu.
            if let Some((data, entries)) = &now.menu
                && used_menu.replace(data.clone()).as_ref() != Some(data)
            {
                let chosen = entries.iter().filter(|(label, ..)| wish.contains(&label.as_str()));
                let values = chosen.map(|entry| entry.1.as_str()).collect();
                self.read_first(&now);
                self.note_tap(&now);
                gateway::tap(&mut self.state(), OWNER, &now, data, Some(values));
            }
            now = self.once(card, "the card", |_| true);
            now.is_open() && now.ticks().iter().all(is_wished)
        });
        now
    }

    pub fn reply(&self, card: &Message, text: &str) {
        self.say(OWNER, text, Some(card), unix_time());
    }

    pub fn say(&self, user: i64, text: &str, to: Option<&Message>, sent_at: i64) {
        self.send(Said { user, text, to, beside: to, sent_at, ..Said::default() });
    }

    /// The owner writes in the direct chat.
    pub fn tell(&self, text: &str) {
        self.say(OWNER, text, None, unix_time());
    }

    /// The owner writes where `card` is, without replying to it.
    pub fn tell_beside(&self, card: &Message, text: &str) {
        self.send(Said { text, ..Said::beside(card) });
    }

    pub fn send(&self, said: Said) {
        match self.service {
            Service::Discord => gateway::say(&mut self.state(), said, self.address),
            Service::Telegram => telegram::say(&mut self.state(), said),
        }
    }

    /// The newest message that shows all of `texts`.
    #[track_caller]
    pub fn message(&self, texts: &[&str]) -> Message {
        let shows = |message: &Message| texts.iter().all(|text| message.text.contains(text));
        wait_for(&format!("a message with {texts:?}"), || self.messages().into_iter().rfind(shows))
    }

    /// Waits for a file that holds `text`. Uploads do not keep their order with other messages.
    #[track_caller]
    pub fn file_with(&self, text: &str) -> String {
        wait_for(&format!("a file with {text:?}"), || {
            self.messages().into_iter().filter_map(|own| own.file).rfind(|file| file.contains(text))
        })
    }

    /// Picks a command from the service's menu.
    pub fn command(&self, name: &str, argument: Option<&str>) {
        wait_until("the menu", || self.state().commands.iter().any(|command| command == name));
        match self.service {
            Service::Discord => gateway::command(&mut self.state(), name, argument),
            Service::Telegram => self.say(
                OWNER,
                &format!("/{name}@bridge_bot {}", argument.unwrap_or("")),
                None,
                unix_time(),
            ),
        }
    }

    /// The first message with `text` that comes after `act` has begun.
    #[track_caller]
    pub fn after(&self, text: &str, act: impl FnOnce()) -> Message {
        let known = self.messages().len();
        act();
        wait_for(&format!("a new message with {text:?}"), || {
            self.messages().into_iter().skip(known).find(|message| message.text.contains(text))
        })
    }
}
