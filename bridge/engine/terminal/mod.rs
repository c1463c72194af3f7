//! A tmux pane as the engine knows it: its identity, and snapshots of its screen.

mod closing;
mod pane_id;
pub mod picture;
mod snapshot;
pub use closing::Closing;
pub use pane_id::{PaneId, ServerId};
pub use snapshot::{HEADLESS, Origin, Snapshot, Status};
