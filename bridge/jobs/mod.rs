//! Commands that run with nobody watching.
//!
//! Each run is a folder under the state folder, and a supervisor in a tmux pane of its own. The
//! supervisor holds the deadline and writes the folder, so a run needs no bridge. The bridge only
//! starts scheduled runs, and reads the folders.

mod cards;
mod data;
mod folder;
mod keeper;
mod launch;
mod log;
mod login;
mod output;
mod pane;
pub mod pane_process;
mod records;
mod relay;
mod run;
mod signals;
mod spawn;
mod stop;
pub mod streams;
mod supervisor;
mod terminal;
mod timetable;
mod watch;

pub use cards::{job_card, outcome, overview};
pub use folder::Folder;
pub use keeper::{Keeper, Summary};
pub use launch::{launch, own_binary, session_name, start_pane};
pub use run::{Cause, End, LOST, Plan, Progress, Run, Settings};
pub use signals::Signals;
pub use spawn::become_command;
pub use timetable::Schedule;
