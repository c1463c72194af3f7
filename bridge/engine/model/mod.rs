//! This is the plain data that the rest of the engine works on. Most of it is also stored or sent.

mod actor;
mod agent;
mod assignment;
mod audit;
mod changes;
mod finding;
mod input_status;
mod message;
mod notice;
mod offer;
mod outcome;
pub mod pipeline;
mod record;
mod saved_session;
mod session_info;

pub use actor::{Actor, Author};
pub use agent::{
    AgentEvent, AgentInfo, AgentQuestion, AgentRequest, AgentResponse, AskRequest, Channel,
    DriverCommand, DriverStatus, Footer, SendResult, Transcript, TurnResult,
};
pub use assignment::{Assignment, Done, Look};
pub use audit::{AuditEntry, Decision, PASTE, REPLY, Verdict, name_of};
pub use changes::{Changes, Grant};
pub use finding::{Finding, Source};
pub use input_status::InputStatus;
pub use message::{ChatMessage, Edit, MessageSource, Place, Task};
pub use notice::{Notice, Readers};
pub use offer::{Choices, ChosenCommand, Offer};
pub use outcome::Outcome;
pub use record::{AskRecord, StoredStage};
pub use saved_session::{ProgressCard, QueuedInput, SavedSession, TurnState};
pub use session_info::SessionInfo;
