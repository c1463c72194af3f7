//! A row is one element of a list on the page. It is sent only when it has changed.

use std::sync::Arc;

use bots::{Card, visible};
use engine::conversation::{Item, ItemKind, StepState};
use serde_json::{Value, json};

use crate::store::PageCard;

/// The rows of a list, in their order, each with a key that lasts.
pub type Rows = Vec<(String, Row)>;

#[derive(PartialEq)]
pub enum Row {
    Card(Arc<PageCard>),
    Item(Arc<Item>),
    Plain(Value),
}

impl Row {
    pub fn of_card(card: Arc<PageCard>) -> (String, Row) {
        (card.card.key.clone(), Row::Card(card))
    }

    pub fn to_json(&self) -> Value {
        match self {
            Row::Card(own) => {
                let mut json = own.card.to_json();
                json["at"] = own.at.into();
                json["is_unread"] = own.is_unread.into();
                json
            }
            Row::Item(item) => item_as_json(item),
            Row::Plain(value) => value.clone(),
        }
    }
}

fn item_as_json(Item { at, subagent, kind, text, .. }: &Item) -> Value {
    let name = match kind {
        ItemKind::Request => "request",
        ItemKind::Message => "message",
        ItemKind::Error => "error",
        ItemKind::Interrupted => "interrupted",
        ItemKind::CommandOutput => "output",
        ItemKind::Compacted => "compacted",
        ItemKind::Step { .. } => "step",
    };
    let mut json = json!({ "kind": name, "at": at, "is_of_subagent": subagent.is_some() });
    if *kind == ItemKind::Message {
        let card = Card { text: text.clone(), is_markdown: true, ..Card::default() };
        json["blocks"] = card.to_json()["blocks"].take();
    } else {
        json["text"] = visible(text).into();
    }
    if let ItemKind::Step { tool, state } = kind {
        json["tool"] = visible(tool).into();
        json["state"] = json!(match state {
            StepState::Open { .. } => "open",
            StepState::Done => "done",
            StepState::Failed => "failed",
            StepState::Unknown => "unknown",
        });
    }
    json
}
