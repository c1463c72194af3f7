//! This module defines the ids of a service's users, chats, threads and messages. Only a connector
//! looks inside them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The id of a user of one service.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UserId(pub String);

/// The id of a chat or a channel of one service.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChatId(pub String);

/// The id of a message that a connector has posted. Store it; do not look inside.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MessageRef(pub String);

/// The id of a thread. Store it; do not look inside.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Thread(pub String);

impl fmt::Display for UserId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for ChatId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
