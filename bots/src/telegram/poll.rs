//! This module gets updates by long polling. teloxide's dispatcher would delete a webhook unasked,
//! and panic when offline.

use std::collections::VecDeque;
use std::time::Duration;

use teloxide_core::prelude::*;
use teloxide_core::requests::ResponseResult;
use teloxide_core::types::{
    BotCommand, CallbackQuery, ForceReply, Message, ParseMode, ReplyParameters, UpdateKind, User,
};
use tokio::sync::{mpsc, oneshot};

use super::message::{button_of, read, spot, topic_of};
use super::{NO_PREVIEW, Telegram, parts, render, updates};
use crate::act::{Act, Event, Person, Response, hand_over};
use crate::http::OFFLINE_PAUSE;
use crate::text::{shorten, visible};
use crate::{Failure, MenuCommand, wake};

const POLL_SECONDS: u32 = 10;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// These pauses are how long the next part of an album, and of a long text, may take to follow.
const ALBUM_PAUSE: Duration = Duration::from_secs(1);
const TEXT_PAUSE: Duration = Duration::from_millis(2500);
/// The number of multi-part messages that are remembered, in case one part is edited.
const REMEMBERED_JOINS: usize = 20;
const MAX_NOTICE: usize = 200;

pub(super) async fn run(telegram: &Telegram, polling: Bot, events: mpsc::Sender<Event>) -> Failure {
    let mut poller = Poller {
        bot: &telegram.bot,
        polling,
        commands: &telegram.commands,
        events,
        offset: None,
        me: None,
        joined: VecDeque::new(),
    };
    let mut pause = Duration::ZERO;
    let mut last_failure = None;
    loop {
        // A long poll would hide for ten seconds that an outage is over.
        let is_after_outage = matches!(last_failure, Some(Failure::Temporary(_)));
        let Err(error) = poller.poll(if is_after_outage { 0 } else { POLL_SECONDS }).await else {
            if last_failure.take().is_some() {
                tracing::info!("Telegram: connected again");
                _ = poller.events.send(Event::Connected).await;
            }
            pause = Duration::ZERO;
            continue;
        };
        let is_offline = matches!(error, teloxide_core::RequestError::Network(_));
        let failure = telegram.failure(error);
        let longest = if is_offline { OFFLINE_PAUSE } else { LONGEST_PAUSE };
        pause = match failure {
            Failure::Fatal(_) => return failure,
            Failure::RetryAfter(delay) => delay,
            _ => (pause * 2).clamp(FIRST_PAUSE, longest),
        };
        if last_failure.as_ref() != Some(&failure) {
            tracing::warn!("Telegram: taps are not arriving: {failure}");
        }
        _ = poller.events.send(Event::Disconnected(failure.clone())).await;
        last_failure = Some(failure);
        tokio::time::sleep(pause).await;
    }
}

struct Poller<'a> {
    bot: &'a Bot,
    /// The bot that is used only for polls, with connections of its own.
    polling: Bot,
    commands: &'a [MenuCommand],
    events: mpsc::Sender<Event>,
    /// The id of the next update. It is never stored, because update ids start again at random
    /// after a quiet week.
    offset: Option<i64>,
    me: Option<User>,
    /// The parts of recent multi-part messages, with the latest message first.
    joined: VecDeque<Vec<Message>>,
}

impl Poller<'_> {
    async fn poll(&mut self, seconds: u32) -> ResponseResult<()> {
        if self.me.is_none() {
            let me = self.polling.get_me().await?;
            let start_link =
                me.user.username.as_ref().map(|name| format!("https://t.me/{name}?start="));
            _ = self.events.send(Event::Ready { start_link }).await;
            self.me = Some(me.user);
            // The menu is a convenience: the commands can be typed without it.
            let menu = self
                .commands
                .iter()
                .map(|command| BotCommand::new(command.name, &command.description));
            tokio::spawn(self.bot.set_my_commands(menu).send());
        }
        let (mut updates, mut next) = tokio::select! {
            fetched = updates::fetch(&self.polling, self.offset, seconds) => fetched?,
            () = wake::next() => updates::fetch(&self.polling, self.offset, 0).await?,
        };
        // Parts come one by one. Updates that are not confirmed come again.
        let mut known = 0;
        while let Some(last) =
            updates.iter().skip(known).filter_map(message_of).rfind(|own| parts::may_go_on(own))
        {
            let pause = if last.text().is_some() { TEXT_PAUSE } else { ALBUM_PAUSE };
            known = updates.len();
            tokio::time::sleep(pause).await;
            (updates, next) = updates::fetch(&self.polling, self.offset, 0).await?;
        }
        // The last batch is confirmed by now, and an old offset could hide new updates.
        self.offset = next;
        let mut waiting = VecDeque::from(updates);
        while let Some(update) = waiting.pop_front() {
            match update {
                UpdateKind::CallbackQuery(query) => self.on_tap(query).await,
                UpdateKind::EditedMessage(edited) => self.on_edit(edited).await,
                UpdateKind::Message(first) => {
                    let all = take_parts(first, &mut waiting);
                    self.on_message(&all.iter().collect::<Vec<_>>()).await;
                    if all.len() > 1 {
                        self.joined.push_front(all);
                        self.joined.truncate(REMEMBERED_JOINS);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn on_edit(&mut self, edited: Message) {
        let is_it = |part: &Message| (part.chat.id, part.id) == (edited.chat.id, edited.id);
        let joined = self.joined.iter_mut().find(|all| all.iter().any(is_it));
        let all = joined.map_or(vec![&edited], |all| {
            all.iter_mut().filter(|part| is_it(part)).for_each(|part| part.clone_from(&edited));
            all.iter().collect()
        });
        // A live location changes all the time, and has no words.
        let said =
            self.me.as_ref().and_then(|me| read(&all, me)).filter(|said| !said.text.is_empty());
        let (Some(from), Some(mut said), None) = (&edited.from, said, &edited.sender_chat) else {
            return;
        };
        said.sent_at = edited.edit_date().unwrap_or(&edited.date).timestamp();
        let response = hand_over(&self.events, person(from), Act::Edit(said)).await;
        tokio::spawn(reply(self.bot.clone(), edited, response));
    }

    async fn on_tap(&self, query: CallbackQuery) {
        let spot = query.regular_message().map(spot).unwrap_or_default();
        let act = Act::press(query.data.as_deref().unwrap_or(""), None, Vec::new(), None, spot);
        let response = hand_over(&self.events, person(&query.from), act).await;
        let bot = self.bot.clone();
        tokio::spawn(async move {
            let answer = bot.answer_callback_query(query.id.clone());
            let answer = match response.await {
                Ok(Response::Notice(text) | Response::Done(text)) => {
                    answer.text(shorten(&visible(&text), MAX_NOTICE, "…")).show_alert(true)
                }
                Ok(Response::AskText(text)) => {
                    ask_text(&bot, &query, &text).await;
                    answer
                }
                Ok(Response::Shown(_)) | Err(_) => answer,
            };
            // Too late an answer only leaves the button spinning.
            _ = answer.await;
        });
    }

    /// Reports one message, which may have come in several parts.
    async fn on_message(&self, parts: &[&Message]) {
        let Some(&message) = parts.first() else { return };
        // Anonymous admins and channels all share one sender id.
        let said = self.me.as_ref().and_then(|me| read(parts, me));
        let (Some(from), Some(said), None) = (&message.from, said, &message.sender_chat) else {
            return;
        };
        let button = self.me.as_ref().and_then(|me| button_of(message.reply_to_message()?, me));
        let act = match button.filter(|_| said.files.is_empty() && !said.text.is_empty()) {
            Some(data) => {
                Act::press(data, Some(said.text), Vec::new(), Some(said.sent_at), said.spot)
            }
            None => Act::Say(said),
        };
        let response = hand_over(&self.events, person(from), act).await;
        tokio::spawn(reply(self.bot.clone(), message.clone(), response));
    }
}

fn message_of(update: &UpdateKind) -> Option<&Message> {
    match update {
        UpdateKind::Message(message) => Some(message),
        _ => None,
    }
}

/// Returns `first` and the messages that continue it, which are taken out of `waiting`.
fn take_parts(first: Message, waiting: &mut VecDeque<UpdateKind>) -> Vec<Message> {
    let mut all = vec![first];
    loop {
        let last = &all[all.len() - 1];
        let next = waiting.iter().enumerate().find_map(|(index, update)| match update {
            UpdateKind::Message(next) if parts::share_writer(last, next) => Some((index, next)),
            _ => None,
        });
        let Some((index, next)) = next.filter(|(_, next)| parts::goes_on(last, next)) else {
            return all;
        };
        all.push(next.clone());
        waiting.remove(index);
    }
}

/// Asks for the text that a button needs. The question ends with the button's data, which a reply
/// brings back, even after a restart.
async fn ask_text(bot: &Bot, query: &CallbackQuery, text: &str) {
    let (Some(card), Some(data)) = (&query.message, &query.data) else {
        return;
    };
    let mut request = notice(bot, card.chat().id, text).reply_markup(ForceReply::new());
    request.message_thread_id = card.regular_message().and_then(topic_of);
    request.text += &format!("\n{}", render::inert(data, &["tg-spoiler"]));
    _ = request.reply_parameters(ReplyParameters::new(card.id())).await;
}

async fn reply(bot: Bot, to: Message, response: oneshot::Receiver<Response>) {
    let Some(text) = response.await.ok().and_then(Response::into_text) else {
        return;
    };
    let mut request = notice(&bot, to.chat.id, &text);
    request.message_thread_id = topic_of(&to);
    let request =
        request.reply_parameters(ReplyParameters::new(to.id).allow_sending_without_reply());
    if let Err(teloxide_core::RequestError::RetryAfter(delay)) = request.send_ref().await {
        tokio::time::sleep(delay.duration()).await;
        _ = request.await;
    }
}

fn notice(bot: &Bot, chat: ChatId, text: &str) -> <Bot as Requester>::SendMessage {
    let html = render::inert(&shorten(&visible(text), 1000, "…"), &[]);
    let request = bot.send_message(chat, html).parse_mode(ParseMode::Html);
    // It answers something that the person has just done, so it makes no sound.
    request.link_preview_options(NO_PREVIEW).disable_notification(true)
}

fn person(user: &User) -> Person {
    Person { id: crate::UserId(user.id.to_string()), name: user.full_name() }
}
