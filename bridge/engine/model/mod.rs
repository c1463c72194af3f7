//! The plain data that the rest of the engine works on, and that the bridge stores.

mod actor;
mod outcome;
mod record;
pub use actor::{Actor, Author};
pub use outcome::Outcome;
pub use record::{AskRecord, Decision, PASTE, StoredStage, Verdict, name_of};
