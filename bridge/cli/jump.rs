//! `panetap jump` takes a tmux client to the pane that has waited longest.

use std::path::Path;

use anyhow::{Result, ensure};
use engine::terminal::PaneId;
use rust_i18n::t;

use crate::config::{Config, resolve};
use crate::programs;
use crate::protocol::{self, Query};
use crate::tmux::Server;

/// Inside tmux it prints nothing, because `run-shell` would cover the pane with its output.
pub async fn run(file: Option<&Path>) -> Result<String> {
    let own = programs::current_socket().map(|socket| resolve(socket.as_ref()));
    let own = own.map(|socket| Server::local(socket.to_string_lossy().into_owned()));
    let jumped = jump(file, own.as_ref()).await;
    let Some(own) = own else { return Ok(jumped?.map_or(String::new(), |line| line + "\n")) };
    if let Some(line) = jumped.unwrap_or_else(|error| Some(format!("panetap: {error:#}"))) {
        own.show_line(&line).await?;
    }
    Ok(String::new())
}

/// Gives a line for the person, unless the jump says it all.
async fn jump(file: Option<&Path>, own: Option<&Server>) -> Result<Option<String>> {
    let config = Config::valid_parts(file)?;
    rust_i18n::set_locale(config.language.code());
    let reply = protocol::ask(&config.state_dir()?, &Query::PanesToVisit).await?;
    let panes: Vec<(PaneId, String)> = serde_json::from_value(reply)?;
    let Some((oldest, name)) = panes.first() else { return Ok(Some(t!("jump.nothing").into())) };
    // A client can show only the panes of its own server.
    let is_in_reach = |pane: &PaneId| own.map_or(pane.host.is_none(), |own| pane.is_on(&own.id));
    if let Some((pane, _)) = panes.iter().find(|(pane, _)| is_in_reach(pane)) {
        let has_jumped = Server::local(pane.socket.clone()).visit(pane).await?;
        ensure!(has_jumped, "no client is attached to tmux at {}", pane.socket);
    }
    let attach = || format!("tmux -S {} attach -t %{}", oldest.socket, oldest.number);
    let place = oldest.host.clone().unwrap_or_else(attach);
    let line = t!("jump.elsewhere", name = name, place = place);
    Ok((!is_in_reach(oldest)).then(|| bots::visible(&line)))
}
