//! Decides whether a typed message is a command, an answer to a card, or text for an agent.

use std::time::Duration;

use bots::{MAX_FILE_BYTES, Message, MessageRef, Upload};
use engine::command::{Addressee, Command, Verb};
use engine::model::{Actor, ChatMessage, Edit, MessageSource, Place};
use engine::{AnswerAttempt, Event, Refusal, SessionId, tag};
use rust_i18n::t;

use super::ServiceTask;
use super::incoming::CommandRequest;
use crate::clock;
use crate::files::{self, Received};
use crate::runtime::commands::Caller;

/// How long a card must have been there for text beside it to be meant for it.
const READING_TIME: Duration = Duration::from_secs(2);

impl ServiceTask {
    /// Gives the command that the message stands for, unless it was handled as an answer.
    pub(super) async fn read(
        &self,
        actor: Actor,
        message: Message,
    ) -> Result<Option<CommandRequest>, Refusal> {
        let card = self.key_of(message.reply_to.as_ref()).await;
        let session = match self.session_of(&message).await {
            None if message.reply_to.is_none() && !is_command(&message) => {
                let last_speaker = self.outbox().last_speaker.clone();
                self.commands.only_agent(&message.text, &actor.scope, last_speaker).await
            }
            session => session,
        };
        let for_agent = self.for_agent(&message);
        let source = self.source_of(&message, session.as_ref()).await;
        let Message { id, text, files, spot, sent_at, reply_to, .. } = message;
        let place = self.place_of(&spot, &actor.author.user).await;
        let is_elsewhere = place.is_none();
        let mut caller = Caller {
            actor,
            place: place.unwrap_or(Place::Asked(None)),
            session,
            key: tag(&format!("{} {} {sent_at} {text}", self.name, id.0)),
            files: Vec::new(),
            message: Some(ChatMessage { source, text: for_agent.clone() }),
        };
        if let Some(session) = &caller.session {
            self.remember(&id, session).await;
        }
        let after_slash = text.strip_prefix('/').filter(|_| files.is_empty());
        let command = match (after_slash.and_then(Command::parse), card) {
            (Some(command), _) => command,
            _ if text.is_empty() && files.is_empty() => {
                let may_be_withheld = self.capabilities.may_withhold_text && !spot.is_direct;
                let words = if may_be_withheld { "refusal.unreadable" } else { "refusal.no_text" };
                return Err(Refusal::notice(t!(words)));
            }
            _ if files.iter().any(|file| file.is_voice) => {
                self.commands.check_voice(&caller)?;
                for upload in files.into_iter().filter(|file| file.is_voice).take(1) {
                    caller.files.push(self.download(upload).await?);
                }
                Command::Transcribe
            }
            // To a text prompt, "/tmp" is an answer.
            (None, Some(key)) if files.is_empty() => {
                let reply = AnswerAttempt::Reply { key: key.clone(), text, sent_at };
                match (
                    self.try_as_answer(&caller, reply, Some(key), for_agent.clone()).await,
                    &caller.session,
                ) {
                    // A reply to a pipeline's gate is a question for its agent.
                    (Err(Refusal::NotAnAnswer), Some(session)) => {
                        Command::on(session, Verb::Say, &for_agent)
                    }
                    (Err(Refusal::NotAnAnswer), None) => {
                        return Err(Refusal::notice(t!("focus.no_agent_to_ask")));
                    }
                    (answered, _) => return answered.map(|()| None),
                }
            }
            (None, _) if let Some(name) = after_slash.and_then(command_name) => {
                return Err(Refusal::notice(t!("help.unknown", name = name)));
            }
            (None, _) if caller.session.is_none() && !files.is_empty() => {
                return Err(Refusal::notice(t!("file.no_session")));
            }
            (None, _) => {
                if let Some(session) = caller.session.clone().filter(|_| files.is_empty()) {
                    let (open, is_read) = self.open_prompt(&session, sent_at);
                    // A reply to another message is not meant for the card.
                    let seen = open.clone().filter(|_| is_read && reply_to.is_none());
                    let remark = AnswerAttempt::Remark { session, seen, text, sent_at };
                    match self.try_as_answer(&caller, remark, open, for_agent.clone()).await {
                        Err(Refusal::NotAnAnswer) => {}
                        answered => return answered.map(|()| None),
                    }
                }
                for upload in files {
                    caller.files.push(self.download(upload).await?);
                }
                let to = caller.session.clone().map_or(Addressee::Unnamed, Addressee::Known);
                Command::Session { to, verb: Verb::Say, argument: for_agent }
            }
        };
        Ok(Some(CommandRequest { command, caller, is_elsewhere, is_chosen: false }))
    }

    /// If the text is unclear, this asks what the caller has meant. A reply to that question is
    /// another try at the prompt with the key `prompt`.
    async fn try_as_answer(
        &self,
        caller: &Caller,
        attempt: AnswerAttempt,
        prompt: Option<String>,
        text: String,
    ) -> Result<(), Refusal> {
        let (why, offer) = match self.commands.answer(caller.actor.clone(), attempt).await {
            Err(Refusal::Unclear { why, offer }) => (why, offer),
            answered => return answered.map(drop),
        };
        if let Some(prompt) = prompt {
            self.outbox().ask_back(caller.key.clone(), prompt);
        }
        self.commands
            .ask_what_was_meant(caller, text, why, offer.map(|offer| *offer))
            .await
            .map_or(Ok(()), |line| Err(Refusal::notice(line)))
    }

    /// Passes an edit on to wherever the message waits. `None` means that the message was deleted.
    pub(super) async fn amend(
        &self,
        message: &MessageRef,
        edited: Option<&Message>,
    ) -> Result<(), Refusal> {
        let edit = edited.map(|edited| Edit {
            text: self.for_agent(edited),
            further_parts: edited.further_parts,
        });
        self.handles
            .engine
            .send(Event::Amended { source: self.source_id(message), edit })
            .await
            .map(drop)
    }

    fn source_id(&self, message: &MessageRef) -> String {
        format!("{} {}", self.name, message.0)
    }

    /// Gives the text for an agent, below the fragment that it quotes. It keeps its markup unless
    /// it is a command or holds a secret, because markup around a secret would keep it from being
    /// masked.
    fn for_agent(&self, Message { text, marked_up, quote, .. }: &Message) -> String {
        if text.strip_prefix('/').and_then(Command::parse).is_some() {
            return text.clone();
        }
        let own = marked_up.as_ref().filter(|_| self.handles.masker.find(text).is_empty());
        let quoted = |quote: &String| format!("> {}\n\n", quote.trim().replace('\n', "\n> "));
        quote.as_ref().map(quoted).unwrap_or_default() + own.unwrap_or(text)
    }

    /// The key of the session's open card, and whether it could be read before `sent_at`.
    fn open_prompt(&self, session: &SessionId, sent_at: i64) -> (Option<String>, bool) {
        let outbox = self.outbox();
        let now = clock::now();
        let Some((key, shown_at)) = outbox.prompt_of(session) else { return (None, false) };
        let on_its_way = Duration::from_secs((now.unix - sent_at).max(0) as u64);
        let is_read = shown_at.is_some_and(|at| at + READING_TIME + on_its_way <= now.steady);
        (Some(key.to_owned()), is_read)
    }

    async fn source_of(&self, message: &Message, session: Option<&SessionId>) -> MessageSource {
        // Someone who replies to an older message of the session may not have read the later ones.
        let mut written_at = message.sent_at;
        if let Some((to, session)) = message.reply_to.as_ref().zip(session)
            && let Ok(Some(last)) = self.handles.store.last_post(self.name, session).await
            && last != *to
        {
            written_at = 0;
        }
        MessageSource {
            id: self.source_id(&message.id),
            written_at,
            further_parts: message.further_parts,
            ..MessageSource::default()
        }
    }

    async fn download(&self, upload: Upload) -> Result<Received, Refusal> {
        if upload.size > MAX_FILE_BYTES {
            return Err(Refusal::notice(files::too_large()));
        }
        let name = upload.name.clone();
        let fetched = self.connector.fetch(upload).await;
        let content =
            fetched.map_err(|cause| Refusal::notice(t!("file.not_fetched", cause = cause)))?;
        Ok(Received { name, content })
    }

    async fn key_of(&self, message: Option<&MessageRef>) -> Option<String> {
        let message = message?;
        let known = || self.outbox().key_of(message).map(str::to_owned);
        if known().is_none() {
            drop(self.sending.lock().await);
        }
        known()
    }
}

fn is_command(message: &Message) -> bool {
    message.files.is_empty() && message.text.strip_prefix('/').and_then(command_name).is_some()
}

/// Gives the first word, if it looks like a command and not like a path.
fn command_name(after_slash: &str) -> Option<&str> {
    let word = after_slash.split(|c: char| c.is_whitespace() || c == '@').next()?;
    (!word.is_empty() && !word.contains(['/', '.'])).then_some(word)
}
