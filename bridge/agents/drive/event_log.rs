//! Keeps the latest events of a headless agent's conversation, for a bridge that attaches later.

use std::collections::VecDeque;

use engine::conversation::{Recorded, TranscriptEvent};

use crate::protocol::DriverReport;

const MAX_LOG_BYTES: usize = 1024 * 1024;
/// A report holds this much at most, which is well within the limit of the control socket.
const MAX_REPORT_BYTES: usize = 512 * 1024;

#[derive(Default)]
pub(super) struct EventLog {
    conversation: String,
    /// Each event, with its size as JSON.
    events: VecDeque<(TranscriptEvent, usize)>,
    bytes: usize,
    /// How many events have been dropped from the front.
    dropped: usize,
}

impl EventLog {
    /// Takes the agent's id for its conversation. A second id means a new conversation.
    pub fn name(&mut self, conversation: &str) {
        if !self.conversation.is_empty() && self.conversation != conversation {
            self.dropped += std::mem::take(&mut self.events).len();
            self.bytes = 0;
        }
        conversation.clone_into(&mut self.conversation);
    }

    pub fn add(&mut self, mut event: TranscriptEvent) {
        let mut size = serde_json::to_string(&event).map_or(0, |json| json.len());
        if size > MAX_REPORT_BYTES {
            event.recorded = Recorded::Unreadable;
            size = 0;
        }
        self.bytes += size;
        self.events.push_back((event, size));
        while self.bytes > MAX_LOG_BYTES {
            self.bytes -= self.events.pop_front().map_or(0, |(_, size)| size);
            self.dropped += 1;
        }
    }

    /// Gives the next report for a bridge that has been sent `sent` events, and counts them on.
    pub fn next_report(&self, sent: &mut usize) -> Option<DriverReport> {
        *sent = self.dropped.max(*sent);
        let mut bytes = 0;
        let unsent = self.events.iter().skip(*sent - self.dropped).take_while(|(_, size)| {
            bytes += size;
            bytes <= MAX_REPORT_BYTES
        });
        let events: Vec<TranscriptEvent> = unsent.map(|(event, _)| event.clone()).collect();
        *sent += events.len();
        (!events.is_empty())
            .then(|| DriverReport::Recorded { conversation: self.conversation.clone(), events })
    }
}
