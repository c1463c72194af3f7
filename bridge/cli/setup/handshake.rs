//! Pairs a user with the bot, and sends the test card.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bots::{
    Act, Audience, Button, Card, ChatId, Connector, Event, Failure, Response, Tone, UserId, visible,
};
use engine::{new_key, notice};
use rust_i18n::t;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::runtime::pairing::Pairing;
use crate::runtime::say;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const PAIRING_TIMEOUT: Duration = Duration::from_secs(600);
const TAP_TIMEOUT: Duration = Duration::from_secs(300);

/// A receiver of the bot's events. It connects when it is first needed.
pub(super) struct BotListener {
    connector: Arc<dyn Connector>,
    connection: Option<(JoinHandle<Failure>, mpsc::Receiver<Event>)>,
}

impl BotListener {
    pub fn new(connector: Arc<dyn Connector>) -> Self {
        BotListener { connector, connection: None }
    }

    /// Waits for the pairing code. Gives its sender, and the group if it was sent in one.
    pub async fn pair(&mut self, service: &str) -> Result<(UserId, Option<ChatId>)> {
        let link = self.connect().await?;
        let mut pairing = Pairing::new();
        say(&pairing.instructions(service, link.as_deref()));
        let wait = async {
            loop {
                ensure!(
                    !pairing.is_spent(),
                    "the code is void after five wrong guesses: run `panetap setup` again"
                );
                let Event::Act { person, act: Act::Say(message), respond } = self.next().await?
                else {
                    continue;
                };
                let is_right = message.is_addressed && pairing.accepts(&message.text);
                if message.is_addressed {
                    _ = respond.send(Response::Notice(
                        t!(if is_right { "pairing.done" } else { "pairing.wrong" }).into(),
                    ));
                }
                if is_right {
                    say(&format!("Paired with {} (user id {}).", visible(&person.name), person.id));
                    return Ok((person.id, (!message.spot.is_direct).then_some(message.spot.chat)));
                }
            }
        };
        timeout(PAIRING_TIMEOUT, wait)
            .await
            .context("nobody has sent the code: run `panetap setup` again")?
    }

    pub async fn test(&mut self, audience: &Audience, waits: bool) -> Result<()> {
        let plain = Card { id: new_key(), ..notice("", t!("setup.card")) };
        if !waits {
            self.connector.post(audience, &plain).await?;
            say("A test card has been sent.");
            return Ok(());
        }
        self.connect().await?;
        let button = Button {
            label: t!("setup.tap").into(),
            action: "tap".into(),
            tone: Tone::Approve,
            ..Button::default()
        };
        let message = self
            .connector
            .post(audience, &Card { buttons: vec![button], open: true, ..plain.clone() })
            .await?;
        say("A test card has been sent. Tap its button.");
        let tap = async {
            loop {
                if let Event::Act { person, act: Act::Press { id, .. }, .. } = self.next().await?
                    && id == plain.id
                    && audience.users.contains(&person.id)
                {
                    return anyhow::Ok(());
                }
            }
        };
        timeout(TAP_TIMEOUT, tap)
            .await
            .context("no tap has arrived: `panetap doctor` may say why")??;
        self.connector
            .edit(&message, &Card { notes: vec![t!("setup.tapped").into()], ..plain })
            .await?;
        say("Your tap has arrived.");
        Ok(())
    }

    /// Connects if necessary. Only the first call gives the link that starts a chat with the bot.
    async fn connect(&mut self) -> Result<Option<String>> {
        if self.connection.is_some() {
            return Ok(None);
        }
        let (sender, events) = mpsc::channel(16);
        let connector = self.connector.clone();
        let task = tokio::spawn(async move { connector.listen(sender, None).await });
        self.connection = Some((task, events));
        let ready = async {
            loop {
                if let Event::Ready { start_link } = self.next().await? {
                    return Ok(start_link);
                }
            }
        };
        timeout(CONNECT_TIMEOUT, ready).await.context("the service does not respond")?
    }

    async fn next(&mut self) -> Result<Event> {
        let (task, events) = self.connection.as_mut().context("not connected")?;
        tokio::select! {
            Some(event) = events.recv() => Ok(event),
            failure = task => bail!(failure?),
        }
    }
}

/// Stops polling, because the service that setup starts next polls with the same token.
impl Drop for BotListener {
    fn drop(&mut self) {
        self.connection.iter().for_each(|(task, _)| task.abort());
    }
}
