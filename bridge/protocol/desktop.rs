//! The JSON lines between the bridge and its child `panetap desktop`.

use engine::chat::Brief;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum ToDesktop {
    Tray(Tray),
    Notify(Brief),
    /// Takes back the notification of the card with this key.
    Withdraw(String),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tray {
    pub count: usize,
    pub title: String,
    /// Each line of the menu, with the key of the card that it opens. The page itself has none.
    pub menu: Vec<(String, Option<String>)>,
}

#[derive(Serialize, Deserialize)]
pub enum FromDesktop {
    Press {
        id: String,
        action: String,
    },
    /// Opens the page, at the card with this key if there is one.
    Open(Option<String>),
}
