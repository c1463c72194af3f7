//! Lists the commands for a service's menu and for `/help`.

use bots::Card;
use rust_i18n::t;

use super::Command;
use crate::notice::notice;

/// The commands of every service's menu, and of `/help`. An argument in brackets may be left out.
const LISTED: [&str; 38] = [
    "board",
    "new [where]",
    "focus [goal]",
    "continue [words]",
    "session [session]",
    "history [session]",
    "usage [session]",
    "say text",
    "stop [name]",
    "mode [mode]",
    "model [name]",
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
    "watch [pane]",
    "away [state]",
    "here",
    "pending",
    "jobs",
    "run name",
    "pause name",
    "resume [name]",
    "snooze name",
    "forget name",
    "notes [words]",
    "memory [words]",
    "do [tool]",
    "log [job]",
    "rules",
    "help",
];

/// Gives the commands as the services list them.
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
    let line = |(usage, command): (&str, bots::MenuCommand)| {
        format!("- /{usage} — {}", command.description)
    };
    let lines: Vec<String> = LISTED.into_iter().zip(listed()).map(line).collect();
    Card {
        // A Markdown card is split where it is too long for one message.
        text: lines.join("\n"),
        is_markdown: true,
        notes: vec![t!("help.sessions").into()],
        ..notice("", t!("help.title"))
    }
}
