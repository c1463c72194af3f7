//! Carries an agent's question to the engine, and the engine's response back to the agent.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use engine::model::{
    AgentQuestion, AgentRequest, AgentResponse, AskRequest, Channel, SendResult, SessionInfo,
};
use engine::{Event, RequestId};
use serde::Serialize;
use serde::de::IgnoredAny;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Agents;
use crate::agents::tools;
use crate::clock;
use crate::protocol::{Connection, Sender};
use crate::runtime::Handles;
use crate::runtime::engine_handle::EngineMessage;

/// How long the agent's side may take to say that it has the response.
const RECEIPT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_OPTIONS: usize = 100;

impl Agents {
    pub(super) async fn ask(
        &self,
        mut connection: Connection,
        sender: Sender,
        session: SessionInfo,
        ask: AskRequest,
    ) -> Result<()> {
        if let Err(fault) = check(&ask.question) {
            return connection.send_reply(Err::<(), _>(fault)).await;
        }
        match self.wait_for_response(&mut connection, sender, session, ask).await? {
            (_, AgentResponse::Pass) => connection.send_reply(Ok(AgentResponse::Pass)).await,
            (id, response) => self.hand_over(&mut connection, id, response).await.map(drop),
        }
    }

    /// Puts the question to the rules and to people. It fails if the sender stops waiting.
    pub(super) async fn wait_for_response(
        &self,
        connection: &mut Connection,
        sender: Sender,
        session: SessionInfo,
        ask: AskRequest,
    ) -> Result<(RequestId, AgentResponse)> {
        let Handles { engine, store, .. } = &self.handles;
        let folder = PathBuf::from(sender.folder);
        let is_call = matches!(ask.question, AgentQuestion::Permission(_));
        // Under a driver, this is the only moment at which the agent waits before a call.
        if let (AgentQuestion::Permission(call), Channel::Protocol) = (&ask.question, ask.channel) {
            let named = tools::named_files(call, &folder);
            self.checkpointer
                .call_starts(&session, &folder, &sender.conversation, Vec::new(), &named)
                .await;
        }

        let id = RequestId(self.next_request.fetch_add(1, Ordering::Relaxed));
        let granted = store.grants(clock::now().unix).await.unwrap_or_default();
        let granted = granted.into_iter().map(|stored| stored.rule).collect();
        let request = AgentRequest {
            id,
            session: session.clone(),
            folder,
            conversation: sender.conversation,
            ask,
            granted,
        };
        let (requester, mut later_response) = oneshot::channel();
        engine.enqueue(EngineMessage::AddRequester(id, requester)).await;
        engine.send(Event::AgentRequest(Box::new(request))).await?;

        let at_once = later_response.try_recv().ok();
        if is_call && matches!(at_once, None | Some(AgentResponse::Pass)) {
            self.checkpointer.call_waits(&session);
        }
        let response = match at_once {
            Some(response) => response,
            None => tokio::select! {
                biased;
                _ = connection.receive::<IgnoredAny>() => {
                    engine.send(Event::Withdrawn(id)).await?;
                    bail!("the sender has gone");
                }
                response = later_response => response?,
            },
        };
        Ok((id, response))
    }

    /// Sends the response, and tells the engine whether it has arrived. It gives that too.
    pub(super) async fn hand_over(
        &self,
        connection: &mut Connection,
        request: RequestId,
        response: impl Serialize,
    ) -> Result<bool> {
        let exchange = async {
            connection.send_reply(Ok(response)).await?;
            connection.receive::<()>().await
        };
        let has_arrived = matches!(timeout(RECEIPT_TIMEOUT, exchange).await, Ok(Ok(())));
        let result = if has_arrived { SendResult::Sent } else { SendResult::Unknown };
        self.handles.engine.send(Event::AnswerSent { request, result }).await?;
        Ok(has_arrived)
    }
}

fn check(question: &AgentQuestion) -> Result<()> {
    if let AgentQuestion::Choice { question, options, .. } = question {
        ensure!(options.len() <= MAX_OPTIONS, "a question can have at most {MAX_OPTIONS} options");
        let mut texts = options.iter().map(|option| &option.label).chain([question]);
        ensure!(
            texts.all(|text| !text.trim().is_empty()),
            "the question and its options must not be empty"
        );
    }
    Ok(())
}
