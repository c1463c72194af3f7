//! What people do other than answering: messages, their edits, and commands.

use std::time::Duration;

use crate::Io;
use bots::{Card, File};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{HEADLESS, HOOKED, World};
use crate::command::{Command, Verb};
use crate::event::{Event, SessionCommand};
use crate::ids::SessionId;
use crate::model::{AuditEntry, ChatMessage, Choices, Decision, Edit, MessageSource, Place, Task};
use crate::notice::notice;
use crate::presence::Whereabouts;
use crate::secrets::{Masked, Masker};
use crate::state::Engine;

/// Nothing that is stored or posted may hold this.
pub const SECRET: &str = "ghp_aB3xK9mQ7zT2aB3xK9mQ7zT2aB3xK9mQ7zT2";

impl World {
    pub fn someone_steers(&mut self) {
        let asker = *[HOOKED, HEADLESS].choose(&mut self.random).unwrap();
        let earlier = self.judge.recent_key(&mut self.random);
        let command = match self.random.random_range(0..100) {
            0..35 => return self.write_message(asker, None),
            35..38 => return self.write_message(asker, Some(earlier)),
            38..60 => return self.offer_choices(asker),
            60..74 => return self.amend(earlier),
            74..80 => SessionCommand::Withdraw(earlier),
            80..88 => {
                self.judge.message_hurried(&earlier);
                let asker =
                    self.judge.messages.get(&earlier).map_or(asker, |message| message.asker);
                self.steer(asker, SessionCommand::Release(earlier));
                return;
            }
            88..92 => SessionCommand::Stop(None),
            92 => SessionCommand::Close,
            93..95 => SessionCommand::Keypad,
            95..97 => SessionCommand::Mute(self.random.random()),
            97 => SessionCommand::Watch(self.random.random()),
            _ => SessionCommand::Read,
        };
        self.steer(asker, command);
    }

    pub fn steer(&mut self, asker: usize, command: SessionCommand) -> bool {
        self.send(Event::Steer { session: self.session(asker).id, author: self.author(0), command })
    }

    /// With `repeated`, the chat service delivers that message a second time.
    fn write_message(&mut self, asker: usize, repeated: Option<String>) {
        let (key, asker, text) = match repeated {
            Some(key) => {
                let Some(message) = self
                    .judge
                    .messages
                    .get(&key)
                    .filter(|message| message.session == self.session(message.asker).id)
                else {
                    return;
                };
                let (asker, text) = (message.asker, message.text.clone());
                self.judge.messages.get_mut(&key).unwrap().may_be_late = true;
                (key, asker, text)
            }
            None => {
                let message = self.new_message();
                self.judge.message_written(
                    &message.source.id,
                    asker,
                    self.session(asker).id,
                    &message.text,
                );
                (message.source.id, asker, message.text)
            }
        };
        let source = MessageSource {
            id: key.clone(),
            written_at: self.now().unix,
            command: Some(String::new()),
            ..MessageSource::default()
        };
        if self.steer(
            asker,
            SessionCommand::Queue {
                key: key.clone(),
                task: Task::Message(text),
                source: Some(source),
            },
        ) {
            self.judge.message_accepted(&key);
        }
    }

    /// Its text ends in its key. Some could answer a question, and some hold a secret.
    fn new_message(&mut self) -> ChatMessage {
        let id = format!("m{:02}", self.judge.keys.len());
        self.judge.keys.push(id.clone());
        let words = *["do", "do", "do", "do", "yes", SECRET].choose(&mut self.random).unwrap();
        ChatMessage {
            text: format!("{words} {id}"),
            source: MessageSource { id, ..MessageSource::default() },
        }
    }

    /// The message with this key is edited or deleted.
    fn amend(&mut self, key: String) {
        let edit = self
            .random
            .random_bool(0.5)
            .then(|| Edit { text: format!("edited {key}"), further_parts: 0 });
        let text = edit.as_ref().map(|edit| edit.text.clone());
        if self.send(Event::Amended { source: key.clone(), edit }) && !self.disk.is_behind {
            self.judge.message_amended(&key, text);
        }
    }

    /// A message was written to no session, and a card asks which one it is for.
    fn offer_choices(&mut self, asker: usize) {
        let message = self.new_message();
        let choice = |name: &str| {
            (name.to_owned(), Command::on(&SessionId(name.into()), Verb::Say, &message.text))
        };
        let card = Card {
            key: message.source.id.clone(),
            text: message.text.clone(),
            ..notice("offer", "Which session?")
        };
        let choices = Box::new(Choices { choices: vec![choice("first"), choice("second")], card });
        let author = self.author(asker % 2);
        self.judge.offer_made(&message, &author.service);
        self.send(Event::Offer {
            choices,
            author,
            place: Place::Asked(None),
            message: Some(message),
        });
    }

    pub fn someone_uses_a_command(&mut self) {
        match self.random.random_range(0..6) {
            0 => {
                let here = Whereabouts::Here { until: self.now().unix + 5 };
                let event = match self.random.random_range(0..4) {
                    0 => Event::Whereabouts(Whereabouts::Away),
                    1 => Event::Whereabouts(Whereabouts::ByKeyboard),
                    2 => Event::Whereabouts(here),
                    _ => Event::Typed(Duration::ZERO),
                };
                self.send(event);
            }
            1 => {
                let decision = Decision {
                    id: "new".into(),
                    answer: format!("/new {SECRET}"),
                    ..Decision::default()
                };
                self.send(Event::Audit(Box::new(AuditEntry { decision, ..AuditEntry::default() })));
            }
            2 => self.fetch_file(),
            _ => {
                let waiting = self.engine().map(Engine::waiting).unwrap_or_default();
                if let Some(ask) = waiting.choose(&mut self.random) {
                    self.send(Event::Repost(ask.key.clone()));
                }
            }
        }
    }

    /// A file shares an outbox with the prompts, and must hold none of them up.
    fn fetch_file(&mut self) {
        let card =
            Card { file: Some(File::default()), ..notice(&self.next_number().to_string(), "") };
        if let Some(bridge) = &mut self.bridge {
            bridge.outboxes[0].set_notice(Masked::new(card, &Masker::default()), Place::Own, None);
            bridge.outbox_due[0] = Some(self.time);
        }
    }
}
