//! Keeps the gateway connected, without ever nearing the daily limit on logins.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use governor::{Quota, RateLimiter};
use serenity::all::{
    ClientBuilder, ConnectionStage, Gateway, GatewayError, GatewayIntents, ShardManager,
};
use serenity::http::{LightMethod, Request, Route};
use tokio::sync::{Mutex, mpsc};
use tokio::time::sleep;

use super::interactions::Handler;
use super::rest::{BAD_TOKEN, Rest};
use crate::act::Event;
use crate::connector::{Command, Failure};

/// Discord resets a bot's token at 1,000 logins a day, and serenity tries every five seconds.
/// A turn at the gate allows at most two, so these figures allow under 500.
const TURNS_AT_ONCE: NonZeroU32 = NonZeroU32::new(4).unwrap();
const TIME_A_TURN: Duration = Duration::from_secs(360);
const TURN: Duration = Duration::from_secs(6);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

const DROPPED: &str = "the gateway keeps dropping the bot; pausing logins to protect its token";
pub(super) const NO_CONTENT: &str = "the bot cannot read plain messages in threads: switch on Message Content Intent on the Bot page of the Developer Portal";

pub(super) async fn run(
    rest: &Rest,
    commands: &[Command],
    reads_threads: bool,
    events: mpsc::Sender<Event>,
) -> Failure {
    let plain = GatewayIntents::DIRECT_MESSAGES | GatewayIntents::GUILD_MESSAGES;
    let wanted = if reads_threads { plain | GatewayIntents::MESSAGE_CONTENT } else { plain };
    let mut result = connect(rest, commands, wanted, events.clone()).await;
    if reads_threads && result == Err(Failure::Refused(NO_CONTENT.into())) {
        tracing::warn!("Discord: {NO_CONTENT}");
        // Discord takes one login in five seconds.
        sleep(TURN).await;
        result = connect(rest, commands, plain, events).await;
    }
    match result {
        Err(failure) => failure,
        Ok(()) => Failure::Fatal("the gateway client has stopped".into()),
    }
}

async fn connect(
    rest: &Rest,
    commands: &[Command],
    intents: GatewayIntents,
    events: mpsc::Sender<Event>,
) -> Result<(), Failure> {
    let gateway = find_gateway(rest, &events).await?;
    let logins = Arc::new(AtomicUsize::new(0));
    let builder = ClientBuilder::new_with_http(rest.new_http(), intents);
    let client = builder
        .event_handler(Handler {
            events: events.clone(),
            commands: commands.to_vec(),
            logins: logins.clone(),
            own_id: Default::default(),
        })
        .await;
    let mut client = client.map_err(|error| Failure::Fatal(error.to_string()))?;
    // serenity falls back to the public gateway when its own request for the address fails.
    *client.ws_url.lock().await = gateway.url;

    let (gate, shards) = (client.ws_url.clone(), client.shard_manager.clone());
    let result = tokio::select! {
        result = client.start() => result.map_err(|error| match error {
            serenity::Error::Gateway(GatewayError::InvalidAuthentication) => Failure::Fatal(BAD_TOKEN.into()),
            serenity::Error::Gateway(GatewayError::DisallowedGatewayIntents) if intents.message_content() => Failure::Refused(NO_CONTENT.into()),
            other => Failure::Fatal(format!("the gateway refused the bot: {other}")),
        }),
        result = ration_logins(rest, &gate, &shards, &logins, &events) => result,
    };
    // Keep the gate shut for good: serenity's own tasks outlive this one.
    std::mem::forget(gate.lock_owned().await);
    result
}

/// serenity locks the gateway's address for each connection, so holding that lock is a gate.
async fn ration_logins(
    rest: &Rest,
    gate: &Mutex<String>,
    shards: &ShardManager,
    logins: &AtomicUsize,
    events: &mpsc::Sender<Event>,
) -> Result<(), Failure> {
    let quota = Quota::with_period(TIME_A_TURN).expect("not zero").allow_burst(TURNS_AT_ONCE);
    let turns = RateLimiter::direct(quota);
    _ = turns.check();
    loop {
        let allowed = logins.load(Ordering::Relaxed) + 1;
        sleep(TURN).await;
        let counted = logins.load(Ordering::Relaxed).min(allowed);
        while is_connected(shards).await && logins.load(Ordering::Relaxed) == counted {
            sleep(Duration::from_secs(1)).await;
        }
        let mut address = gate.lock().await;
        // Being offline costs no turn.
        *address = find_gateway(rest, events).await?.url;
        if turns.check().is_err() {
            tracing::warn!("Discord: {DROPPED}");
            while turns.check().is_err() {
                _ = events.send(Event::Deaf(Failure::Temporary(DROPPED.into()))).await;
                sleep(TURN).await;
            }
        }
    }
}

async fn is_connected(shards: &ShardManager) -> bool {
    let is_up = |stage| matches!(stage, ConnectionStage::Connected | ConnectionStage::Resuming);
    shards.runners.lock().await.values().any(|runner| is_up(runner.stage))
}

/// Through any outage.
async fn find_gateway(rest: &Rest, events: &mpsc::Sender<Event>) -> Result<Gateway, Failure> {
    let mut pause = Duration::ZERO;
    loop {
        pause = match rest.call(Request::new(Route::Gateway, LightMethod::Get)).await {
            Ok(value) => return Ok(value),
            Err(failure @ Failure::Fatal(_)) => return Err(failure),
            Err(Failure::RetryAfter(delay)) => delay,
            Err(failure) => {
                if pause.is_zero() {
                    tracing::warn!("Discord: taps are not arriving: {failure}");
                }
                _ = events.send(Event::Deaf(failure)).await;
                (pause * 2).clamp(Duration::from_secs(1), LONGEST_PAUSE)
            }
        };
        sleep(pause).await;
    }
}
