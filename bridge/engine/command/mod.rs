//! What a person can ask of the bridge beside an answer: typed after a slash, or from a button.

mod review;

use std::fmt;

use bots::{Button, Card, Purpose, Topic};
pub use review::{Part, Review, Undo};
use rust_i18n::t;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The id of every card whose buttons are commands. No ask has so short an id.
pub const NOTICE_ID: &str = "do";

/// The commands of every service's menu, and of `/help`. An argument in brackets may be left out.
const LISTED: [&str; 26] = [
    "board",
    "new [where]",
    "session [session]",
    "say text",
    "stop [name]",
    "mode [mode]",
    "clear [session]",
    "compact [text]",
    "agent command",
    "diff [session]",
    "undo [session]",
    "screen [session]",
    "keys [session]",
    "get path",
    "mute [session]",
    "unmute [session]",
    "close [session]",
    "away [state]",
    "pending",
    "jobs",
    "run name",
    "pause name",
    "resume name",
    "log [job]",
    "rules",
    "help",
];

/// A job goes by its name or its [`tag`], and a run also by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Help,
    Board,
    /// An agent's name and a folder, as far as they are known.
    New(String),
    Away(bool),
    /// A button names its session by key. In a typed command, the argument may start with a name.
    Session {
        key: Option<String>,
        verb: Verb,
        argument: String,
    },
    /// The choice with this index, of a card that takes one.
    Take {
        offer: String,
        index: usize,
    },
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
    Audit,
    Rules,
    Revoke(String),
    Review(Review),
}

/// What can be done with a session.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Session,
    Say,
    Stop,
    Mode,
    Clear,
    Compact,
    Agent,
    Diff,
    Undo,
    Screen,
    Keys,
    Get,
    Mute,
    Unmute,
    Close,
    /// These four are for buttons alone.
    Read,
    Withdraw,
    Release,
    /// Only the card that asks has it, as a choice: it cannot be typed.
    #[serde(skip_deserializing)]
    CloseNow,
}

impl Command {
    pub fn on(session: &str, verb: Verb, argument: &str) -> Command {
        Command::Session { key: Some(session.to_owned()), verb, argument: argument.to_owned() }
    }

    /// `text` is what follows the slash, or a button's action.
    pub fn parse(text: &str) -> Option<Command> {
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // In a group, Telegram adds the bot's name.
        let name = name.split('@').next()?;
        let (name, of) =
            name.split_once('>').map_or((name, None), |(name, of)| (name, Some(of.to_owned())));
        let (name, argument) = (name.to_lowercase(), rest.trim().to_owned());
        if let Ok(verb) = serde_json::from_value(name.as_str().into()) {
            return Some(Command::Session { key: of, verb, argument });
        }
        Some(match name.as_str() {
            "help" | "start" => Command::Help,
            "board" => Command::Board,
            "new" => Command::New(argument),
            "away" => Command::Away(match argument.to_lowercase().as_str() {
                "" | "on" | "켜기" => true,
                "off" | "끄기" => false,
                _ => return Some(Command::Help),
            }),
            "take" => Command::Take { offer: of?, index: argument.parse().ok()? },
            "pending" => Command::Pending,
            "show" => Command::Show(argument),
            // A tap in Telegram's menu sends the command at once, without a name.
            "jobs" | "run" | "pause" | "resume" if argument.is_empty() => Command::Jobs,
            "log" if argument.is_empty() => Command::Audit,
            "rules" => Command::Rules,
            "revoke" => Command::Revoke(argument),
            "jobs" => Command::Job(argument),
            "run" => Command::Run { job: argument, after: of },
            "pause" => Command::Pause(argument),
            "resume" => Command::Resume(argument),
            "stoprun" => Command::Stop(argument),
            "log" => Command::Log(argument),
            name => Command::Review(Review::parse(name, of?, &argument)?),
        })
    }

    pub fn button(&self, label: impl Into<String>) -> Button {
        Button { label: label.into(), action: self.to_string(), ..Button::default() }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Command::Help => write!(f, "help"),
            Command::Board => write!(f, "board"),
            Command::New(place) => write!(f, "new {place}"),
            Command::Away(is_away) => write!(f, "away {}", if *is_away { "on" } else { "off" }),
            Command::Session { key: None, verb, argument } => write!(f, "{verb} {argument}"),
            Command::Session { key: Some(key), verb, argument } => {
                write!(f, "{verb}>{key} {argument}")
            }
            Command::Take { offer, index } => write!(f, "take>{offer} {index}"),
            Command::Review(review) => review.fmt(f),
            Command::Audit => write!(f, "log"),
            Command::Rules => write!(f, "rules"),
            Command::Revoke(id) => write!(f, "revoke {id}"),
            Command::Pending => write!(f, "pending"),
            Command::Show(key) => write!(f, "show {key}"),
            Command::Jobs => write!(f, "jobs"),
            Command::Job(job) => write!(f, "jobs {job}"),
            Command::Run { job, after: None } => write!(f, "run {job}"),
            Command::Run { job, after: Some(after) } => write!(f, "run>{after} {job}"),
            Command::Pause(job) => write!(f, "pause {job}"),
            Command::Resume(job) => write!(f, "resume {job}"),
            Command::Stop(run) => write!(f, "stoprun {run}"),
            Command::Log(run) => write!(f, "log {run}"),
        }
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// The commands as the services list them.
pub fn listed() -> Vec<bots::MenuCommand> {
    let describe = |usage: &'static str| {
        let (name, argument) =
            usage.split_once(' ').map_or((usage, None), |(name, argument)| (name, Some(argument)));
        bots::MenuCommand {
            name,
            description: t!(format!("command.{name}")).into(),
            argument: argument.map(|argument| argument.trim_matches(['[', ']'])),
            needs_argument: argument.is_some_and(|argument| !argument.starts_with('[')),
            is_for_topic: matches!(Command::parse(name), Some(Command::Session { .. })),
        }
    };
    LISTED.map(describe).into()
}

pub fn help() -> Card {
    let line =
        |(usage, command): (&str, bots::MenuCommand)| format!("/{usage} — {}", command.description);
    let lines: Vec<String> = LISTED.into_iter().zip(listed()).map(line).collect();
    Card {
        text: lines.join("\n"),
        notes: vec![t!("help.sessions").into()],
        ..notice("", t!("help.title"))
    }
}

/// Stands for a name of any length in a button's 64 bytes.
pub fn tag(name: &str) -> String {
    format!("{:x}", Sha256::digest(name))[..20].to_owned()
}

/// A key that no other card has.
pub fn new_key() -> String {
    format!("{:016x}", rand::random::<u64>())
}

/// A card that is posted once and asks nothing. `event` names what it reports, so that it is not
/// posted twice; without one, it is always new.
pub fn notice(event: &str, question: impl Into<String>) -> Card {
    Card {
        key: if event.is_empty() { new_key() } else { tag(event) },
        id: NOTICE_ID.into(),
        purpose: Purpose::Note,
        heading: "panetap".into(),
        question: question.into(),
        attached_note: t!("note.attached").into(),
        unattached_note: t!("note.unattached").into(),
        ..Card::default()
    }
}

/// A notice that belongs to a session. It was asked for, or can wait, so it makes no sound.
pub fn session_notice(topic: Topic, heading: String, question: impl Into<String>) -> Card {
    Card { topic: Some(topic), heading, is_silent: true, ..notice("", question) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_command_is_understood_and_survives_a_button() {
        for listed in listed() {
            let typed = format!(
                "{}@some_bot {}",
                listed.name,
                if listed.needs_argument { "a b" } else { "" }
            );
            let command = Command::parse(&typed).expect(listed.name);
            assert_eq!(Command::parse(&command.to_string()), Some(command));
            assert!(!listed.description.starts_with("command."), "{} has no words", listed.name);
        }
    }

    #[test]
    fn closing_without_the_question_cannot_be_typed() {
        assert_eq!(Command::parse(&Command::on("key", Verb::CloseNow, "").to_string()), None);
    }
}
