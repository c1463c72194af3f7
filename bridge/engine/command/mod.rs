//! A command is what a person can ask of the bridge beside an answer. It is typed after a slash, or
//! comes from a button.

mod menu;
mod notes;
mod review;
mod tool;

use std::fmt;

use bots::{Button, Input};
pub use menu::{help, listed};
pub use notes::{NoteVerb, NotesCommand};
pub use review::{Part, Review, Undo};
use serde::{Deserialize, Serialize};
pub use tool::{Invocation, ToolCommand};

use crate::ids::SessionId;
use crate::secrets::{Maskable, Masker};

/// A command for the bridge. A job goes by its name or its [`crate::tag`], and a run also by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Help,
    Board,
    /// Starts an agent. The text holds its name, a folder and a message, as far as they are known.
    New(String),
    /// The same in a folder that is made first. Only the card that asks has this.
    NewInNewFolder(String),
    /// Lists the old conversations that have these words in their titles or folders.
    Continue(String),
    /// Resumes the old conversation with this id.
    Reopen(String),
    Away(bool),
    Here,
    /// Acts on a session.
    Session {
        to: Addressee,
        verb: Verb,
        argument: String,
    },
    /// Closes the session at once. Only the card that asks has this, so it cannot be typed.
    Close(SessionId),
    /// Presses a button that takes text, on the card with this id. Only the card that asks has this.
    Answer {
        id: String,
        action: String,
        text: String,
    },
    /// Turns the caller's voice note into text, and offers that. It cannot be typed either.
    Transcribe,
    Pending,
    /// Posts the card with this key again.
    Show(String),
    Jobs,
    Job(String),
    /// Runs a job. A button names the last run that it knew of, so that it works only once.
    Run {
        job: String,
        after: Option<String>,
    },
    /// Repeats a run of `exec` that cannot be repeated faithfully. Only the card that asks has this.
    RunAnyway {
        job: String,
        after: String,
    },
    /// Keeps a job's alarms quiet. The text holds the job, and perhaps a duration or `off`.
    Snooze(String),
    Forget(String),
    Pause(String),
    Resume(String),
    StopRun(String),
    Log(String),
    Audit,
    Rules,
    Revoke(String),
    Review(Review),
    /// Starts a pipeline. The text is as for `New`, with the goal. Without a text, it lists them.
    Focus(String),
    /// Acts on the pipeline with this id.
    Pipeline(String, PipelineVerb),
    Notes(NotesCommand),
    Tool(ToolCommand),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PipelineVerb {
    Show,
    Diff,
    AskToStop,
    /// Only the card that asks has this.
    Stop,
}

/// Which session a command is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Addressee {
    /// A button or a thread has named the session.
    Known(SessionId),
    /// The command was typed, and its argument may start with the name of a session.
    Typed,
    /// A plain message was written to no session, so its first word is no name.
    Unnamed,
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
    Model,
    History,
    Usage,
    Diff,
    Undo,
    Screen,
    Keys,
    Get,
    Mute,
    Unmute,
    Close,
    Watch,
    /// These four are for buttons alone.
    Unwatch,
    Read,
    Withdraw,
    Release,
}

impl Maskable for Command {
    // No arm is a wildcard, so that the text of a new command cannot be forgotten here.
    fn mask_with(&mut self, masker: &Masker) {
        use Command::*;
        match self {
            Session { argument: text, .. }
            | Answer { text, .. }
            | New(text)
            | NewInNewFolder(text)
            | Continue(text)
            | Focus(text)
            | Review(self::Review::Note { text, .. }) => text.mask_with(masker),
            Notes(own) => own.text_mut().into_iter().for_each(|text| text.mask_with(masker)),
            Tool(own) => own.mask_with(masker),
            // These hold only ids, and names from the configuration.
            Help
            | Board
            | Away(_)
            | Here
            | Transcribe
            | Close(_)
            | Reopen(_)
            | Pending
            | Show(_)
            | Jobs
            | Job(_)
            | Run { .. }
            | RunAnyway { .. }
            | Snooze(_)
            | Forget(_)
            | Pause(_)
            | Resume(_)
            | StopRun(_)
            | Log(_)
            | Audit
            | Rules
            | Revoke(_)
            | Pipeline(..)
            | Review(_) => {}
        }
    }
}

impl Command {
    pub fn on(session: &SessionId, verb: Verb, argument: &str) -> Command {
        Command::Session {
            to: Addressee::Known(session.clone()),
            verb,
            argument: argument.to_owned(),
        }
    }

    /// `text` is what follows the slash, or a button's action.
    pub fn parse(text: &str) -> Option<Command> {
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // In a group, Telegram adds the bot's name.
        let name = name.split('@').next()?;
        let (name, of) =
            name.split_once('>').map_or((name, None), |(name, of)| (name, Some(of.to_owned())));
        let name = name.to_lowercase();
        let argument = rest.trim().to_owned();
        if let Ok(verb) = serde_json::from_value(name.as_str().into()) {
            let to = of.map(SessionId).map_or(Addressee::Typed, Addressee::Known);
            return Some(Command::Session { to, verb, argument });
        }
        Some(match name.as_str() {
            "help" | "start" => Command::Help,
            "board" => Command::Board,
            "new" => Command::New(argument),
            "continue" => of.map_or(Command::Continue(argument), Command::Reopen),
            "resume" if argument.is_empty() => Command::Continue(argument),
            "away" => Command::Away(match argument.to_lowercase().as_str() {
                "" | "on" | "켜기" => true,
                "off" | "끄기" => false,
                _ => return Some(Command::Help),
            }),
            "here" => Command::Here,
            "focus" => match (of, argument.as_str()) {
                (None, _) => Command::Focus(argument),
                (Some(id), "diff") => Command::Pipeline(id, PipelineVerb::Diff),
                (Some(id), "stop") => Command::Pipeline(id, PipelineVerb::AskToStop),
                (Some(id), _) => Command::Pipeline(id, PipelineVerb::Show),
            },
            "notes" | "memory" => Command::Notes(NotesCommand::parse(&name, of, argument)?),
            "do" => Command::Tool(ToolCommand::parse(of, argument)),
            "pending" => Command::Pending,
            "show" => Command::Show(argument),
            // A tap in Telegram's menu sends the command at once, without a name.
            "jobs" | "run" | "pause" | "snooze" | "forget" if argument.is_empty() => Command::Jobs,
            "log" if argument.is_empty() => Command::Audit,
            "rules" => Command::Rules,
            "revoke" => Command::Revoke(argument),
            "jobs" => Command::Job(argument),
            "run" => Command::Run { job: argument, after: of },
            "snooze" => Command::Snooze(argument),
            "forget" => Command::Forget(argument),
            "pause" => Command::Pause(argument),
            "resume" => Command::Resume(argument),
            "stoprun" => Command::StopRun(argument),
            "log" => Command::Log(argument),
            name => Command::Review(Review::parse(name, of?, &argument)?),
        })
    }

    /// Gives whether the command can take long, because it waits for a program or reads many files.
    /// Such a command runs beside the others, and every other command keeps its place in the order.
    pub fn is_slow(&self) -> bool {
        match self {
            Command::New(_)
            | Command::NewInNewFolder(_)
            | Command::Continue(_)
            | Command::Reopen(_)
            | Command::Close(_)
            | Command::Transcribe
            | Command::Tool(_)
            | Command::Pipeline(_, PipelineVerb::Diff)
            | Command::RunAnyway { .. }
            | Command::Run { .. } => true,
            Command::Session { verb, .. } => {
                matches!(verb, Verb::Diff | Verb::Undo | Verb::Screen | Verb::Get)
            }
            Command::Review(review) => !matches!(review, Review::Page { .. } | Review::Note { .. }),
            _ => false,
        }
    }

    /// Gives the place for the text that a person must write when they press the command's button.
    pub fn button_text(&mut self) -> Option<&mut String> {
        match self {
            Command::Review(Review::Note { text, .. })
            | Command::Tool(ToolCommand::Filled { arguments: text, .. }) => Some(text),
            Command::Notes(own @ (NotesCommand::On(..) | NotesCommand::Remember(_))) => {
                own.text_mut()
            }
            _ => None,
        }
    }

    pub fn button(&self, label: impl Into<String>) -> Button {
        let input = self.clone().button_text().map(|_| Input::Text);
        Button { label: label.into(), action: self.to_string(), input, ..Button::default() }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Command::Help => write!(f, "help"),
            Command::Board => write!(f, "board"),
            Command::New(place) => write!(f, "new {place}"),
            Command::Away(is_away) => write!(f, "away {}", if *is_away { "on" } else { "off" }),
            Command::Session { to: Addressee::Known(id), verb, argument } => {
                write!(f, "{verb}>{id} {argument}")
            }
            Command::Session { verb, argument, .. } => write!(f, "{verb} {argument}"),
            Command::Continue(words) => write!(f, "continue {words}"),
            Command::Reopen(id) => write!(f, "continue>{id}"),
            Command::Close(_)
            | Command::NewInNewFolder(_)
            | Command::Answer { .. }
            | Command::RunAnyway { .. }
            | Command::Pipeline(_, PipelineVerb::Stop)
            | Command::Transcribe => write!(f, "confirm"),
            Command::Focus(text) => write!(f, "focus {text}"),
            Command::Pipeline(id, PipelineVerb::Show) => write!(f, "focus>{id}"),
            Command::Pipeline(id, PipelineVerb::Diff) => write!(f, "focus>{id} diff"),
            Command::Pipeline(id, PipelineVerb::AskToStop) => write!(f, "focus>{id} stop"),
            Command::Review(review) => review.fmt(f),
            Command::Notes(own) => own.fmt(f),
            Command::Tool(own) => own.fmt(f),
            Command::Audit => write!(f, "log"),
            Command::Rules => write!(f, "rules"),
            Command::Revoke(id) => write!(f, "revoke {id}"),
            Command::Here => write!(f, "here"),
            Command::Pending => write!(f, "pending"),
            Command::Show(key) => write!(f, "show {key}"),
            Command::Jobs => write!(f, "jobs"),
            Command::Job(job) => write!(f, "jobs {job}"),
            Command::Run { job, after: None } => write!(f, "run {job}"),
            Command::Run { job, after: Some(after) } => write!(f, "run>{after} {job}"),
            Command::Snooze(job) => write!(f, "snooze {job}"),
            Command::Forget(job) => write!(f, "forget {job}"),
            Command::Pause(job) => write!(f, "pause {job}"),
            Command::Resume(job) => write!(f, "resume {job}"),
            Command::StopRun(run) => write!(f, "stoprun {run}"),
            Command::Log(run) => write!(f, "log {run}"),
        }
    }
}

impl Verb {
    pub fn needs_argument(self) -> bool {
        matches!(self, Verb::Say | Verb::Agent | Verb::Get)
    }

    pub fn takes_argument(self) -> bool {
        self.needs_argument() || matches!(self, Verb::Mode | Verb::Compact | Verb::Model)
    }

    /// Whether it does nothing for a pane without an agent.
    pub fn needs_agent(self) -> bool {
        use Verb::*;
        let is_for_any_pane = matches!(self, Session | Screen | Keys | Get | Diff | Undo | Close);
        !is_for_any_pane && !matches!(self, Mute | Unmute | Watch | Unwatch)
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_command_is_understood_and_survives_a_button() {
        for listed in listed() {
            let argument = if listed.needs_argument { "a b" } else { "" };
            let typed = format!("{}@some_bot {argument}", listed.name);
            let command = Command::parse(&typed).expect(listed.name);
            assert_eq!(Command::parse(&command.to_string()), Some(command));
            assert!(!listed.description.starts_with("command."), "{} has no words", listed.name);
        }
    }

    #[test]
    fn closing_without_the_question_cannot_be_typed() {
        assert_eq!(Command::parse(&Command::Close(SessionId("key".into())).to_string()), None);
    }
}
