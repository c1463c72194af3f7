//! Discord, through serenity.

mod gateway;
mod interactions;
mod render;
mod rest;

use std::num::NonZeroU64;
use std::time::Duration;

use rest::Rest;
use secrecy::SecretString;
use serde_json::{Value, json};
use serenity::all::{ChannelId, CreateAttachment, MessageFlags, MessageId};
use serenity::http::{LightMethod, Multipart, MultipartUpload, Request, Route};
use tokio::sync::{OnceCell, mpsc};
use url::Url;

use crate::card::Card;
use crate::connector::{Audience, Command, Connector, Event, Failure, MessageRef, Pace};
use crate::fit::FILE_NAME;

/// Each takes some twenty of the message's 2,000 characters.
const MAX_MENTIONS: usize = 10;

/// A Discord bot. It needs no privileged intent.
pub struct Discord {
    rest: Rest,
    commands: Vec<Command>,
    direct_channel: OnceCell<ChannelId>,
}

/// The part of a reply that matters here.
#[derive(serde::Deserialize)]
struct Created<T> {
    id: T,
}

impl Discord {
    /// With `api_url`, every request goes to that proxy, and the gateway is the one that it names.
    pub fn new(
        token: SecretString,
        api_url: Option<Url>,
        commands: Vec<Command>,
    ) -> Result<Self, Failure> {
        Ok(Discord { rest: Rest::new(token, api_url)?, commands, direct_channel: OnceCell::new() })
    }

    async fn channel(&self, audience: &Audience) -> Result<ChannelId, Failure> {
        if let Some(channel) = audience.chat.and_then(|id| NonZeroU64::new(id as u64)) {
            return Ok(channel.into());
        }
        let user =
            audience.users.first().ok_or_else(|| Failure::Refused("nobody is paired".into()))?;
        let open = async || {
            let body = json!({ "recipient_id": user.to_string() }).to_string();
            let request =
                Request::new(Route::UserMeDmChannels, LightMethod::Post).body(Some(body.into()));
            self.rest.call(request).await.map(|channel: Created<ChannelId>| channel.id)
        };
        self.direct_channel.get_or_try_init(open).await.copied()
    }

    /// Sends a card's message. `fields` are those that differ between a post and an edit.
    async fn send(
        &self,
        request: Request<'_>,
        card: &Card,
        users: &[i64],
        mut fields: Value,
    ) -> Result<MessageId, Failure> {
        let users: Vec<String> = users.iter().take(MAX_MENTIONS).map(i64::to_string).collect();
        let mentions: String = users.iter().map(|user| format!("<@{user}> ")).collect();
        fields["flags"] =
            (MessageFlags::SUPPRESS_EMBEDS.bits() | fields["flags"].as_u64().unwrap_or(0)).into();
        // Without this on each request, an @everyone from a screen would ring every phone.
        fields["allowed_mentions"] = json!({ "parse": [], "users": users });
        let with_card = |card: &Card, attachments: Value| {
            let mut fields = fields.clone();
            fields["content"] = render::content(card, &mentions).text.into();
            (fields["components"], fields["attachments"]) =
                (json!(render::components(card)), attachments);
            fields.to_string()
        };
        let call = async |request| {
            self.rest.call(request).await.map(|message: Created<MessageId>| message.id)
        };
        let plain = |card: &Card| request.clone().body(Some(with_card(card, json!([])).into()));
        let Some(text) = render::content(card, &mentions).attachment else {
            return call(plain(card)).await;
        };
        let with_file = request.clone().multipart(Some(Multipart {
            upload: MultipartUpload::Attachments(vec![CreateAttachment::bytes(text, FILE_NAME)]),
            fields: Vec::new(),
            payload_json: Some(with_card(card, json!([{ "id": 0, "filename": FILE_NAME }]))),
        }));
        match call(with_file).await {
            Err(Failure::Refused(_)) => call(plain(&card.unattached())).await,
            sent => sent,
        }
    }
}

#[async_trait::async_trait]
impl Connector for Discord {
    fn pace(&self, _: &Audience) -> Pace {
        // Under the global 50 a second. A channel's own limit comes with each reply.
        Pace { burst: 20, interval: Duration::from_millis(40) }
    }

    async fn post(&self, audience: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        let channel_id = self.channel(audience).await?;
        let request = Request::new(Route::ChannelMessages { channel_id }, LightMethod::Post);
        // After a time-out, the same nonce gets the first message back instead of a second one.
        let mut once = json!({ "nonce": card.key, "enforce_nonce": true });
        if audience.is_quiet {
            once["flags"] = MessageFlags::SUPPRESS_NOTIFICATIONS.bits().into();
        }
        Ok(MessageRef::new(channel_id, self.send(request, card, &audience.users, once).await?))
    }

    async fn edit(&self, message: &MessageRef, card: &Card) -> Result<(), Failure> {
        let (channel_id, message_id) = message.parts()?;
        let request =
            Request::new(Route::ChannelMessage { channel_id, message_id }, LightMethod::Patch);
        self.send(request, card, &[], json!({})).await.map(drop)
    }

    async fn listen(&self, events: mpsc::Sender<Event>) -> Failure {
        gateway::run(&self.rest, &self.commands, events).await
    }
}
