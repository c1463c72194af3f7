//! The audit trail records who has decided what, and what came of it.

use pane_parser::Input;

use super::actor::Author;
use super::agent::Channel;
use super::session_info::SessionInfo;
use crate::secrets::{Maskable, Masker};
use crate::terminal::PaneId;

/// Stands in [`Decision::keys`] for pasted text, which may be a password.
pub const PASTE: &str = "paste";
/// Stands in [`Decision::keys`] for an answer that was handed over whole, and not typed.
pub const REPLY: &str = "reply";

/// One answer of a person or a rule, and how far it got.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    /// The one-use id that the answer has used up. It also names an [`AuditEntry`].
    pub id: String,
    pub author: Author,
    pub answer: String,
    /// The inputs so far. The last one may only be intended.
    pub keys: Vec<String>,
    /// This is `None` while the answer is on its way.
    pub verdict: Option<Verdict>,
}

/// What came of a decision.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub is_done: bool,
    /// The outcome's fixed name, for the audit trail.
    pub name: &'static str,
    /// The outcome in words, for a person.
    pub text: String,
}

/// An entry of the audit trail for something that had no card: a rule's decision, a message, an
/// undo, or a session that was started or closed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AuditEntry {
    pub pane: Option<PaneId>,
    pub heading: String,
    pub folder: String,
    pub channel: Channel,
    pub question: String,
    /// The command or the list of files that the decision was about.
    pub context: String,
    pub decision: Decision,
}

/// Gives the name under which an input stands in [`Decision::keys`].
pub fn name_of(input: &Input) -> String {
    match input {
        Input::Key(key) => key.to_string(),
        Input::Paste(_) => PASTE.to_owned(),
    }
}

impl AuditEntry {
    pub fn new(
        session: &SessionInfo,
        channel: Channel,
        question: impl Into<String>,
        decision: Decision,
    ) -> Self {
        AuditEntry {
            pane: session.pane.clone(),
            heading: session.heading(),
            folder: session.location.to_string(),
            channel,
            question: question.into(),
            context: String::new(),
            decision,
        }
    }
}

impl Maskable for Decision {
    fn mask_with(&mut self, masker: &Masker) {
        // A rule's name is the rule itself, which can quote a command.
        self.author.name.mask_with(masker);
        self.answer.mask_with(masker);
        self.verdict.iter_mut().for_each(|verdict| verdict.text.mask_with(masker));
    }
}

impl Maskable for AuditEntry {
    fn mask_with(&mut self, masker: &Masker) {
        let AuditEntry { heading, folder, question, context, decision, pane: _, channel: _ } = self;
        [heading, folder, question, context].into_iter().for_each(|text| text.mask_with(masker));
        decision.mask_with(masker);
    }
}
