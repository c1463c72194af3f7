//! This module defines the ways in which a request to a service can fail.

use std::time::Duration;

use crate::ChatId;

/// The reason why a request failed. No text here holds a token.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The service asks for a pause.
    #[error("rate-limited for {0:?}")]
    RetryAfter(Duration),
    /// The network or the service is down. The request may have been carried out all the same.
    #[error("{0}")]
    Temporary(String),
    /// The message has been deleted.
    #[error("the message no longer exists")]
    Gone,
    /// The thread has been deleted, or locked.
    #[error("the thread no longer takes messages")]
    ThreadGone,
    /// The chat has moved to this id.
    #[error("the chat has moved to {0}")]
    Moved(ChatId),
    /// The service will refuse this request until someone changes something.
    #[error("{0}")]
    Refused(String),
    /// No request will work. Further ones may get the address banned.
    #[error("{0}")]
    Fatal(String),
}
