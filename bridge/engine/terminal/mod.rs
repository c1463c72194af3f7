//! A tmux pane as the engine knows it: its identity, and snapshots of its screen.

mod closing;
pub mod picture;
mod snapshot;
pub use closing::Closing;
pub use snapshot::{HEADLESS, Origin, PaneId, ServerId, Snapshot, Status};
