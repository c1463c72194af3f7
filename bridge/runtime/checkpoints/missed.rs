//! Records the turns whose start did not reach the bridge in time. They have no checkpoint, and
//! their cards say so.

use std::path::Path;

use engine::SessionView;
use rust_i18n::t;

use super::Checkpointer;
use crate::agents::missed;
use crate::checkpoints::TurnRecord;

impl Checkpointer {
    /// Reads the notes about missed turns that hooks and drivers have left.
    pub async fn note_missed(&self) {
        for sender in missed::take_all(&self.state_dir) {
            let folder = Path::new(&sender.folder);
            if self.config.exclude().covers_folder(folder) {
                continue;
            }
            let mut sessions = self.engine.sessions().await;
            sessions.retain(|session| sender.may_be_in(&session.snapshot));
            self.note_unknown_turn(&sessions, folder).await;
        }
    }

    /// Records that one of these sessions, or one that has ended, has had a turn in this folder.
    pub async fn note_unknown_turn(&self, sessions: &[SessionView], folder: &Path) {
        let fault = || t!("turn.unreported").into_owned();
        if sessions.is_empty() {
            self.save(&self.without_checkpoint(None, folder, fault())).await;
        }
        for session in sessions {
            let turn = TurnRecord {
                is_open: session.is_busy(),
                ..self.without_checkpoint(Some(&session.info), folder, fault())
            };
            let before = self.state().current.insert(turn.session(), turn.clone());
            // The end of the turn before it was missed too.
            if let Some(before) = before.filter(|before| before.is_open) {
                self.close(TurnRecord { is_cut_short: true, ..before }).await;
            }
            self.save(&turn).await;
            if turn.is_open {
                self.expect_end(&session.info.id).await;
            }
        }
    }
}
