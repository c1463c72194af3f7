//! Rings the browsers that have subscribed, by Web Push (RFC 8030, 8291 and 8292). The browser
//! maker's service carries each push, and cannot read it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use bots::{
    Audience, Capabilities, Card, Connector, ConnectorStore, Event, Failure, MessageRef, Pace,
    Thread, Upload,
};
use engine::chat::Brief;
use futures_util::future::join_all;
use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;
use url::Url;
use web_push_native::WebPushBuilder;
use web_push_native::p256::PublicKey;
use web_push_native::p256::ecdsa::signature::Signer;
use web_push_native::p256::ecdsa::{Signature, SigningKey};

use crate::clock;
use crate::store::{Device, Store};

const KEY_SETTING: &str = "push.key";
const TOKEN_SECONDS: i64 = 12 * 3600;
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Push {
    store: Store,
    key: SigningKey,
    /// Whom a push service may contact. Apple's refuses an address on localhost.
    contact: String,
    page: &'static str,
}

/// A subscription as a browser gives it.
#[derive(Serialize, Deserialize)]
pub struct Subscription {
    endpoint: Url,
    keys: Keys,
}

#[derive(Serialize, Deserialize)]
struct Keys {
    p256dh: String,
    auth: String,
}

impl Subscription {
    /// Gives the text to store, if a push can be sent to this.
    pub fn checked(&self) -> Result<String> {
        self.builder().context("the browser's subscription cannot be used")?;
        Ok(json!(self).to_string())
    }

    fn builder(&self) -> Result<WebPushBuilder> {
        ensure!(self.endpoint.scheme() == "https", "its address is not HTTPS");
        let key = PublicKey::from_sec1_bytes(&BASE64.decode(&self.keys.p256dh)?)?;
        let auth = <[u8; 16]>::try_from(&*BASE64.decode(&self.keys.auth)?)?;
        Ok(WebPushBuilder::new(self.endpoint.as_str().parse()?, key, auth.into()))
    }
}

impl Push {
    /// Each subscription is tied to the key, so that is made once.
    pub async fn new(store: Store, host: &str, page: &'static str) -> Result<Self> {
        let stored = store.setting(KEY_SETTING).await?;
        let text = stored.unwrap_or_else(|| BASE64.encode(rand::random::<[u8; 32]>()));
        let key = SigningKey::from_slice(&BASE64.decode(&text)?)?;
        store.set(KEY_SETTING, &text).await?;
        Ok(Push { store, key, contact: format!("https://{host}"), page })
    }

    pub fn public_key(&self) -> String {
        BASE64.encode(self.key.verifying_key().to_encoded_point(false))
    }

    fn authorization(&self, endpoint: &Url) -> String {
        let audience = endpoint.origin().ascii_serialization();
        let claims = json!({ "aud": audience, "exp": clock::now().unix + TOKEN_SECONDS, "sub": self.contact });
        let parts = [json!({ "typ": "JWT", "alg": "ES256" }), claims];
        let signed = parts.map(|part| BASE64.encode(part.to_string())).join(".");
        let signature: Signature = self.key.sign(signed.as_bytes());
        format!("vapid t={signed}.{}, k={}", BASE64.encode(signature.to_bytes()), self.public_key())
    }

    /// An error means that another try may work.
    async fn send(&self, device: &Device, content: &str) -> Result<()> {
        let subscription: Subscription =
            serde_json::from_str(device.subscription.as_deref().unwrap_or(""))?;
        let (head, body) = subscription.builder()?.build(content)?.into_parts();
        // Pushes are rare, and a connection that has been kept may not have outlived a sleep.
        let client =
            reqwest::Client::builder().timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none());
        let request = client.build()?.post(subscription.endpoint.clone()).headers(head.headers);
        let request = request
            .header("urgency", "high")
            .header("authorization", self.authorization(&subscription.endpoint));
        match request.body(body).send().await.map_err(reqwest::Error::without_url)?.status() {
            status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                bail!("its push service answers {status}")
            }
            StatusCode::NOT_FOUND | StatusCode::GONE => {
                self.store.set_subscription(&device.id, None).await?
            }
            status if !status.is_success() => {
                tracing::warn!("the push service of {} answers {status}", device.name)
            }
            _ => {}
        }
        Ok(())
    }
}

#[async_trait::async_trait]
impl Connector for Push {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            rings: true,
            keeps_messages: true,
            notifies_for: Some(self.page),
            ..Capabilities::default()
        }
    }

    fn pace(&self, _: &Audience) -> Pace {
        Pace::new(100, Duration::from_millis(10))
    }

    /// Safari ends a subscription whose pushes show nothing, so a silent card is not pushed at all.
    async fn post(&self, audience: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        let temporary = |error: anyhow::Error| Failure::Temporary(format!("{error:#}"));
        if !card.is_silent && !audience.is_quiet {
            let content = json!(Brief::of(card, bots::visible)).to_string();
            let mut devices = self.store.devices().await.map_err(temporary)?;
            devices.retain(|device| device.subscription.is_some());
            let results = join_all(devices.iter().map(|device| self.send(device, &content))).await;
            // Another try would ring a second time on the devices that have it.
            results.into_iter().reduce(Result::or).transpose().map_err(temporary)?;
        }
        Ok(MessageRef(card.key.clone()))
    }

    /// A push cannot be changed. Its buttons carry the card's id, so they are void with the card.
    async fn edit(&self, _: &MessageRef, _: &Card) -> Result<(), Failure> {
        Ok(())
    }

    async fn open_thread(&self, _: &Audience, _: &str) -> Result<Thread, Failure> {
        Err(Failure::Refused("notifications have no threads".into()))
    }

    async fn fetch(&self, _: Upload) -> Result<Vec<u8>, Failure> {
        Err(Failure::Gone)
    }

    /// A tap on a notification comes in through the page.
    async fn listen(
        &self,
        _events: mpsc::Sender<Event>,
        _: Option<Arc<dyn ConnectorStore>>,
    ) -> Failure {
        std::future::pending().await
    }
}
