//! These ids name sessions, cards and requests.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Names a session in the engine, in a button and in a chat's thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SessionId(pub String);

/// Names one request of an agent for as long as its connection lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestId(pub u64);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Gives a short hash that stands for a name of any length in a button's 64 bytes.
pub fn tag(name: &str) -> String {
    format!("{:x}", Sha256::digest(name))[..20].to_owned()
}

/// Gives a random key that no other card has.
pub fn new_key() -> String {
    format!("{:016x}", rand::random::<u64>())
}
