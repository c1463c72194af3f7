//! Carries out the commands that act on one session.

use std::fmt::Write;

use anyhow::{Result, anyhow};
use bots::{Card, File};
use engine::command::{Command, Verb};
use engine::model::{ChatMessage, MessageSource, Task, Verdict};
use engine::scope::Can;
use engine::terminal::Closing;
use engine::wording::mode_name;
use engine::{Engine, Event, Refusal, SessionCommand, SessionId, SessionView};
use pane_parser::Mode;
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::{Caller, Commands, PANE_CHANGE_WAIT, Reply, conversation};
use crate::runtime::board;
use crate::runtime::engine_handle::EngineMessage;
use crate::{files, screenshot};

const MODES: [(&str, Mode); 4] =
    [("ask", Mode::Ask), ("edits", Mode::Edits), ("plan", Mode::Plan), ("auto", Mode::Auto)];

impl Commands {
    pub(super) async fn control(
        &self,
        session: &SessionView,
        verb: Verb,
        argument: &str,
        caller: &Caller,
    ) -> Result<Reply> {
        let needed = if matches!(
            verb,
            Verb::Session | Verb::Read | Verb::Screen | Verb::Diff | Verb::History | Verb::Usage
        ) {
            Can::View
        } else {
            Can::All
        };
        caller.actor.scope.require(needed, Some(&session.info.location))?;
        let needs_files =
            matches!(verb, Verb::Get | Verb::Diff | Verb::Undo) || !caller.files.is_empty();
        anyhow::ensure!(
            !needs_files || session.info.location.local_path().is_some(),
            t!("host.no_files").into_owned()
        );
        let id = &session.info.id;
        let queue = |task| SessionCommand::Queue {
            key: caller.key.clone(),
            source: source_of(&task, argument, caller),
            task,
        };
        let (command, reply) = match verb {
            Verb::Screen => return self.screen(session).await.map(Reply::card),
            Verb::Get => return self.get(session, argument).await.map(Reply::card),
            Verb::Diff => return self.diff(session, caller).await,
            Verb::Undo => return self.undo_last(session, caller).await,
            Verb::Close => {
                let notes = vec![board::status(session, None), t!("session.close_note").into()];
                let card = Card { notes, ..session.info.notice(t!("session.close")) };
                return Ok(Reply::choices(
                    card,
                    [(t!("button.close").into(), Command::Close(id.clone()))],
                ));
            }
            Verb::Session => (SessionCommand::Read, Reply::card(self.session_card(session))),
            Verb::Read => (SessionCommand::Read, Reply::Nothing),
            Verb::Keys => (SessionCommand::Keypad, Reply::Nothing),
            Verb::Mute => (SessionCommand::Mute(true), Reply::line(t!("session.muted"))),
            Verb::Unmute => (SessionCommand::Mute(false), Reply::line(t!("session.unmuted"))),
            Verb::Watch => {
                let mut card = session.info.notice(t!("watch.on"));
                card.buttons.push(Command::on(id, Verb::Unwatch, "").button(t!("button.unwatch")));
                (SessionCommand::Watch(true), Reply::card(card))
            }
            Verb::Unwatch => (SessionCommand::Watch(false), Reply::line(t!("watch.off"))),
            Verb::Withdraw => (SessionCommand::Withdraw(argument.to_owned()), Reply::Nothing),
            Verb::Release => (SessionCommand::Release(argument.to_owned()), Reply::Nothing),
            Verb::Stop
                if !session.is_agent
                    && let Some(run) = self.scheduler.run_in(&session.snapshot.pane).await =>
            {
                return self.scheduler.stop(&run).await.map(Reply::Line);
            }
            _ if !session.is_agent => return Err(Refusal::notice(t!("refusal.no_agent")).into()),
            Verb::History => return Ok(Reply::card(self.history(session, argument))),
            Verb::Usage => return Ok(Reply::card(conversation::usage(session))),
            Verb::Stop => {
                // Only the button of a progress card has an argument, which is that card's key.
                let card = Some(argument.to_owned()).filter(|key| !key.is_empty());
                (SessionCommand::Stop(card), Reply::Nothing)
            }
            Verb::Model if argument.is_empty() && !session.models.is_empty() => {
                return Ok(conversation::offer_models(session));
            }
            Verb::Say => {
                (queue(Task::Message(with_files(session, argument, caller)?)), Reply::Nothing)
            }
            Verb::Clear | Verb::Compact | Verb::Model => {
                (queue(Task::Command(format!("/{verb} {argument}"))), Reply::Nothing)
            }
            Verb::Agent => (
                queue(Task::Command(format!("/{}", argument.trim_start_matches('/')))),
                Reply::Nothing,
            ),
            Verb::Mode if argument.is_empty() => return Ok(offer_modes(session)),
            Verb::Mode => (queue(Task::Mode(mode_named(argument)?)), Reply::Nothing),
        };
        let author = caller.actor.author.clone();
        self.handles.engine.send(Event::Steer { session: id.clone(), author, command }).await?;
        Ok(reply)
    }

    /// Closes a session whose closing has been confirmed.
    pub(super) async fn close(&self, id: &SessionId, caller: &Caller) -> Result<Reply> {
        let Some(SessionView { info, snapshot, .. }) = self.handles.engine.session(id).await else {
            return Err(self.why_missing().await);
        };
        caller.actor.scope.require(Can::All, Some(&info.location))?;
        let may_close = snapshot.way_to_close() != Closing::Refused;
        anyhow::ensure!(may_close, t!("session.close_would_answer").into_owned());
        let author = caller.actor.author.clone();
        let closing = Event::Steer { session: id.clone(), author, command: SessionCommand::Close };
        self.handles.engine.send(closing).await?;
        match self.scheduler.run_in(&snapshot.pane).await {
            // A run that a person has stopped raises no alarm.
            Some(run) => _ = self.scheduler.stop(&run).await?,
            None => {
                self.handles.engine.enqueue(EngineMessage::ClosePane(snapshot.pane.clone())).await
            }
        }
        let is_gone = |all: &Vec<SessionView>| all.iter().all(|other| other.info.id != *id);
        let sessions =
            self.handles.engine.wait_for(PANE_CHANGE_WAIT, Engine::sessions, is_gone).await;
        let is_done = is_gone(&sessions);
        let name = if is_done { "closed" } else { "not_closed" };
        let text: String = t!(format!("session.{name}")).into();
        self.audit("/close".into(), Verdict { is_done, name, text: text.clone() }, &info, caller)
            .await;
        Ok(Reply::Line(text))
    }

    fn session_card(&self, session: &SessionView) -> Card {
        let mut card = session.info.notice(board::status(session, None));
        self.put_last_reply_on(&mut card, session);
        card.notes.extend(session.is_agent.then(|| t!("session.how").into()));
        card.buttons.extend(
            session
                .card
                .as_ref()
                .map(|open| Command::Show(open.key.clone()).button(t!("button.prompt"))),
        );
        let for_agent = [
            (Verb::Stop, t!("tool.stop")),
            (Verb::History, t!("tool.history")),
            (Verb::Mode, t!("tool.mode")),
            (Verb::Model, t!("tool.model")),
            (Verb::Diff, t!("tool.diff")),
        ];
        let mute = if session.is_muted {
            (Verb::Unmute, t!("button.unmute"))
        } else {
            (Verb::Mute, t!("button.mute"))
        };
        let for_all = [
            (Verb::Screen, t!("tool.screen")),
            (Verb::Keys, t!("tool.keys")),
            mute,
            (Verb::Close, t!("button.close")),
        ];
        let is_watchable = session.is_running_command && !session.is_agent;
        let watch = is_watchable.then(|| (Verb::Watch, t!("button.watch")));
        let own = for_agent.into_iter().filter(|_| session.is_agent).chain(watch);
        for (verb, label) in own.chain(for_all) {
            card.buttons.push(Command::on(&session.info.id, verb, "").button(label));
        }
        card
    }

    async fn screen(&self, session: &SessionView) -> Result<Card> {
        let snapshot = session.snapshot.clone();
        let masker = self.handles.masker.clone();
        let picture = spawn_blocking(move || {
            screenshot::draw(&snapshot.screen(), snapshot.status.facts.cols?, &masker)
        })
        .await?;
        let mut card = session.info.notice(t!("screen.title"));
        match picture {
            Some(picture) => {
                card.notes.extend(picture.is_cut.then(|| t!("screen.cut").into()));
                files::put_on(
                    &mut card,
                    File { name: "screen.png".into(), is_picture: true, bytes: picture.png.into() },
                );
            }
            None => {
                card.body = engine::terminal::picture::draw(&session.snapshot.screen());
                card.notes.push(t!("screen.no_fonts").into());
            }
        }
        Ok(card)
    }

    async fn get(&self, session: &SessionView, path: &str) -> Result<Card> {
        let mut card = session.info.notice("");
        files::attach(
            &mut card,
            session.info.location.path.clone(),
            path.to_owned(),
            &self.handles.config,
        )
        .await?;
        Ok(card)
    }
}

fn offer_modes(session: &SessionView) -> Reply {
    let is_other = |mode: &Mode| {
        Some(*mode) != session.mode
            && session.modes.as_ref().is_none_or(|modes| modes.contains(mode))
    };
    let choice =
        |(name, mode)| (mode_name(Some(mode)), Command::on(&session.info.id, Verb::Mode, name));
    let card = session.info.notice(t!("mode.now", mode = mode_name(session.mode)));
    Reply::choices(card, MODES.into_iter().filter(|(_, mode)| is_other(mode)).map(choice))
}

/// Notes how `task` was made of the caller's message, so that an edit can make it again.
fn source_of(task: &Task, argument: &str, caller: &Caller) -> Option<MessageSource> {
    let ChatMessage { mut source, text: written } = caller.message.clone()?;
    if let Task::Message(text) = task {
        source.command = written.strip_suffix(argument).map(str::to_owned);
        text.strip_prefix(argument).unwrap_or("").clone_into(&mut source.attachments);
    }
    Some(source)
}

/// Saves the caller's files, and adds their paths to the message.
fn with_files(session: &SessionView, text: &str, caller: &Caller) -> Result<String> {
    let mut message = text.to_owned();
    for (index, file) in caller.files.iter().enumerate() {
        let path =
            files::save(&session.info.location.path, &format!("{} {index}", caller.key), file)?;
        // An agent would take a bare path for an attachment, and show something else in its box.
        write!(message, "\n`{}`", path.display())?;
    }
    Ok(message)
}

/// Finds a mode by its short name, or by the words on its button.
fn mode_named(name: &str) -> Result<Mode> {
    let name = name.to_lowercase();
    let found =
        MODES.into_iter().find(|(own, mode)| *own == name || mode_name(Some(*mode)) == name);
    found.map(|(_, mode)| mode).ok_or_else(|| anyhow!(t!("mode.unknown").into_owned()))
}
