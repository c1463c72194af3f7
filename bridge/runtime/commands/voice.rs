//! Shows the text of a voice note, and offers to send it. Speech is often misheard, so that text
//! goes nowhere without a tap, and then only as a message.

use anyhow::{Context, Result};
use bots::Card;
use engine::command::{Command, Verb};
use engine::scope::Can;
use engine::{Refusal, notice};
use rust_i18n::t;

use super::sessions::ask_which;
use super::{Caller, Commands, Reply};
use crate::speech;

impl Commands {
    /// Refuses a voice note that is not worth downloading.
    pub fn check_voice(&self, caller: &Caller) -> Result<(), Refusal> {
        if caller.actor.scope.can < Can::All {
            return Err(Refusal::notice(t!("refusal.scope")));
        }
        let command = self.handles.config.voice.command();
        command.map(drop).ok_or_else(|| Refusal::notice(t!("voice.no_command")))
    }

    pub(super) async fn offer_voice_note(&self, caller: &Caller) -> Result<Reply> {
        let note = caller.files.first().context("there is no voice note")?;
        let turn = self.transcribing.lock().await;
        let heard = speech::run(&note.content, &self.handles.config).await?;
        drop(turn);
        let caption = caller.message.as_ref().map_or("", |message| &message.text);
        let text = format!("{caption}\n{heard}").trim().to_owned();

        let mut agents = self.handles.engine.sessions().await;
        agents.retain(|session| {
            session.is_agent
                && caller.actor.scope.covers(&session.info.location)
                && caller.session.as_ref().is_none_or(|id| *id == session.info.id)
        });
        Ok(match &agents[..] {
            [] => Reply::card(Card { text, ..notice("", t!("voice.no_agent")) }),
            [agent] => {
                let send = Command::on(&agent.info.id, Verb::Say, &text);
                // A note that is delivered twice raises one card.
                let key = caller.key.clone();
                let card = Card { key, text, ..agent.info.notice(t!("voice.heard")) };
                Reply::choices(card, [(t!("voice.send").into(), send)])
            }
            _ => ask_which(agents.iter().collect(), Verb::Say, &text),
        })
    }
}
