//! Keeps a driver connected to the bridge. The agent's status goes out, and commands come in.

use anyhow::Result;

use super::{Driver, HeadlessAgent, RETRY_PAUSE, show};
use crate::protocol::{AgentMessage, DriverReport, OtherVersion};

impl Driver {
    /// Reconnects forever, because a bridge that has stopped may start again.
    pub(super) async fn stay_attached(&self, agent: &impl HeadlessAgent) -> Result<()> {
        let mut has_warned = false;
        loop {
            if let Err(error) = self.attach(agent).await
                && error.is::<OtherVersion>()
                && !std::mem::replace(&mut has_warned, true)
            {
                show("!", &error.to_string());
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }

    async fn attach(&self, agent: &impl HeadlessAgent) -> Result<()> {
        let mut connection = self.bridge.open(AgentMessage::Attach).await?;
        let mut status = self.status.subscribe();
        let mut last_result = None;
        let mut events = self.events.subscribe();
        let mut sent_events = 0;
        loop {
            let current = status.borrow_and_update().clone();
            while let Some(report) = { events.borrow_and_update().next_report(&mut sent_events) } {
                connection.send(&report).await?;
            }
            // The bridge judges a command by the status after it, so the status is sent first.
            connection.send(&DriverReport::Status(current)).await?;
            if let Some(result) = last_result.take() {
                connection.send(&DriverReport::Done(result)).await?;
            }
            tokio::select! {
                _ = status.changed() => {}
                _ = events.changed() => {}
                command = connection.receive() => last_result = Some(self.execute(agent, command?).await),
            }
        }
    }
}
