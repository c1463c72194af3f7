//! The checkpointer's own task. It closes a turn when the engine says that the turn has ended.

use std::sync::Arc;
use std::time::Duration;

use engine::model::AgentEvent;
use engine::{Engine, Event, SessionEvent, SessionId, Update};
use tokio::time::{Instant, sleep_until};

use super::Checkpointer;
use crate::clock;

const TICK_INTERVAL: Duration = Duration::from_secs(1);

impl Checkpointer {
    pub async fn run(self: Arc<Self>) {
        let mut listener = self.engine.listen().await;
        let mut sessions = self.engine.follow(Engine::sessions).await;
        let from_before: Vec<SessionId> = self.state().current.keys().cloned().collect();
        for session in from_before {
            self.expect_end(&session).await;
        }
        let mut next_tick = Instant::now();
        loop {
            tokio::select! {
                updates = listener.next() => updates.into_iter().for_each(|update| self.handle_update(update)),
                () = sleep_until(next_tick) => {
                    self.note_missed().await;
                    let sessions = sessions.current().await;
                    self.follow_dialogs(sessions);
                    self.note_concurrent_sessions(sessions).await;
                    self.start_upkeep();
                    next_tick = clock::next_tick(TICK_INTERVAL);
                }
            }
        }
    }

    fn handle_update(self: &Arc<Self>, update: Update) {
        if let Update::Session(
            session,
            event @ (SessionEvent::TurnEnded(_) | SessionEvent::Ended),
        ) = update
        {
            self.state().upkeep.has_ended_session |= event == SessionEvent::Ended;
            let checkpointer = self.clone();
            tokio::spawn(async move { checkpointer.close_unreported(&session).await });
        }
    }

    /// Tells the engine that a turn is open here, so that it will publish the end of that turn.
    pub(super) async fn expect_end(&self, session: &SessionId) {
        let event = Event::Agent { session: session.clone(), event: AgentEvent::TurnGoesOn };
        if self.engine.send(event).await.is_err() {
            self.close_unreported(session).await;
        }
    }

    /// Closes the session's turn, if no hook or driver has done that by reporting its end.
    async fn close_unreported(&self, session: &SessionId) {
        let view = self.engine.session(session).await;
        let turn = {
            let state = &mut *self.state();
            // Either of these means that the end of a later turn is still to come.
            if state.starting.contains(session)
                || view.as_ref().is_some_and(|view| view.has_open_turn)
            {
                return;
            }
            let open = state.current.get_mut(session).filter(|turn| turn.is_open).map(|turn| {
                turn.is_open = false;
                turn.is_cut_short = true;
                turn.clone()
            });
            if view.is_none() {
                state.current.remove(session);
            }
            open
        };
        if let Some(turn) = turn {
            let (turn, changes) = self.close(turn).await;
            self.announce_apart(&turn, &changes).await;
        }
    }
}
