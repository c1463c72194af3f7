//! This module is the connector for Discord, built on serenity.

mod gateway;
mod inbox;
mod inspect;
mod interactions;
mod logins;
mod message;
pub(crate) mod render;
mod rest;
mod socket;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use rest::{ARCHIVED, Rest};
use secrecy::SecretString;
use serde_json::{Value, json};
use serenity::all::{ChannelId, CreateAttachment, MessageFlags, MessageId};
use serenity::http::{LightMethod, Multipart, MultipartUpload, Request, Route};
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, timeout};
use url::Url;

use crate::act::{Event, Spot, Upload};
use crate::card::{Card, Purpose};
use crate::connector::{Audience, Connector, ConnectorStore, Inspection, Pace};
use crate::fit::{FILE_NAME, Fitted};
use crate::text::{shorten, visible};
use crate::{Capabilities, Failure, MenuCommand, MessageRef, Thread, UserId};

/// The most users that a message mentions. Each takes some twenty of its 2,000 characters.
const MAX_MENTIONS: usize = 10;

const BOARD_EDIT_TIMEOUT: Duration = Duration::from_secs(2);
const BOARD_PAUSE: Duration = Duration::from_secs(30);
const MAX_THREAD_NAME: usize = 100;
const PUBLIC_THREAD: u8 = 11;
/// The longest time that Discord lists an idle thread, in minutes.
const A_WEEK: u32 = 10080;

/// A Discord bot. It needs no privileged intent, except to read plain messages in threads.
pub struct Discord {
    rest: Rest,
    commands: Vec<MenuCommand>,
    reads_threads: bool,
    /// The channel for each user's direct messages.
    direct_channels: Mutex<HashMap<UserId, ChannelId>>,
    board_pause: Mutex<Option<Instant>>,
}

/// A reply from Discord of which only the id is needed.
#[derive(serde::Deserialize)]
struct Created<T> {
    id: T,
}

impl Discord {
    /// Creates the connector. With `api_url`, every request goes to that proxy, and the gateway is
    /// the one that the proxy names.
    pub fn new(
        token: SecretString,
        api_url: Option<Url>,
        commands: Vec<MenuCommand>,
    ) -> Result<Self, Failure> {
        Ok(Discord {
            rest: Rest::new(token, api_url)?,
            commands,
            reads_threads: false,
            direct_channels: Mutex::default(),
            board_pause: Mutex::default(),
        })
    }

    /// Asks for the Message Content intent, and goes on without it if that is switched off.
    pub fn reading_threads(self, reads_threads: bool) -> Self {
        Discord { reads_threads, ..self }
    }

    async fn channel(&self, audience: &Audience) -> Result<ChannelId, Failure> {
        if let Some(Thread(thread)) = &audience.thread {
            return thread.parse().map_err(|_| Failure::ThreadGone);
        }
        if let Some(chat) = &audience.chat {
            return chat.0.parse().map_err(|_| Failure::Refused(rest::NO_CHANNEL.into()));
        }
        let user =
            audience.users.first().ok_or_else(|| Failure::Refused("nobody is paired".into()))?;
        if let Some(channel) = self.direct_channels.lock().await.get(user) {
            return Ok(*channel);
        }
        let body = json!({ "recipient_id": user.to_string() }).to_string();
        let request = Request::new(Route::UserMeDmChannels, LightMethod::Post);
        let channel: Created<ChannelId> = self.rest.call(request.body(Some(body.into()))).await?;
        self.direct_channels.lock().await.insert(user.clone(), channel.id);
        Ok(channel.id)
    }

    /// Edits of an old message have a limit of their own, which the board can meet. Only the board
    /// waits that out. serenity's limiter would sleep, without saying for how long.
    async fn without_waiting(
        &self,
        edit: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        let mut paused_until = self.board_pause.lock().await;
        if paused_until.is_none_or(|until| until <= Instant::now()) {
            let pause = match timeout(BOARD_EDIT_TIMEOUT, edit).await {
                Ok(Err(Failure::RetryAfter(delay))) => delay,
                Ok(edited) => return edited,
                Err(_) => BOARD_PAUSE,
            };
            *paused_until = Instant::now().checked_add(pause);
        }
        Err(Failure::Refused("the board's edits are rate-limited".into()))
    }

    /// Sends a card's message. `fields` are those that differ between a post and an edit.
    async fn send(
        &self,
        request: Request<'_>,
        card: &Card,
        users: &[UserId],
        mut fields: Value,
    ) -> Result<MessageId, Failure> {
        let users: Vec<String> = users.iter().take(MAX_MENTIONS).map(UserId::to_string).collect();
        let mentions: String = users.iter().map(|user| format!("<@{user}> ")).collect();
        fields["flags"] =
            (MessageFlags::SUPPRESS_EMBEDS.bits() | fields["flags"].as_u64().unwrap_or(0)).into();
        // Without this on each request, an @everyone from a screen would ring every phone.
        fields["allowed_mentions"] = json!({ "parse": [], "users": users });
        let payload = |card: &Card, text: String, attachments: Value| {
            let mut fields = fields.clone();
            fields["content"] = text.into();
            fields["components"] = json!(render::components(card));
            fields["attachments"] = attachments;
            fields.to_string()
        };
        let call = async |request| {
            self.rest.call(request).await.map(|message: Created<MessageId>| message.id)
        };
        let plain =
            |card: &Card, text| request.clone().body(Some(payload(card, text, json!([])).into()));
        let Fitted { text, attachment } = render::content(card, &mentions);
        let own = card.file.as_ref().map(|file| CreateAttachment::bytes(&*file.bytes, &file.name));
        let Some(file) = own.or_else(|| Some(CreateAttachment::bytes(attachment?, FILE_NAME)))
        else {
            return call(plain(card, text)).await;
        };
        let bytes = file.data.len() as u64;
        let attachments = json!([{ "id": 0, "filename": file.filename }]);
        let with_file = request.clone().multipart(Some(Multipart {
            payload_json: Some(payload(card, text, attachments)),
            upload: MultipartUpload::Attachments(vec![file]),
            fields: Vec::new(),
        }));
        match self.rest.upload::<Created<MessageId>>(with_file, bytes).await {
            Err(Failure::Refused(_)) => {
                let card = card.unattached();
                call(plain(&card, render::content(&card, &mentions).text)).await
            }
            sent => sent.map(|message| message.id),
        }
    }
}

#[async_trait::async_trait]
impl Connector for Discord {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            rings: true,
            keeps_messages: true,
            may_withhold_text: true,
            is_too_long: Some(render::may_cut),
            split: Some(render::split),
            ..Capabilities::default()
        }
    }

    fn pace(&self, _: &Audience) -> Pace {
        // This pace is under the global limit of 50 a second. A channel's own limit comes with each
        // reply, and serenity waits for it. That is about one request a second, so the progress
        // cards of one channel stay below it.
        Pace {
            progress_interval: Duration::from_millis(1500),
            ..Pace::new(20, Duration::from_millis(40))
        }
    }

    async fn post(&self, audience: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        let channel_id = self.channel(audience).await?;
        let request = Request::new(Route::ChannelMessages { channel_id }, LightMethod::Post);
        // After a time-out, the same nonce gets the first message back instead of a second one.
        let mut once = json!({ "nonce": card.key, "enforce_nonce": true });
        if audience.is_quiet || card.is_silent {
            once["flags"] = MessageFlags::SUPPRESS_NOTIFICATIONS.bits().into();
        }
        if let Some(Ok((channel, id))) =
            audience.reply_to.as_ref().map(MessageRef::parts::<ChannelId, MessageId>)
            && channel == channel_id
        {
            once["message_reference"] = json!({ "message_id": id, "fail_if_not_exists": false });
        }
        let is_aside = card.is_silent && !card.purpose.takes_answers();
        let sent =
            self.send(request, card, if is_aside { &[] } else { &audience.users }, once).await;
        sent.map(|id| MessageRef::new(channel_id, id)).map_err(|failure| match failure {
            Failure::ThreadGone if audience.thread.is_none() => {
                Failure::Refused(rest::NO_CHANNEL.into())
            }
            other => other,
        })
    }

    async fn edit(&self, message: &MessageRef, card: &Card) -> Result<(), Failure> {
        let (channel_id, message_id) = message.parts()?;
        let request =
            Request::new(Route::ChannelMessage { channel_id, message_id }, LightMethod::Patch);
        let edit = async || self.send(request.clone(), card, &[], json!({})).await.map(drop);
        let first = match card.purpose {
            Purpose::Board => self.without_waiting(edit()).await,
            _ => edit().await,
        };
        let edited = match first {
            Err(Failure::Refused(cause)) if cause == ARCHIVED => {
                let reopen = Request::new(Route::Channel { channel_id }, LightMethod::Patch);
                let body = json!({ "archived": false }).to_string();
                match self.rest.call::<Value>(reopen.body(Some(body.into()))).await {
                    Ok(_) => edit().await,
                    Err(Failure::Refused(_)) => Err(Failure::Gone),
                    Err(failure) => Err(failure),
                }
            }
            edited => edited,
        };
        edited
            .map_err(|failure| if failure == Failure::ThreadGone { Failure::Gone } else { failure })
    }

    async fn open_thread(&self, audience: &Audience, title: &str) -> Result<Thread, Failure> {
        let channel_id = self.channel(audience).await?;
        let name = shorten(&visible(title), MAX_THREAD_NAME, "…");
        let body = json!({ "name": name, "type": PUBLIC_THREAD, "auto_archive_duration": A_WEEK });
        let request = Request::new(Route::ChannelThreads { channel_id }, LightMethod::Post);
        let thread: Created<ChannelId> =
            self.rest.call(request.body(Some(body.to_string().into()))).await?;
        Ok(Thread(thread.id.to_string()))
    }

    async fn fetch(&self, upload: Upload) -> Result<Vec<u8>, Failure> {
        self.rest.download(&upload).await
    }

    async fn inspect(&self, audience: &Audience) -> Result<Inspection, Failure> {
        self.check(audience).await
    }

    async fn is_within(&self, spot: &Spot, audience: &Audience) -> bool {
        let (Some(home), Ok(channel_id)) = (&audience.chat, spot.chat.0.parse()) else {
            return false;
        };
        // A thread is a channel of its own.
        let is_thread_there = |channel: Value| channel["parent_id"] == home.0;
        *home == spot.chat
            || self.get(Route::Channel { channel_id }).await.is_ok_and(is_thread_there)
    }

    async fn listen(
        &self,
        events: mpsc::Sender<Event>,
        memory: Option<Arc<dyn ConnectorStore>>,
    ) -> Failure {
        gateway::run(self, events, memory).await
    }
}
