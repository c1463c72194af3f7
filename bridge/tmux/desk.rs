//! Shows things to the person who is attached to a server.

use engine::terminal::PaneId;

use super::server::{Server, ServerFault, quote};

/// The option that a status line can show. It is unset while nothing waits.
const COUNT: &str = "@panetap-waiting";
/// tmux draws no pane while it shows a message, so this is short. Any key ends it sooner.
const LINE_MILLISECONDS: u32 = 3000;
const DONE: &str = "done";

impl Server {
    /// Shows a line in the client that was used last.
    pub async fn show_line(&self, line: &str) -> Result<(), ServerFault> {
        // The line is a format, in which `#(…)` would run a command. Versions of tmux differ in how
        // often they expand it, so no escape is safe for `#`, and a look-alike takes its place.
        let text = bots::visible(line).replace('#', "♯").replace('%', "%%");
        self.run(&format!("display-message -d {LINE_MILLISECONDS} -- {}", quote(&text))).await?;
        Ok(())
    }

    pub async fn show_count(&self, count: usize) -> Result<(), ServerFault> {
        let command = match count {
            0 => format!("set-option -gu {COUNT}"),
            _ => format!("set-option -g {COUNT} {count}"),
        };
        self.run(&command).await.map(drop)
    }

    /// Switches the client that was used last to a pane, and gives whether there was such a client.
    pub async fn visit(&self, pane: &PaneId) -> Result<bool, ServerFault> {
        let script = format!("switch-client -Z -t %{} ; display-message -p {DONE}", pane.number);
        Ok(self.run(&script).await?.trim() == DONE)
    }
}
