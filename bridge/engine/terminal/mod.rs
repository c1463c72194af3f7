//! The engine knows a tmux pane by its identity, and by snapshots of its screen.

mod closing;
mod pane_id;
pub mod picture;
mod snapshot;

pub use closing::Closing;
pub use pane_id::{PaneId, ServerId};
pub use snapshot::{HEADLESS, Origin, PaneStatus, Snapshot};
