//! The page's connector. It keeps every card in the store, and those that matter now in memory.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use bots::{
    Act, Audience, Capabilities, Card, Connector, ConnectorStore, Event, Failure, MessageRef, Pace,
    Person, Purpose, Response, Thread, Upload, UserId,
};
use engine::NOTICE_ID;
use rust_i18n::t;
use tokio::sync::{Mutex, mpsc, oneshot, watch};

use crate::clock;
use crate::store::{CardFilter, PageCard, Store};

/// The page has no accounts, so whoever has its address is this user.
pub const USER: &str = "0";
/// These stay in memory too, so that the page still shows them while the disk is full.
const RECENT_CARDS: usize = 30;
const MAX_UNREAD: usize = 200;
const FILES_KEPT: usize = 3;
/// A larger result of a command, such as a log, is asked for again rather than stored.
const MAX_STORED_RESULT_BYTES: usize = 16 * 1024;

pub struct Cards {
    store: Store,
    /// The open, the unread and the latest cards, oldest first.
    pub current: watch::Sender<Vec<Arc<PageCard>>>,
    /// This is held during each change, so that the store ends with the same state as the memory.
    changing: Mutex<()>,
    events: OnceLock<mpsc::Sender<Event>>,
}

impl Cards {
    pub async fn load(store: Store) -> Result<Self> {
        let unread = store.page_cards(CardFilter::Unread, MAX_UNREAD).await?;
        let current = watch::Sender::new(unread.into_iter().map(as_stored).collect());
        Ok(Cards { store, current, changing: Mutex::default(), events: OnceLock::new() })
    }

    /// Gives the latest `count` cards of a topic or of all, oldest first, with every open one.
    pub async fn latest(&self, topic: Option<&str>, count: usize) -> Vec<Arc<PageCard>> {
        let filter = topic.map_or(CardFilter::All, CardFilter::Topic);
        let stored = self.store.page_cards(filter, count).await.unwrap_or_default();
        let mut cards: Vec<_> = stored.into_iter().map(as_stored).collect();
        let is_wanted = |own: &&Arc<PageCard>| {
            let its_topic = own.card.topic.as_ref().map(|topic| &*topic.key);
            own.card.purpose != Purpose::Board && (topic.is_none() || its_topic == topic)
        };
        for own in self.current.borrow().iter().filter(is_wanted) {
            match cards.iter_mut().rfind(|known| known.card.key == own.card.key) {
                Some(known) => *known = own.clone(),
                None => cards.push(own.clone()),
            }
        }
        cards.sort_by_key(|own| own.at);
        cards
    }

    pub async fn find(&self, key: &str) -> Option<Arc<PageCard>> {
        let current = self.current.borrow().iter().find(|own| own.card.key == key).cloned();
        match current {
            Some(own) => Some(own),
            None => self.store.page_cards(CardFilter::Key(key), 1).await.ok()?.pop().map(as_stored),
        }
    }

    pub async fn mark_read(&self, key: &str) {
        let _changing = self.changing.lock().await;
        if let Some(old) = self.find(key).await {
            self.put(PageCard { is_unread: false, ..(*old).clone() }).await;
        }
    }

    /// Hands an act to the bridge, and waits for its response.
    pub async fn hand_over(&self, act: Act) -> Option<Response> {
        let person = Person { id: UserId(USER.into()), name: String::new() };
        let (respond, response) = oneshot::channel();
        match self.events.get() {
            Some(events) if events.send(Event::Act { person, act, respond }).await.is_ok() => {
                response.await.ok()
            }
            _ => Some(Response::Notice(t!("refusal.unreachable").into())),
        }
    }

    async fn show(&self, card: &Card) {
        if card.purpose == Purpose::Reminder {
            return;
        }
        let _changing = self.changing.lock().await;
        let old = self.find(&card.key).await;
        // An unread reply is on the board. Whatever else would ring a phone waits in the inbox.
        let rings = !card.is_silent && matches!(card.purpose, Purpose::Note | Purpose::Sent);
        let is_unread = match &old {
            // An alarm loses its buttons when a newer one replaces it, or its job is forgotten.
            Some(old)
                if card.id == NOTICE_ID
                    && card.buttons.is_empty()
                    && !old.card.buttons.is_empty()
                    && !card.has_failed =>
            {
                false
            }
            Some(old) => old.is_unread || card.has_failed && !old.card.has_failed,
            None => rings || card.has_failed,
        };
        let at = old.map_or_else(|| clock::now().unix, |old| old.at);
        self.put(PageCard { card: card.clone(), at, is_unread }).await;
    }

    async fn put(&self, new: PageCard) {
        let new = Arc::new(new);
        self.current.send_modify(|cards| {
            match cards.iter_mut().find(|known| known.card.key == new.card.key) {
                Some(known) => *known = new.clone(),
                None => cards.push(new.clone()),
            }
            drop_oldest(cards, |own| !own.card.open && !own.is_unread, RECENT_CARDS);
            drop_oldest(cards, |own| !own.card.open && own.is_unread, MAX_UNREAD);
            let with_file = cards.iter_mut().rev().filter(|own| own.card.file.is_some());
            with_file.skip(FILES_KEPT).for_each(|own| lose_file(&mut Arc::make_mut(own).card));
        });
        let is_worth_storing = match new.card.purpose {
            Purpose::Board | Purpose::Keypad => false,
            Purpose::Progress | Purpose::Diff => !new.card.open,
            Purpose::Result => new.card.text.len() + new.card.body.len() <= MAX_STORED_RESULT_BYTES,
            _ => true,
        };
        if is_worth_storing {
            _ = self.store.save_page_card(&new).await;
        }
    }
}

fn drop_oldest(cards: &mut Vec<Arc<PageCard>>, is_counted: fn(&PageCard) -> bool, kept: usize) {
    let counted = cards.iter().enumerate().rev().filter(|(_, own)| is_counted(own));
    if let Some(oldest) = counted.map(|(index, _)| index).nth(kept) {
        cards.remove(oldest);
    }
}

/// A card that is still open is shown again after a restart. Until then it takes no answer.
fn as_stored(mut own: PageCard) -> Arc<PageCard> {
    if own.card.id != NOTICE_ID {
        own.card.buttons.clear();
        own.card.entries.clear();
    }
    own.card.open = false;
    lose_file(&mut own.card);
    Arc::new(own)
}

fn lose_file(card: &mut Card) {
    if card.file.take().is_some() {
        card.notes.push(t!("page.file_gone").into());
    }
}

#[async_trait::async_trait]
impl Connector for Cards {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            takes_secrets: true,
            keeps_messages: true,
            groups_by_topic: true,
            guards_double_taps: true,
            ..Capabilities::default()
        }
    }

    fn pace(&self, _: &Audience) -> Pace {
        Pace::new(1000, Duration::from_millis(1))
    }

    async fn post(&self, _: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        self.show(card).await;
        Ok(MessageRef(card.key.clone()))
    }

    async fn edit(&self, _: &MessageRef, card: &Card) -> Result<(), Failure> {
        self.show(card).await;
        Ok(())
    }

    async fn open_thread(&self, _: &Audience, _: &str) -> Result<Thread, Failure> {
        Err(Failure::Refused("the page sorts cards by their topics itself".into()))
    }

    async fn fetch(&self, upload: Upload) -> Result<Vec<u8>, Failure> {
        Ok(upload.content)
    }

    async fn listen(
        &self,
        events: mpsc::Sender<Event>,
        _: Option<Arc<dyn ConnectorStore>>,
    ) -> Failure {
        _ = self.events.set(events);
        std::future::pending().await
    }
}
