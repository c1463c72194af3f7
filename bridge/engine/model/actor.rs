//! These types say who has done something.

use bots::{Capabilities, UserId};
use serde::{Deserialize, Serialize};

use crate::scope::Scope;

/// A person on a service, as the audit trail names them. A rule is named in the same way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Author {
    pub service: String,
    pub user: UserId,
    /// This is empty where the service has no accounts.
    pub name: String,
}

/// A person who is acting now, with what they may do and what their service can do.
#[derive(Clone, Debug, Default)]
pub struct Actor {
    pub author: Author,
    pub scope: Scope,
    pub capabilities: Capabilities,
}

impl Author {
    /// People can change their names, so only the service and the id count.
    pub fn is(&self, other: &Author) -> bool {
        self.service == other.service && self.user == other.user
    }
}
