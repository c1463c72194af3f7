//! This module reports people's messages in order, including those that were written while the bot
//! was away.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use serenity::all::{ChannelId, CreateMessage, GuildId, MessageFlags, MessageId};
use serenity::http::{LightMethod, Request, Route};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::interactions::{Handler, as_markdown};
use super::message::Message;
use super::{Discord, gateway};
use crate::act::{self, Act, Event, hand_over};
use crate::connector::{Audience, ConnectorStore};
use crate::{Failure, MessageRef};

const LAST_MESSAGE: &str = "last_message";
const PAGE_SIZE: usize = 100;
const MOST_PAGES: usize = 20;
const RETRY_PAUSE: Duration = Duration::from_secs(5);
/// An id holds the milliseconds since the start of 2015, above 22 other bits.
const EPOCH_SECONDS: u64 = 1_420_070_400;
const TIME_SHIFT: u32 = 22;

/// An event for the inbox. Each variant but the first holds the data of the gateway's event.
pub(super) enum Incoming {
    /// A new session has begun. Unlike a resumed one, it does not replay the missed events.
    NewSession,
    Written(Value),
    Updated(Value),
    Deleted(Value),
}

pub(super) struct Inbox<'a> {
    discord: &'a Discord,
    handler: Arc<Handler>,
    memory: Option<Arc<dyn ConnectorStore>>,
    /// The id of the newest message that has been seen.
    last: u64,
    /// The chats whose history has still to be fetched, each with the last message before the gap.
    gaps: Vec<(Audience, u64)>,
    next_try: Instant,
    /// The handled messages that both the gateway and the history may deliver.
    seen: HashSet<MessageId>,
    /// Whether each role that has been mentioned is the bot's, by the role's id.
    roles: HashMap<String, bool>,
}

impl<'a> Inbox<'a> {
    pub fn new(
        discord: &'a Discord,
        handler: Arc<Handler>,
        memory: Option<Arc<dyn ConnectorStore>>,
    ) -> Self {
        Inbox {
            discord,
            handler,
            memory,
            last: 0,
            gaps: Vec::new(),
            next_try: Instant::now(),
            seen: HashSet::new(),
            roles: HashMap::new(),
        }
    }

    pub async fn read_all(mut self, mut incoming: mpsc::UnboundedReceiver<Incoming>) {
        loop {
            let next = tokio::select! {
                Some(next) = incoming.recv() => next,
                () = sleep_until(self.next_try), if !self.gaps.is_empty() => {
                    self.close_gaps().await;
                    continue;
                }
                else => return,
            };
            match next {
                Incoming::NewSession => self.catch_up().await,
                Incoming::Written(data) => match Message::deserialize(data) {
                    Ok(message) if self.seen.contains(&message.id) => {}
                    Ok(message) => self.on_message(&message, message.guild_id.is_none()).await,
                    Err(error) => tracing::warn!("Discord: a message cannot be read: {error}"),
                },
                Incoming::Updated(data) => _ = self.on_update(data).await,
                Incoming::Deleted(data) => self.on_deletion(&data).await,
            }
        }
    }

    async fn catch_up(&mut self) {
        let Some(memory) = self.memory.clone() else { return };
        let Some(last) = memory.get(LAST_MESSAGE).await.max(Some(self.last)).filter(|id| *id > 0)
        else {
            // What was written before the first start was not meant for this bridge.
            let now = gateway::now().saturating_sub(EPOCH_SECONDS) * 1000;
            return self.advance(now << TIME_SHIFT).await;
        };
        self.last = last;
        if self.gaps.is_empty() {
            self.seen.clear();
        }
        self.gaps.extend(memory.audiences().await.into_iter().map(|audience| (audience, last)));
        self.close_gaps().await;
    }

    async fn close_gaps(&mut self) {
        let mut missed = BTreeMap::new();
        let mut pause = RETRY_PAUSE;
        for (audience, after) in std::mem::take(&mut self.gaps) {
            let is_direct = audience.chat.is_none() && audience.thread.is_none();
            match self.history(&audience, after).await {
                Ok(all) => missed.extend(all.into_iter().map(|own| (own.id, (own, is_direct)))),
                Err(Failure::Temporary(_)) => self.gaps.push((audience, after)),
                Err(Failure::RetryAfter(delay)) => {
                    pause = pause.max(delay);
                    self.gaps.push((audience, after));
                }
                // The thread is gone, or the bot may not read there.
                Err(_) => {}
            }
        }
        self.next_try = Instant::now() + pause;
        for (message, is_direct) in missed.into_values() {
            if self.seen.insert(message.id) {
                self.on_message(&message, is_direct).await;
            }
        }
    }

    async fn history(&self, audience: &Audience, mut after: u64) -> Result<Vec<Message>, Failure> {
        let channel_id = self.discord.channel(audience).await?;
        let mut all = Vec::new();
        for _ in 0..MOST_PAGES {
            let query = vec![("after", after.to_string()), ("limit", PAGE_SIZE.to_string())];
            let request = Request::new(Route::ChannelMessages { channel_id }, LightMethod::Get);
            let page: Vec<Value> = self.discord.rest.call(request.params(Some(query))).await?;
            all.extend(page.iter().flat_map(Message::deserialize));
            if page.len() < PAGE_SIZE {
                break;
            }
            after = all.iter().map(|message| message.id.get()).fold(after, u64::max);
        }
        Ok(all)
    }

    /// Stores the newest message's id. This is done before the message is reported, so that no
    /// restart reports it twice.
    async fn advance(&mut self, id: u64) {
        self.last = self.last.max(id);
        if let Some(memory) = &self.memory {
            memory.set(LAST_MESSAGE, self.last).await;
        }
    }

    async fn on_message(&mut self, message: &Message, is_direct: bool) {
        self.seen.extend((!self.gaps.is_empty()).then_some(message.id));
        self.advance(message.id.get()).await;
        self.hand_over(message, is_direct, Act::Say).await;
    }

    async fn on_update(&mut self, data: Value) -> Option<()> {
        let message = Message::deserialize(data).ok()?;
        // A link's preview or a pin is an update too, and has no time of editing.
        let sent_at = message.edited_timestamp?.unix_timestamp();
        let edit = |said| Act::Edit(act::Message { sent_at, ..said });
        self.hand_over(&message, message.guild_id.is_none(), edit).await
    }

    async fn on_deletion(&self, data: &Value) {
        let ids = data["ids"].as_array().into_iter().flatten().chain([&data["id"]]);
        let channel = data["channel_id"].as_str().unwrap_or("");
        for id in ids.filter_map(Value::as_str) {
            _ = self.handler.events.send(Event::Deleted(MessageRef::new(channel, id))).await;
        }
    }

    async fn hand_over(
        &mut self,
        message: &Message,
        is_direct: bool,
        act: impl FnOnce(act::Message) -> Act,
    ) -> Option<()> {
        let person = message.writer()?;
        let channel = message.channel_id;
        let id = message.id;
        let names_own_role = match message.first_role() {
            Some(role) => self.is_own_role(role, channel).await.unwrap_or(false),
            None => false,
        };
        let said = message.read(self.handler.own_id(), is_direct, names_own_role);
        let response = hand_over(&self.handler.events, person, act(said)).await;
        let handler = self.handler.clone();
        tokio::spawn(async move {
            let Some(text) = response.await.ok().and_then(as_markdown) else { return };
            let reply = CreateMessage::new().content(text).reference_message((channel, id));
            let reply =
                reply.flags(MessageFlags::SUPPRESS_EMBEDS | MessageFlags::SUPPRESS_NOTIFICATIONS);
            if channel.send_message(&handler.http, reply).await.is_err() {
                tracing::warn!("Discord: could not reply to a message");
            }
        });
        Some(())
    }

    /// Returns whether `role` is the bot's. An invite with permissions makes a role with the bot's
    /// name, which Discord's picker for mentions offers too.
    async fn is_own_role(&mut self, role: &str, channel_id: ChannelId) -> Option<bool> {
        if !self.roles.contains_key(role) {
            let channel: Value = self.discord.get(Route::Channel { channel_id }).await.ok()?;
            let guild_id = GuildId::deserialize(&channel["guild_id"]).ok()?;
            let roles: Vec<Value> = self.discord.get(Route::GuildRoles { guild_id }).await.ok()?;
            let own_id = self.handler.own_id().to_string();
            for found in roles {
                self.roles.insert(found["id"].as_str()?.into(), found["tags"]["bot_id"] == own_id);
            }
        }
        self.roles.get(role).copied()
    }
}
