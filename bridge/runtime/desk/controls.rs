//! What each command does with its session.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use bots::{Card, File};
use pane_parser::Mode;
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::{Caller, Desk, Reply, board};
use crate::command::{Command, Verb};
use crate::engine::{Badge, Event, Overview, Refusal, Task, Wish};
use crate::runtime::hub::Call;
use crate::wording::mode_name;
use crate::{files, screenshot};

const MODES: [(&str, Mode); 4] =
    [("ask", Mode::Ask), ("edits", Mode::Edits), ("plan", Mode::Plan), ("auto", Mode::Auto)];

impl Desk {
    pub(super) async fn control(
        &mut self,
        session: &Overview,
        verb: Verb,
        argument: &str,
        caller: &Caller,
    ) -> Result<Reply> {
        let key = session.look.pane.key();
        let queue = |task| Wish::Queue { key: caller.key.clone(), task };
        let (wish, reply) = match verb {
            Verb::Screen => return self.screen(session).await.map(Reply::card),
            Verb::Get => return self.get(session, argument).await.map(Reply::card),
            Verb::Close => {
                let notes = vec![board::status(session, None), t!("session.close_note").into()];
                let card = Card { notes, ..self.card_of(session, t!("session.close")) };
                return Ok(self.offer(
                    card,
                    vec![(t!("button.close").into(), Command::on(&key, Verb::CloseNow, ""))],
                    caller,
                ));
            }
            Verb::CloseNow => return self.close(session).await,
            Verb::Session => (Wish::Read, Reply::card(self.session_card(session))),
            Verb::Read => (Wish::Read, Reply::default()),
            Verb::Keys => (Wish::Keypad, Reply::default()),
            Verb::Mute => (Wish::Mute(true), Reply::line(t!("session.muted"))),
            Verb::Unmute => (Wish::Mute(false), Reply::line(t!("session.unmuted"))),
            Verb::Withdraw => (Wish::Withdraw(argument.to_owned()), Reply::default()),
            _ if !session.is_agent => return Err(Refusal::notice(t!("refusal.no_agent")).into()),
            Verb::Stop => (Wish::Stop, Reply::default()),
            Verb::Say => {
                (queue(Task::Message(with_files(session, argument, caller)?)), Reply::default())
            }
            Verb::Clear | Verb::Compact => {
                (queue(Task::Command(format!("/{verb} {argument}"))), Reply::default())
            }
            Verb::Agent => (
                queue(Task::Command(format!("/{}", argument.trim_start_matches('/')))),
                Reply::default(),
            ),
            Verb::Mode if argument.is_empty() => return Ok(self.offer_modes(session, caller)),
            Verb::Mode => (queue(Task::Mode(mode_named(argument)?)), Reply::default()),
        };
        self.hub.send(Event::Wish { session: key, actor: caller.actor.clone(), wish }).await?;
        Ok(reply)
    }

    async fn close(&self, session: &Overview) -> Result<Reply> {
        let pane = &session.look.pane;
        _ = self.hub.0.send(Call::Close(pane.clone())).await;
        let sessions =
            self.sessions_once(|all| all.iter().all(|other| other.look.pane != *pane)).await;
        let is_there = sessions.iter().any(|other| other.look.pane == *pane);
        Ok(Reply::line(t!(if is_there { "session.not_closed" } else { "session.closed" })))
    }

    fn session_card(&self, session: &Overview) -> Card {
        let mut card = self.card_of(session, board::status(session, None));
        // Before its first turn, all that stands above an agent's input box is its banner.
        if session.badge == Badge::Unread
            || session.look.turn.as_ref().is_some_and(|turn| !turn.is_cut)
        {
            card.text = session.look.reply(&self.masker);
        }
        card.notes.extend(session.is_agent.then(|| t!("session.how").into()));
        card.buttons
            .extend(session.ask.clone().map(|ask| Command::Show(ask).button(t!("button.prompt"))));
        let for_agent = [(Verb::Stop, t!("tool.stop")), (Verb::Mode, t!("tool.mode"))];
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
        for (verb, label) in for_agent.into_iter().filter(|_| session.is_agent).chain(for_all) {
            card.buttons.push(Command::on(&session.look.pane.key(), verb, "").button(label));
        }
        card
    }

    fn offer_modes(&mut self, session: &Overview, caller: &Caller) -> Reply {
        let (look, key) = (&session.look, session.look.pane.key());
        let is_other = |mode: &Mode| {
            Some(*mode) != look.mode()
                && look.reading.input_box.as_ref().is_none_or(|input| input.modes.contains(mode))
        };
        let choices = MODES.into_iter().filter(|(_, mode)| is_other(mode));
        let choices = choices
            .map(|(name, mode)| (mode_name(Some(mode)), Command::on(&key, Verb::Mode, name)));
        self.offer(
            self.card_of(session, t!("mode.now", mode = mode_name(look.mode()))),
            choices.collect(),
            caller,
        )
    }

    async fn screen(&self, session: &Overview) -> Result<Card> {
        let (look, masker) = (session.look.clone(), self.masker.clone());
        let picture = spawn_blocking(move || {
            screenshot::draw(&look.screen, look.status.facts.cols?, &masker)
        })
        .await?;
        let mut card = self.card_of(session, t!("screen.title"));
        match picture {
            Some(picture) => {
                card.notes.extend(picture.is_cut.then(|| t!("screen.cut").into()));
                attach(
                    &mut card,
                    File { name: "screen.png".into(), is_picture: true, bytes: picture.png.into() },
                );
            }
            None => {
                card.body = self.masker.mask(&crate::engine::picture(&session.look.screen));
                card.notes.push(t!("screen.no_fonts").into());
            }
        }
        Ok(card)
    }

    async fn get(&self, session: &Overview, path: &str) -> Result<Card> {
        let (folder, path) = (PathBuf::from(&session.look.status.folder), path.to_owned());
        let (masker, exclude, state) =
            (self.masker.clone(), self.config.exclude(), self.config.state_dir()?.canonicalize()?);
        let is_private = move |path: &Path| path.starts_with(&state) || exclude.covers_folder(path);
        let (file, is_masked) =
            spawn_blocking(move || files::fetch(&folder, &path, is_private, &masker)).await??;
        let mut card = self.card_of(session, &file.name);
        card.notes.extend(is_masked.then(|| t!("file.masked").into()));
        attach(&mut card, file);
        Ok(card)
    }
}

fn attach(card: &mut Card, file: File) {
    (card.file, card.unattached_note) = (Some(file), t!("file.unattached").into());
}

/// Saves the caller's files, and adds their paths to the message.
fn with_files(session: &Overview, text: &str, caller: &Caller) -> Result<String> {
    let mut message = text.to_owned();
    for (index, file) in caller.files.iter().enumerate() {
        let path = files::save(
            Path::new(&session.look.status.folder),
            &format!("{} {index}", caller.key),
            file,
        )?;
        // An agent would take a bare path for an attachment, and show something else in its box.
        write!(message, "\n`{}`", path.display())?;
    }
    Ok(message)
}

/// By its short name, or by the words on its button.
fn mode_named(name: &str) -> Result<Mode> {
    let name = name.to_lowercase();
    let found =
        MODES.into_iter().find(|(own, mode)| *own == name || mode_name(Some(*mode)) == name);
    found.map(|(_, mode)| mode).ok_or_else(|| anyhow!(t!("mode.unknown").into_owned()))
}
