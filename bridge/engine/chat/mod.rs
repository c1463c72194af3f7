//! This module decides for each chat service what to send next, and which taps to ignore.

mod brief;
mod double_tap;
mod outbox;
mod route;

pub use brief::Brief;
pub use double_tap::DoubleTaps;
pub use outbox::{Lane, MAX_NOTICES, Outbox, SendRequest};
pub use route::Outgoing;
