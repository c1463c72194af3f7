//! Does a pipeline's work with git, `gh` and the plan's commands. It decides nothing.

mod git;
mod github;
mod shell;

pub use git::prepare;
pub use shell::Shell;
