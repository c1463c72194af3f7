//! Seeded histories of messages to a model agent, which works, asks, gets drafts and exits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Facts, Input, Key, Profiles, Screen, last_turn, read};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::SessionCommand;
use super::saved::{SavedSession, Task};
use crate::Engine;
use crate::event::{Event, Now, Press, SendResult};
use crate::model::Actor;
use crate::terminal::{PaneId, Snapshot, Status};

const HISTORIES: u64 = 150;
const STEPS: usize = 400;
const STEP: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Doing {
    #[default]
    Resting,
    Working,
    Asking,
    Gone,
}

#[derive(Default)]
struct Agent {
    doing: Doing,
    /// In its input box.
    text: String,
    typed_at: i64,
    has_lost_enter: bool,
    submitted: Vec<String>,
}

impl Agent {
    fn screen(&self) -> String {
        let rule = "─".repeat(40);
        let footer = match self.doing {
            Doing::Gone => return "$ ".into(),
            Doing::Asking => {
                return format!(
                    "{rule}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel · Tab to amend"
                );
            }
            Doing::Working => "esc to interrupt",
            Doing::Resting => "? for shortcuts",
        };
        format!("{rule}\n❯\u{a0}{}\n{rule}\n  ⏸ manual mode on · {footer}", self.text)
    }

    fn take(&mut self, input: Input) {
        assert!(
            matches!(self.doing, Doing::Resting | Doing::Working),
            "{input:?} while {:?}",
            self.doing
        );
        assert!(!self.text.contains("draft"), "{input:?} on top of a draft");
        match input {
            Input::Paste(text) => assert_eq!(std::mem::replace(&mut self.text, text), ""),
            // In an empty box it would end the agent.
            Input::Key(Key::Control('c')) => assert_ne!(std::mem::take(&mut self.text), ""),
            Input::Key(Key::Enter) => {
                self.submitted.push(std::mem::take(&mut self.text));
                self.doing = Doing::Working;
            }
            other => panic!("{other:?}"),
        }
    }
}

struct History {
    random: StdRng,
    engine: Engine,
    agent: Agent,
    now: Now,
    stored: Option<SavedSession>,
    press: Option<Press>,
    /// What each message's card says.
    fates: BTreeMap<String, String>,
}

impl History {
    fn handle(&mut self, event: Event) -> bool {
        let effects = self.engine.handle(event, self.now);
        effects.memories.into_iter().for_each(|(_, saved)| self.stored = saved);
        self.fates
            .extend(effects.notes.into_iter().map(|note| (note.card.key, note.card.question)));
        self.press = self.press.take().or(effects.press);
        effects.refusal.is_none()
    }

    fn wish(&mut self, wish: SessionCommand) -> bool {
        let actor = Actor::default();
        self.handle(Event::SessionCommand { session: PaneId::default().key(), actor, wish })
    }

    /// The watcher's turn: the key that is due, as tmux would guard it, and then a look.
    fn watch(&mut self, drops_key: bool) {
        self.now.steady += STEP;
        self.now.unix = 1000 + self.now.steady.as_secs() as i64;
        if let Some(Press { snapshot, input, .. }) = self.press.take() {
            let is_fresh = snapshot.capture == self.agent.screen();
            self.agent.has_lost_enter = drops_key && input == Input::Key(Key::Enter);
            if is_fresh && !drops_key {
                self.agent.take(input);
            }
            self.handle(Event::KeySent {
                pane: snapshot.pane.clone(),
                result: if is_fresh { SendResult::Sent } else { SendResult::Stale },
            });
        }
        let (capture, mut facts) = (self.agent.screen(), Facts::default());
        facts.current_command =
            Some(if self.agent.doing == Doing::Gone { "bash" } else { "claude" }.into());
        let screen = Screen::decode(capture.as_bytes()).unwrap();
        let (reading, turn) = (
            read(&screen, &facts, Profiles::built_in()),
            last_turn(&screen, &facts, Profiles::built_in()),
        );
        let status = Status { facts, typed_at: self.agent.typed_at, ..Status::default() };
        let (pane, Now { steady: taken, unix: clock }) = (PaneId::default(), self.now);
        self.handle(Event::Seen(Arc::new(Snapshot {
            pane,
            taken,
            clock,
            status,
            capture,
            reading,
            turn,
        })));
    }

    fn crash(&mut self) {
        if let Some(Press { snapshot, input, .. }) = self.press.take()
            && self.random.random()
            && snapshot.capture == self.agent.screen()
        {
            self.agent.take(input);
        }
        self.engine = engine(self.random.random());
        if let Some(saved) = self.stored.clone() {
            self.handle(Event::Remembered(PaneId::default(), Box::new(saved)));
        }
    }
}

fn engine(seed: u64) -> Engine {
    Engine::new(Arc::default(), Duration::ZERO, StdRng::seed_from_u64(seed))
}

/// Gives how many messages were delivered.
fn play(seed: u64) -> usize {
    let (random, agent, now, fates) =
        (StdRng::seed_from_u64(seed), Agent::default(), Now::default(), BTreeMap::new());
    let mut history =
        History { random, engine: engine(seed), agent, now, stored: None, press: None, fates };
    let mut written: Vec<String> = Vec::new();
    for step in 0..STEPS {
        let (dice, agent) = (history.random.random_range(0..200), &mut history.agent);
        let old = written.get(history.random.random_range(0..=written.len())).cloned();
        match (dice, agent.doing, old) {
            (0..30, Doing::Working, _) => agent.doing = Doing::Resting,
            // One that comes just as an Enter is lost cannot be told from its effect.
            (30..34, Doing::Working | Doing::Resting, _) if !agent.has_lost_enter => {
                agent.doing = Doing::Asking
            }
            (0..40, Doing::Asking, _) => agent.doing = Doing::Working,
            (0..40, Doing::Gone, _) => agent.doing = Doing::Resting,
            (40, ..) => (agent.doing, agent.text) = (Doing::Gone, String::new()),
            (41..43, ..) => {
                (agent.text, agent.typed_at) = (format!("{}draft", agent.text), history.now.unix)
            }
            (43..60, ..) if agent.text.contains("draft") => {
                (agent.text, agent.typed_at) = (String::new(), history.now.unix)
            }
            (60..63, ..) => history.crash(),
            (63..65, _, Some(key)) => _ = history.wish(SessionCommand::Withdraw(key)),
            (65..73, _, old) => {
                // Some are delivered twice.
                let key = old.filter(|key| dice == 65 && Some(key) == written.last());
                let key = key.unwrap_or(format!("message {step:03}"));
                if history.wish(SessionCommand::Queue {
                    key: key.clone(),
                    task: Task::Message(key.clone()),
                    source: None,
                }) && !written.contains(&key)
                {
                    written.push(key);
                }
            }
            _ => {}
        }
        history.watch(dice > 190);
    }
    for step in 0..STEPS {
        if step % 100 == 0 {
            (history.agent.text, history.agent.typed_at) = (String::new(), history.now.unix);
        }
        history.agent.doing = Doing::Resting;
        history.watch(false);
    }

    let submitted = &history.agent.submitted;
    assert!(submitted.is_sorted_by(|a, b| a < b), "seed {seed}: {submitted:?}");
    for key in &written {
        let (status, has_arrived) = (&history.fates[key], submitted.contains(key));
        let is_true = match status.as_str() {
            "✅ Delivered." => has_arrived,
            _ if status.starts_with("⚠ Not sent") || status == "Withdrawn." => !has_arrived,
            _ => status.starts_with('⚠'),
        };
        assert!(is_true, "seed {seed}: {key} ended as {status:?}");
    }
    submitted.len()
}

#[test]
fn a_message_goes_only_into_an_empty_box_in_order_and_at_most_once() {
    assert!((0..HISTORIES).map(play).sum::<usize>() > HISTORIES as usize * 5);
}
