//! This module runs commands that nobody is watching.
//!
//! Each run is a folder under the state folder, and a supervisor in a tmux pane of its own. The
//! supervisor holds the deadline and writes the folder, so a run needs no bridge. The bridge only
//! starts scheduled runs, and reads the folders.

mod data;
mod folder;
mod launch;
mod log;
pub mod login;
mod output;
mod overlap;
mod pane;
pub mod pane_process;
mod records;
mod relay;
pub mod repeat;
mod run;
mod signals;
mod spawn;
mod stop;
pub mod streams;
mod supervisor;
mod terminal;
mod watch;

pub use folder::RunFolder;
pub use launch::{give_up, launch, session_name, start_pane};
pub use log::last_lines;
pub use overlap::claim;
pub use run::{Cause, End, LOST_STATUS, Progress, Run, RunOrigin, RunPlan, RunSettings, Stall};
pub use signals::Signals;
pub use spawn::become_command;
