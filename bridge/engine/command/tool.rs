//! The commands with which a person runs a declared tool.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::secrets::{Maskable, Masker};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToolCommand {
    /// What was typed after `/do`: a tool's key and its arguments, as far as they are known.
    Typed(String),
    /// A button has named the tool by the [`crate::tag`] of its key. Such a button can be pressed
    /// twice, so it always leads to a card that asks.
    Picked(String),
    /// The same, with the arguments that the person has then written.
    Filled {
        tool: String,
        arguments: String,
    },
    /// Asks for the second tap. Only the card that asks has this, and the next.
    Confirm(Box<Invocation>),
    Run(Box<Invocation>),
}

/// One call of a tool with all that it will run, so that a change of the manifest cannot alter it
/// once a card has shown it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invocation {
    pub key: String,
    pub title: String,
    pub command: String,
    pub folder: PathBuf,
    pub timeout_seconds: i64,
    /// The arguments as a card shows them, with a line for each.
    pub arguments: String,
    /// The same as JSON, for the command.
    pub input: String,
    pub output_schema: Option<Value>,
}

impl Invocation {
    pub fn detail(&self) -> String {
        format!("{}\n$ {}", self.arguments, self.command).trim_start().to_owned()
    }
}

impl ToolCommand {
    pub(super) fn parse(of: Option<String>, argument: String) -> Self {
        match of {
            None => ToolCommand::Typed(argument),
            Some(tool) if argument.is_empty() => ToolCommand::Picked(tool),
            Some(tool) => ToolCommand::Filled { tool, arguments: String::new() },
        }
    }

    pub(super) fn mask_with(&mut self, masker: &Masker) {
        match self {
            ToolCommand::Typed(text) | ToolCommand::Filled { arguments: text, .. } => {
                text.mask_with(masker)
            }
            ToolCommand::Picked(_) => {}
            ToolCommand::Confirm(own) | ToolCommand::Run(own) => {
                // The JSON has the same secret, in a form that the masker may not know.
                if !masker.find(&own.arguments).is_empty() {
                    own.input.clear();
                }
                own.command.mask_with(masker);
                own.arguments.mask_with(masker);
            }
        }
    }
}

impl fmt::Display for ToolCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ToolCommand::Typed(text) => write!(f, "do {text}"),
            ToolCommand::Picked(tool) => write!(f, "do>{tool}"),
            ToolCommand::Filled { tool, .. } => write!(f, "do>{tool} fill"),
            ToolCommand::Confirm(_) | ToolCommand::Run(_) => write!(f, "confirm"),
        }
    }
}
