//! A driver's lasting connection: how the agent stands goes out, and orders come in.

use anyhow::Result;

use super::{Agent, Driver, RETRY};
use crate::protocol::{AgentMessage, DriverReport};

impl Driver {
    /// Never returns: a bridge that has gone may be back.
    pub(super) async fn stay_attached(&self, agent: &impl Agent) -> Result<()> {
        loop {
            _ = self.attach(agent).await;
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn attach(&self, agent: &impl Agent) -> Result<()> {
        let (mut connection, mut standing) =
            (self.bridge.open(AgentMessage::Attach).await?, self.standing.subscribe());
        let mut obeyed = None;
        loop {
            // The bridge judges an order by how the agent stands after it, so that goes first.
            let now = standing.borrow_and_update().clone();
            connection.send(&DriverReport::Status(now)).await?;
            if let Some(result) = obeyed.take() {
                connection.send(&DriverReport::Done(result)).await?;
            }
            tokio::select! {
                _ = standing.changed() => {}
                order = connection.receive() => obeyed = Some(self.obey(agent, order?).await),
            }
        }
    }
}
