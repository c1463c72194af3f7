//! Makes the cards that show a session's conversation: its last reply, `/history` and `/usage`.

use bots::{Card, MAX_ENTRIES};
use engine::SessionView;
use engine::command::{Command, Verb};
use jiff::tz::TimeZone;
use rust_i18n::t;

use super::{Commands, Reply};

impl Commands {
    pub(super) fn put_last_reply_on(&self, card: &mut Card, session: &SessionView) {
        let recorded = session.conversation.as_ref().and_then(|own| own.last_message());
        if let Some(reply) = session.reply.as_deref().or(recorded.map(|item| &*item.text)) {
            reply.clone_into(&mut card.text);
            card.is_markdown = true;
        } else if let Some(turn) = &session.snapshot.turn
            // Before its first turn, all that stands above an agent's input box is its banner.
            && (session.has_replied || !turn.is_cut)
        {
            card.text = session.snapshot.reply(&self.handles.masker);
            card.notes.extend(turn.is_cut.then(|| t!("reply.cut").into()));
        }
    }

    /// The button for an earlier page has the number of that page as its argument.
    pub(super) fn history(&self, session: &SessionView, argument: &str) -> Card {
        let mut card = session.info.notice(t!("history.title"));
        let Some(conversation) = &session.conversation else {
            self.put_last_reply_on(&mut card, session);
            card.notes.push(
                t!(if card.text.is_empty() { "history.empty" } else { "history.unknown" }).into(),
            );
            return card;
        };
        let page = conversation.history(argument.parse().ok());
        match page.earlier {
            Some(number) => {
                let earlier = Command::on(&session.info.id, Verb::History, &number.to_string());
                card.buttons.push(earlier.button(t!("button.earlier")));
            }
            None if conversation.is_cut => card.notes.push(t!("history.cut").into()),
            None if page.text.is_empty() => card.notes.push(t!("history.empty").into()),
            None => {}
        }
        Card { text: page.text, is_markdown: true, ..card }
    }
}

pub fn usage(session: &SessionView) -> Card {
    let usage = &session.usage;
    let mut card = session.info.notice(t!("usage.title"));
    card.text = usage.lines(&TimeZone::system()).join("\n");
    if card.text.is_empty() {
        card.notes.push(t!("usage.unknown").into());
    } else if usage.cost.is_none() && usage.limits.is_empty() {
        card.notes.push(t!("usage.no_cost").into());
    }
    card
}

pub fn offer_models(session: &SessionView) -> Reply {
    let choice = |(name, id): &(String, String)| {
        (name.clone(), Command::on(&session.info.id, Verb::Model, id))
    };
    let mut card = session.info.notice(t!("model.which"));
    card.notes
        .extend(session.usage.model.as_ref().map(|model| t!("usage.model", model = model).into()));
    Reply::choices(card, session.models.iter().take(MAX_ENTRIES).map(choice))
}
