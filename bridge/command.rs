//! What a person can ask of the bridge beside an answer: typed after a slash, or from a button.

use std::fmt;

use bots::{Button, Card};
use rust_i18n::t;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The id of every card whose buttons are commands. No ask has so short an id.
pub const NOTICE_ID: &str = "do";
/// The commands that the services list, and whether each takes a job's name.
pub const LISTED: [(&str, bool); 7] = [
    ("pending", false),
    ("jobs", false),
    ("run", true),
    ("pause", true),
    ("resume", true),
    ("stop", true),
    ("log", true),
];

/// A job goes by its name or its [`tag`], and a run also by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Pending,
    /// Post the card with this key again.
    Show(String),
    Jobs,
    Job(String),
    /// A button names the last run that it knew of, so that it works once.
    Run {
        job: String,
        after: Option<String>,
    },
    Pause(String),
    Resume(String),
    Stop(String),
    Log(String),
}

impl Command {
    pub fn parse(text: &str) -> Option<Command> {
        let (verb, target) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // In a group, Telegram adds the bot's name.
        let verb = verb.split('@').next()?;
        let (verb, after) = verb
            .split_once('>')
            .map_or((verb, None), |(verb, after)| (verb, Some(after.to_owned())));
        Some(match (verb.to_lowercase().as_str(), target.trim().to_owned()) {
            ("pending", _) => Command::Pending,
            ("jobs", target) if target.is_empty() => Command::Jobs,
            (_, target) if target.is_empty() => return None,
            ("show", key) => Command::Show(key),
            ("jobs", job) => Command::Job(job),
            ("run", job) => Command::Run { job, after },
            ("pause", job) => Command::Pause(job),
            ("resume", job) => Command::Resume(job),
            ("stop", run) => Command::Stop(run),
            ("log", run) => Command::Log(run),
            _ => return None,
        })
    }

    pub fn button(&self, label: impl Into<String>) -> Button {
        Button { label: label.into(), action: self.to_string(), ..Button::default() }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Command::Pending => write!(f, "pending"),
            Command::Show(key) => write!(f, "show {key}"),
            Command::Jobs => write!(f, "jobs"),
            Command::Job(job) => write!(f, "jobs {job}"),
            Command::Run { job, after: None } => write!(f, "run {job}"),
            Command::Run { job, after: Some(after) } => write!(f, "run>{after} {job}"),
            Command::Pause(job) => write!(f, "pause {job}"),
            Command::Resume(job) => write!(f, "resume {job}"),
            Command::Stop(run) => write!(f, "stop {run}"),
            Command::Log(run) => write!(f, "log {run}"),
        }
    }
}

/// Stands for a name of any length in a button's 64 bytes.
pub fn tag(name: &str) -> String {
    format!("{:x}", Sha256::digest(name))[..20].to_owned()
}

/// A card that is posted once and asks nothing. `event` names what it reports, so that it is not
/// posted twice; without one, it is always new.
pub fn notice(event: &str, question: impl Into<String>) -> Card {
    let key = if event.is_empty() { format!("{:x}", rand::random::<u64>()) } else { tag(event) };
    let (id, attached_note) = (NOTICE_ID.into(), t!("note.attached").into());
    Card {
        key,
        id,
        heading: "panetap".into(),
        question: question.into(),
        attached_note,
        unattached_note: t!("note.unattached").into(),
        ..Card::default()
    }
}
