//! The end of a history: the faults stop, and nothing may have been lost.

use std::time::Duration;

use bots::Purpose;

use super::judge::asker_of;
use super::tmux::tmux_clock;
use super::{HEADLESS, HOOKED, OUTSIDE, World};
use crate::event::{Event, SessionCommand};
use crate::state::Engine;

/// This is long enough for every outage to end, and for the keypad to be put away.
const RECOVERY: Duration = Duration::from_secs(200);
/// This is long enough for every card of choices to expire.
const EXPIRY: Duration = Duration::from_secs(1300);

impl World {
    pub fn check_the_end(&mut self) {
        self.has_faults = false;
        if self.bridge.is_none() {
            self.start();
        }
        // A hook whose dialog the keyboard has answered does not outlast its turn.
        if let Some(request) = self.agent(HOOKED).stale_request.take() {
            self.send(Event::Withdrawn(request));
        }
        self.run_for(RECOVERY);
        if self.has_agents {
            self.check_choices();
        }
        for asker in self.panes().into_iter().chain(self.has_agents.then_some(OUTSIDE)) {
            self.check_prompt(asker);
        }
        if self.has_agents {
            self.check_messages();
            self.run_for(EXPIRY);
            let has_buttons = self.chats.iter().any(|chat| chat.live_cards().next().is_some());
            self.judge.require(!has_buttons, "a card keeps its buttons when nothing is asked");
        }
        self.judge.check_updates_at_rest();
        self.judge.check_progress_at_rest();
    }

    /// An open prompt has one live card on each service, and a tap on that card gets through.
    fn check_prompt(&mut self, asker: usize) {
        let serial = self.serial(asker);
        let listed = self.engine().into_iter().flat_map(Engine::listings);
        let ids: Vec<String> = listed
            .filter(|ask| asker_of(ask.session.pane.as_ref()) == asker)
            .map(|ask| ask.card.id.clone())
            .collect();
        self.judge.require(
            ids.len() == usize::from(serial.is_some()),
            "a prompt has no ask, or an ask no prompt",
        );
        for chat in &self.chats {
            self.judge.require(
                chat.shows_only(asker, ids.first().map(String::as_str)),
                "the live cards are not one for each prompt",
            );
        }
        let Some(serial) = serial else { return };
        // The first tap may only go back from a confirmation.
        for _ in 0..2 {
            let cards =
                self.chats[asker % 2].messages.iter().filter_map(|message| message.versions.last());
            if let Some(card) = cards.rev().find(|card| card.id == ids[0] && card.open).cloned() {
                self.answer_plainly(asker % 2, card);
            }
        }
        self.run_for(Duration::from_secs(10));
        self.judge.require(self.judge.was_answered(serial), "a tap on a live card was lost");
        self.judge.count("last_tap_checked");
    }

    /// The first card of choices that still has buttons works. The others are left to expire.
    fn check_choices(&mut self) {
        for chat in 0..2 {
            let card =
                self.chats[chat].live_cards().find(|card| card.purpose == Purpose::Note).cloned();
            if let Some(card) = card {
                self.answer_plainly(chat, card.clone());
                self.judge
                    .require(self.judge.has_run(&card.key), "a card of choices has dead buttons");
                self.judge.count("last_choice_checked");
            }
        }
    }

    /// Once the agents are at rest, every message gets to its end.
    fn check_messages(&mut self) {
        for _ in 0..self.judge.keys.len() + 2 {
            for asker in [HOOKED, HEADLESS] {
                let now = self.time;
                let agent = self.agent(asker);
                if !std::mem::take(&mut agent.text).is_empty() {
                    agent.typed_at = tmux_clock(now);
                }
                self.end_turn(asker);
            }
            self.run_for(Duration::from_secs(6));
            for (key, asker) in self.judge.held_messages() {
                self.steer(asker, SessionCommand::Release(key));
            }
            self.run_for(Duration::from_secs(15));
            let sessions = self.engine().map(Engine::sessions).unwrap_or_default();
            if sessions.iter().all(|session| session.queued == 0 && !session.has_open_turn) {
                break;
            }
        }
        self.judge.check_messages_at_rest();
    }
}
