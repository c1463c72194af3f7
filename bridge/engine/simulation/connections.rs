//! A model of the connections between the agents and the bridge: a hook, a driver, and MCP.

use std::path::Path;

use pane_parser::Choice;

use super::agent::{Doing, ModelAgent};
use super::{HEADLESS, HOOKED, OUTSIDE, World};
use crate::event::Event;
use crate::ids::{RequestId, SessionId};
use crate::model::{
    AgentEvent, AgentQuestion, AgentRequest, AgentResponse, AskRequest, Channel, DriverCommand,
    DriverStatus, SendResult, SessionInfo, Task,
};

impl World {
    pub fn session(&self, asker: usize) -> SessionInfo {
        let name = format!("pane {asker}");
        if asker == OUTSIDE {
            return SessionInfo::outside_tmux("mcp", Path::new(&name), "conversation");
        }
        let pane = self.agents[asker - HOOKED].pane.clone();
        SessionInfo {
            id: pane.session_id(),
            pane: Some(pane),
            pane_name: name,
            ..SessionInfo::default()
        }
    }

    /// The runtime passes a message on only once it has found the sender's pane.
    fn is_found(&self, asker: usize) -> bool {
        self.engine().is_some_and(|engine| {
            asker == OUTSIDE || engine.session(&self.session(asker).id).is_some()
        })
    }

    pub fn report(&mut self, asker: usize, event: AgentEvent) {
        if self.is_found(asker) {
            self.send(Event::Agent { session: self.session(asker).id, event });
        }
    }

    pub fn report_status(&mut self, asker: usize) {
        let agent = self.agent(asker);
        if agent.is_attached {
            let is_working = agent.doing == Doing::Working;
            let status =
                DriverStatus { is_working, said: agent.said.clone(), ..DriverStatus::default() };
            self.report(asker, AgentEvent::DriverStatus(status));
        }
    }

    pub fn send_request(&mut self, asker: usize) {
        let id = RequestId(self.next_number());
        let (session, is_found, now) = (self.session(asker), self.is_found(asker), self.time);
        let Some(call) = &mut self.agents[asker - HOOKED].call else { return };
        if !is_found {
            // A hook that reaches no bridge leaves the question to its dialog.
            call.drawn_at = call.drawn_at.or((asker == HOOKED).then_some(now));
            return;
        }
        call.request = Some(id);
        let option = |label: &str| {
            let mut choice = Choice::default();
            choice.label = label.into();
            choice
        };
        let (channel, question) = match asker {
            HOOKED => (Channel::Hook, AgentQuestion::Permission(call.tool_call())),
            HEADLESS => (Channel::Protocol, AgentQuestion::Permission(call.tool_call())),
            _ => {
                let question = format!("Which colour #{}", call.serial);
                (
                    Channel::Mcp,
                    AgentQuestion::Choice {
                        question,
                        options: vec![option("Red"), option("Blue")],
                        is_multi: false,
                    },
                )
            }
        };
        let ask = AskRequest {
            channel,
            question,
            takes_reason: false,
            only_rules_can_answer: call.only_rules_can_answer,
        };
        let granted = self.disk.grants.clone();
        let request = AgentRequest {
            id,
            session,
            folder: "/app".into(),
            conversation: String::new(),
            ask,
            granted,
        };
        self.judge.request_sent(&request, asker, call);
        self.send(Event::AgentRequest(Box::new(request)));
    }

    /// The agent no longer waits for anything, and closes its connections.
    pub fn withdraw_call(&mut self, asker: usize) {
        let agent = self.agent(asker);
        let open = agent.call.take().and_then(|call| call.request);
        for request in agent.stale_request.take().into_iter().chain(open) {
            self.send(Event::Withdrawn(request));
        }
    }

    /// Gives the receipt, if the request's connection is still there to give one.
    pub fn respond(&mut self, request: RequestId, response: &AgentResponse) -> Option<SendResult> {
        let is_its = |agent: &ModelAgent| {
            agent.stale_request == Some(request)
                || agent.call.as_ref().is_some_and(|call| call.request == Some(request))
        };
        let index = self.agents.iter().position(is_its)?;
        let agent = &mut self.agents[index];
        let is_pass = *response == AgentResponse::Pass;
        if agent.stale_request.take_if(|stale| *stale == request).is_some() {
            if !is_pass {
                self.judge.count("keyboard_first");
            }
        } else if let Some(call) = agent.call.as_mut().filter(|_| is_pass && index == 0) {
            call.request = None;
            call.drawn_at.get_or_insert(self.time);
            let call = call.only_rules_can_answer.then(|| call.tool_call());
            // Gemini CLI reports its dialog in a notification of its own.
            if let Some(call) = call.filter(|_| self.strikes(0.3)) {
                self.report(HOOKED, AgentEvent::DialogShown(call));
            }
        } else {
            agent.call = None;
            self.judge.response_arrived(request, response);
        }
        (!is_pass).then(|| if self.strikes(0.05) { SendResult::Unknown } else { SendResult::Sent })
    }

    pub fn drive(&mut self, session: &SessionId, command: &DriverCommand) -> SendResult {
        if !self.agent(HEADLESS).is_attached || *session != self.session(HEADLESS).id {
            return SendResult::Unknown;
        }
        match command {
            DriverCommand::Do(Task::Message(text)) => {
                self.judge.message_arrived(HEADLESS, text);
                self.start_turn(HEADLESS);
            }
            DriverCommand::Do(other) => panic!("nobody has asked for {other:?}"),
            DriverCommand::Stop => self.end_turn(HEADLESS),
        }
        SendResult::Sent
    }

    /// A crash ends every connection. A hook then leaves its question to the dialog.
    pub fn drop_connections(&mut self) {
        for agent in &mut self.agents {
            agent.is_attached = false;
            agent.stale_request = None;
            agent.call.iter_mut().for_each(|call| call.request = None);
        }
        if let Some(call) = &mut self.agents[0].call {
            call.drawn_at.get_or_insert(self.time);
        }
    }

    /// A driver and an MCP server connect again after a restart, and repeat their questions.
    pub fn reconnect(&mut self) {
        if !self.has_agents {
            return;
        }
        let driver = self.agent(HEADLESS);
        if !driver.is_attached && driver.doing != Doing::Gone && self.is_found(HEADLESS) {
            self.agent(HEADLESS).is_attached = true;
            self.report_status(HEADLESS);
        }
        for asker in [HEADLESS, OUTSIDE] {
            if self.agent(asker).call.as_ref().is_some_and(|call| call.request.is_none()) {
                self.send_request(asker);
            }
        }
    }
}
