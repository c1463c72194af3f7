//! Puts a session's transcript and its cards into one conversation, in which nothing stands twice.

use std::collections::HashSet;
use std::sync::Arc;

use bots::Purpose;
use engine::conversation::{Conversation, Item, ItemKind};
use engine::tag;

use super::row::{Row, Rows};
use crate::store::PageCard;

/// A card and the transcript's record of the same thing are at most this many items apart.
const NEAR_ITEMS: usize = 4;

/// Gives the items that a person reads, oldest first. `whole` is the transcript as it was read from
/// its start. It gives `None` if that ends before the items of `latest` begin.
pub fn items(latest: &Conversation, whole: Option<&Conversation>) -> Option<Vec<Arc<Item>>> {
    let mut items = Vec::new();
    if let Some((whole, first)) = whole.zip(latest.all_items().next()) {
        let is_first = |own: &Arc<Item>| {
            (&own.id, own.at) == (&first.id, first.at)
                && (own.text == first.text || !own.id.is_empty())
        };
        let count = whole.all_items().position(is_first).filter(|_| whole.id == latest.id)?;
        items.extend(whole.all_items().take(count).cloned());
    }
    items.extend(latest.all_items().cloned());
    items.retain(|item| item.subagent.is_none() || item.is_step());
    Some(items)
}

/// Gives the last `count` rows, and whether there are earlier ones.
pub fn merge(items: &[Arc<Item>], cards: Vec<Arc<PageCard>>, count: usize) -> (Rows, bool) {
    let has_more = items.len() > count || cards.len() >= count;
    let cards = cards.into_iter().filter_map(|card| without_repeats(card, items));
    let mut cards = cards.peekable();
    let mut keys = HashSet::new();
    let mut rows = Rows::new();
    for item in &items[items.len().saturating_sub(count)..] {
        while let Some(card) = cards.next_if(|card| card.at < item.at) {
            rows.push(Row::of_card(card));
        }
        let mut key = if item.id.is_empty() {
            tag(&format!("{} {}", item.at, item.text))
        } else {
            item.id.clone()
        };
        while !keys.insert(key.clone()) {
            key = tag(&key);
        }
        rows.push((key, Row::Item(item.clone())));
    }
    rows.extend(cards.map(Row::of_card));
    let excess = rows.len().saturating_sub(count);
    (rows.split_off(excess), has_more || excess > 0)
}

/// Takes from a card what the transcript shows anyway.
fn without_repeats(mut own: Arc<PageCard>, items: &[Arc<Item>]) -> Option<Arc<PageCard>> {
    let (before, after) = items.split_at(items.partition_point(|item| item.at <= own.at));
    let card = &own.card;
    match card.purpose {
        Purpose::Keypad => return None,
        Purpose::Progress if !before.is_empty() || card.open && !after.is_empty() => {
            let card = &mut Arc::make_mut(&mut own).card;
            card.text.clear();
            card.body.clear();
        }
        Purpose::Reply => {
            let near = before.iter().rev().take(NEAR_ITEMS).chain(after.first());
            let mut said =
                near.filter(|item| matches!(item.kind, ItemKind::Message | ItemKind::Error));
            if said.any(|item| card.text.trim_end().ends_with(item.text.trim())) {
                Arc::make_mut(&mut own).card.text.clear();
            }
        }
        Purpose::Sent if !card.open && card.is_silent && card.buttons.is_empty() => {
            // A message may have waited through a whole turn.
            let is_request = |item: &&Arc<Item>| item.kind == ItemKind::Request;
            let earlier =
                before.iter().rev().take_while(|item| item.at + 2 >= own.at).filter(is_request);
            let mut near = earlier.chain(after.iter().filter(is_request).take(NEAR_ITEMS));
            let sent = card.text.trim().trim_end_matches('…');
            let is_delivered = card.question == engine::model::InputStatus::Submitted.words();
            if is_delivered && near.any(|item| item.text.trim().starts_with(sent)) {
                return None;
            }
        }
        _ => {}
    }
    Some(own)
}
