//! Makes the cards of a session: the status of a task, and the agent's reply.

use bots::{Card, Purpose};
use rust_i18n::t;

use crate::command::{Command, Verb};
use crate::context::Context;
use crate::ids::SessionId;
use crate::model::{InputStatus, QueuedInput, Readers, SavedSession, Task};
use crate::notice::notice;
use crate::terminal::Snapshot;
use crate::wording::mode_name;

/// How much of a queued message its status card repeats: enough to recognise it.
const ECHOED_CHARS: usize = 400;

impl SavedSession {
    /// Keeps the session's names, for the cards that are sent after its pane has gone.
    pub(crate) fn name_after(&mut self, snapshot: &Snapshot) {
        let session = snapshot.session();
        self.topic = session.topic().unwrap_or_default();
        self.heading = session.heading();
        self.is_run = session.job.is_some();
    }

    pub(super) fn session_id(&self) -> SessionId {
        SessionId(self.topic.key.clone())
    }

    pub(crate) fn tell(&self, queued: &QueuedInput, status: InputStatus, context: &mut Context) {
        let text = match &queued.task {
            Task::Message(text) | Task::Command(text) => context.policy.masker.mask(text),
            Task::Mode(_) if matches!(status, InputStatus::InMode(_)) => String::new(),
            Task::Mode(mode) => t!("mode.wanted", mode = mode_name(Some(*mode))).into(),
        };
        let cut = text.char_indices().nth(ECHOED_CHARS).map(|(at, _)| format!("{}…", &text[..at]));
        let mut card = Card {
            key: queued.key.clone(),
            text: cut.unwrap_or(text),
            purpose: if matches!(queued.task, Task::Mode(_)) {
                Purpose::Note
            } else {
                Purpose::Sent
            },
            ..self.card_of(status, context)
        };
        if status.is_waiting() {
            card.open = true;
            let release = Command::on(&self.session_id(), Verb::Release, &queued.key);
            let can_go_now = queued.is_held || status == InputStatus::Working;
            card.buttons.extend(can_go_now.then(|| release.button(t!("button.send_now"))));
            card.buttons.push(
                Command::on(&self.session_id(), Verb::Withdraw, &queued.key)
                    .button(t!("button.withdraw")),
            );
        }
        // An answer to one's own command never rings. A message that is lost does.
        card.is_silent = !status.is_failure() || !matches!(queued.task, Task::Message(_));
        let to = Readers::Only(queued.author.service.clone());
        // An edit rings no phone, and its writer may have stopped looking.
        if status.is_failure() && queued.has_card {
            context.tell(card.clone(), to.clone(), Some(status));
            card.key = context.new_id();
        }
        context.tell(card, to, Some(status));
    }

    pub(crate) fn tell_of_stop(&self, service: &str, status: InputStatus, context: &mut Context) {
        let card = self.card_of(status, context);
        context.tell(card, Readers::Only(service.to_owned()), Some(status));
    }

    pub(crate) fn tell_end(&self, context: &mut Context) {
        let card = Card { is_silent: true, ..self.card(t!("session.over"), context) };
        context.tell(card, Readers::Everyone, None);
    }

    pub(crate) fn reply_card(&self, text: String, is_error: bool, context: &mut Context) -> Card {
        let title = t!(if is_error { "reply.error" } else { "reply.done" });
        Card { text, purpose: Purpose::Reply, ..self.card(title, context) }
    }

    fn card_of(&self, status: InputStatus, context: &mut Context) -> Card {
        let mut card = Card { is_silent: true, ..self.card(status.words(), context) };
        if matches!(
            status,
            InputStatus::Draft
                | InputStatus::NoBox
                | InputStatus::Unsubmitted
                | InputStatus::Unconfirmed
                | InputStatus::NotStopped
        ) {
            card.buttons
                .push(Command::on(&self.session_id(), Verb::Keys, "").button(t!("tool.keys")));
        }
        card
    }

    pub(crate) fn card(&self, question: impl Into<String>, context: &mut Context) -> Card {
        Card {
            topic: Some(self.topic.clone()),
            heading: self.heading.clone(),
            ..notice(&context.new_id(), question)
        }
    }
}
