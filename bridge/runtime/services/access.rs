//! Decides who may answer on one service, and offers pairing while nobody may.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::Result;
use bots::{Act, Audience, ChatId, Person, UserId};
use engine::scope::Scope;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use rust_i18n::t;
use tokio::sync::watch;

use crate::config::Bot;
use crate::runtime::page;
use crate::runtime::pairing::Pairing;
use crate::runtime::say;
use crate::store::{Pairings, Store};

const EVENTS_AT_ONCE: NonZeroU32 = NonZeroU32::new(100).unwrap();
const TIME_PER_EVENT: Duration = Duration::from_millis(200);

pub struct Access {
    service: &'static str,
    store: Store,
    audience: watch::Sender<Audience>,
    scopes: BTreeMap<UserId, Scope>,
    pairing: Option<Pairing>,
    start_link: Option<String>,
    is_ready: bool,
    /// All strangers share the allowance of `None`, so that new accounts gain nothing.
    events: DefaultKeyedRateLimiter<Option<UserId>>,
    warnings: DefaultKeyedRateLimiter<Option<UserId>>,
}

impl Access {
    pub async fn load(bot: Bot, store: Store) -> Result<Self> {
        let Bot { service: kind, allow, chat, .. } = bot;
        let service = kind.name();
        // The configuration replaces a user's pairing, so removing them from it ends their access.
        for (user, _) in &allow {
            store.unpair(service, user).await?;
        }
        let Pairings { users: paired, chat: paired_chat } = store.pairings(service).await?;
        for user in &paired {
            tracing::info!("{service}: user {user} is paired; `panetap unpair` undoes that");
        }
        let mut users: Vec<UserId> =
            allow.iter().map(|(user, _)| user).chain(&paired).cloned().collect();
        let scopes: BTreeMap<UserId, Scope> =
            paired.into_iter().map(|user| (user, Scope::default())).chain(allow).collect();
        // Unrestricted users come first, because without a chat the first user gets every card.
        users.sort_by_key(|user| scopes[user] != Scope::default());
        let mut chat = chat.or(paired_chat);
        if let Some(stranger) = chat.take_if(|chat| kind.is_strangers_chat(chat, &users)) {
            tracing::warn!(
                "{service}: chat {stranger} is that of a user who is not allowed, and gets no card"
            );
        }
        if let Some(old) = &chat {
            chat = store.setting(&moved_from(service, old)).await?.map(ChatId).or(chat);
        }
        Ok(Access {
            scopes,
            ..Access::new(service, Audience { chat, users, ..Audience::default() }, store)
        })
    }

    /// The page has checked its secret, and calls whoever has it user 0.
    pub fn for_page(service: &'static str, store: Store) -> Self {
        Access::new(
            service,
            Audience { users: vec![UserId(page::USER.into())], ..Audience::default() },
            store,
        )
    }

    fn new(service: &'static str, audience: Audience, store: Store) -> Self {
        let quota = |period| Quota::with_period(period).expect("not zero");
        Access {
            service,
            store,
            audience: watch::Sender::new(audience),
            scopes: BTreeMap::new(),
            pairing: None,
            start_link: None,
            is_ready: false,
            events: RateLimiter::keyed(quota(TIME_PER_EVENT).allow_burst(EVENTS_AT_ONCE)),
            warnings: RateLimiter::keyed(quota(Duration::from_secs(5))),
        }
    }

    pub fn audience(&self) -> watch::Sender<Audience> {
        self.audience.clone()
    }

    /// Gives the person's scope if they may act. `Err` holds what to tell them instead, if
    /// anything.
    pub async fn admit(&mut self, person: &Person, act: &Act) -> Result<Scope, Option<String>> {
        let is_allowed = self.audience.borrow().users.contains(&person.id);
        let account = is_allowed.then(|| person.id.clone());
        if self.events.check_key(&account).is_err() {
            // A reply to every such event would use up the bot's own rate limit.
            let is_told = is_allowed && self.warnings.check_key(&account).is_ok();
            return Err(is_told.then(|| t!("refusal.too_fast").into()));
        }
        match act {
            _ if is_allowed => Ok(self.scopes.get(&person.id).cloned().unwrap_or_default()),
            Act::Say(message) => {
                let chat = (!message.spot.is_direct).then(|| message.spot.chat.clone());
                Err(self.try_code(person, &message.text, chat).await)
            }
            Act::Edit(_) => Err(None),
            _ => Err(Some(t!("refusal.stranger").into())),
        }
    }

    pub fn ready(&mut self, start_link: Option<String>) {
        self.start_link = start_link;
        self.is_ready = true;
        self.offer_code();
    }

    /// Prints a code if nobody is allowed and the last one is no longer good.
    pub fn offer_code(&mut self) {
        self.pairing.take_if(|pairing| pairing.is_spent());
        if self.pairing.is_some() || !self.is_ready || !self.audience.borrow().users.is_empty() {
            return;
        }
        let service = t!(format!("service.{}", self.service));
        let pairing = self.pairing.insert(Pairing::new());
        say(&pairing.instructions(&service, self.start_link.as_deref()));
    }

    async fn try_code(
        &mut self,
        person: &Person,
        text: &str,
        chat: Option<ChatId>,
    ) -> Option<String> {
        self.offer_code();
        if !self.pairing.as_mut()?.accepts(text) {
            self.offer_code();
            return Some(t!("pairing.wrong").into());
        }
        if self.store.pair(self.service, &person.id, chat.as_ref()).await.is_err() {
            return Some(t!("pairing.not_stored").into());
        }
        self.pairing = None;
        self.audience.send_modify(|audience| {
            audience.users.push(person.id.clone());
            audience.chat = audience.chat.take().or(chat);
        });
        say(&format!("Paired with {} (user id {})", bots::visible(&person.name), person.id));
        Some(t!("pairing.done").into())
    }
}

/// The name of the setting that holds a chat's new id.
pub fn moved_from(service: &str, chat: &ChatId) -> String {
    format!("{service}.moved.{chat}")
}
