//! Focus mode takes a goal to a merged pull request, and asks a person only at its gates.
//!
//! `machine` and `watch` are a pure state machine. `pipelines` ties it to the engine's asks and
//! sessions, and the runtime carries out each piece of work.

mod cards;
pub mod github;
mod instructions;
mod machine;
mod pipelines;
mod report;
mod watch;

pub(crate) use pipelines::Pipelines;
