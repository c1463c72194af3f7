//! An offer is a card of choices, each of which stands for a command of the bridge.

use bots::Card;
use serde::{Deserialize, Serialize};

use super::actor::Author;
use super::message::{ChatMessage, Edit, Place};
use crate::command::{Command, Verb};
use crate::secrets::{Maskable, Masker};

/// The question and the choices that a command has for its caller.
#[derive(Clone, Debug)]
pub struct Choices {
    /// The card without its buttons. Its entries, if it has any, stand for the choices in order.
    pub card: Card,
    /// Each choice has the label of its button, and the command that it runs.
    pub choices: Vec<(String, Command)>,
}

/// What the bridge needs to know of a card of choices, also after a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// The person whose command has raised the question. Only their service shows the card.
    pub author: Author,
    pub place: Place,
    pub commands: Vec<Command>,
    /// The chat message that the card asks about.
    pub message: Option<ChatMessage>,
    /// Masking has changed a command, so the stored copy must never be run.
    pub is_masked: bool,
}

/// The command that a tap has chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct ChosenCommand {
    /// The key of the card that was tapped.
    pub key: String,
    pub command: Command,
    pub message: Option<ChatMessage>,
}

impl Offer {
    /// Puts the edited text into each command. It gives `false` if the commands do more than send
    /// the message, or if the edit does not cover the whole message.
    pub(crate) fn apply(&mut self, edit: &Edit) -> bool {
        let Some(message) = &mut self.message else { return false };
        for command in &mut self.commands {
            match command {
                Command::Session { verb: Verb::Say, argument, .. } if *argument == message.text => {
                    argument.clone_from(&edit.text)
                }
                Command::Answer { text, .. } if *text == message.text => {
                    text.clone_from(&edit.text)
                }
                _ => return false,
            }
        }
        message.text.clone_from(&edit.text);
        message.source.further_parts == edit.further_parts
    }
}

impl Maskable for Offer {
    fn mask_with(&mut self, masker: &Masker) {
        let written = self.commands.clone();
        self.commands.iter_mut().for_each(|command| command.mask_with(masker));
        self.is_masked |= self.commands != written;
        self.message.iter_mut().for_each(|message| message.text.mask_with(masker));
    }
}
