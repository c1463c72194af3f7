//! This module checks a Telegram bot's set-up.

use teloxide_core::prelude::*;
use teloxide_core::types::{ChatAction, ChatMemberKind};

use super::Telegram;
use crate::Failure;
use crate::connector::{Audience, Inspection};

/// The length of the poll that detects another program with the same token. Our poll ends that
/// program's, and its next poll ends ours.
const RIVAL_SECONDS: u32 = 4;

impl Telegram {
    pub(super) async fn check(&self, audience: &Audience) -> Result<Inspection, Failure> {
        let failure = |error| self.failure(error);
        let me = self.bot.get_me().await.map_err(failure)?.user;
        let mut found = Inspection {
            name: me.username.map_or(me.first_name, |name| format!("@{name}")),
            ..Inspection::default()
        };
        if self.bot.get_webhook_info().await.map_err(failure)?.url.is_some() {
            found.faults.push("the bot has a webhook, which takes its taps: call the Bot API's deleteWebhook, or make another bot".into());
        }
        let Some(chat) = audience.destination().and_then(|id| id.parse().ok()).map(ChatId) else {
            return Ok(found);
        };
        match self.bot.send_chat_action(chat, ChatAction::Typing).await.map_err(failure) {
            Err(Failure::Refused(cause)) => found.faults.push(cause),
            Err(Failure::Moved(new)) => found.hints.push(format!("the group has become a supergroup: set `chat` to {new}")),
            Ok(_) if !chat.is_user() => match self.bot.get_chat_member(chat, me.id).await.map_err(failure)?.kind {
                ChatMemberKind::Restricted(rights) if !rights.can_send_documents || !rights.can_send_photos => {
                    found.faults.push("the bot may not send files in the group: allow it documents and photos there".into());
                }
                kind if !kind.is_privileged() => found.hints.push("for topics and plain messages in the group, make the bot an admin that may manage topics".into()),
                _ => {}
            },
            other => _ = other?,
        }
        Ok(found)
    }

    /// Polls once without an offset, which confirms no update.
    pub(super) async fn poll_once(&self) -> Result<(), Failure> {
        self.bot
            .get_updates()
            .timeout(RIVAL_SECONDS)
            .await
            .map(drop)
            .map_err(|error| self.failure(error))
    }
}
