//! Commands that run with nobody watching.
//!
//! Each run is a folder under the state folder, and a supervisor in a tmux pane of its own. The
//! supervisor holds the deadline and writes the folder, so a run needs no bridge. The bridge only
//! starts scheduled runs, and reads the folders.

mod cards;
mod folder;
mod keeper;
mod launch;
mod log;
mod recorder;
mod run;
mod signals;
mod spawn;
mod stop;
pub mod supervisor;
mod timetable;
mod watch;

pub use cards::{job_card, outcome, overview};
pub use folder::Folder;
pub use keeper::{Keeper, Summary};
pub use launch::{launch, own_binary, session_name, start_pane};
pub use recorder::make_pipe;
pub use run::{Cause, End, LOST, Plan, Progress, Run};
pub use signals::Signals;
pub use spawn::become_command;
pub use timetable::Schedule;
