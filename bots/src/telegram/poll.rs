//! Long polling. teloxide's dispatcher would delete a webhook unasked, and panic when offline.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use teloxide::prelude::*;
use teloxide::types::{
    AllowedUpdate, BotCommand, FileMeta, ForceReply, ParseMode, ReplyParameters, ThreadId,
    UpdateKind, User,
};
use tokio::sync::{Mutex, mpsc, oneshot};

use super::{NO_PREVIEW, Telegram, render, thread};
use crate::act::{self, Act, Event, Person, Response, Upload, report};
use crate::connector::{Command, Failure, MessageRef};
use crate::text::{shorten, visible};

const POLL_SECONDS: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const MAX_NOTICE: usize = 200;
const REMEMBERED_QUESTIONS: usize = 64;

/// Messages that ask for a button's text, each with that button's data.
type Questions = Arc<Mutex<VecDeque<(MessageRef, String)>>>;

pub(super) async fn run(telegram: &Telegram, events: mpsc::Sender<Event>) -> Failure {
    let mut poller = Poller {
        bot: &telegram.bot,
        commands: &telegram.commands,
        events,
        questions: Questions::default(),
        offset: None,
        me: None,
    };
    let mut pause = Duration::ZERO;
    let mut last_failure = None;
    loop {
        let Err(error) = poller.poll().await else {
            if last_failure.take().is_some() {
                tracing::info!("Telegram: connected again");
            }
            pause = Duration::ZERO;
            continue;
        };
        let failure = telegram.failure(error);
        pause = match failure {
            Failure::Fatal(_) => return failure,
            Failure::RetryAfter(delay) => delay,
            _ => (pause * 2).clamp(Duration::from_secs(1), LONGEST_PAUSE),
        };
        if last_failure.as_ref() != Some(&failure) {
            tracing::warn!("Telegram: taps are not arriving: {failure}");
        }
        _ = poller.events.send(Event::Deaf(failure.clone())).await;
        last_failure = Some(failure);
        tokio::time::sleep(pause).await;
    }
}

struct Poller<'a> {
    bot: &'a Bot,
    commands: &'a [Command],
    events: mpsc::Sender<Event>,
    questions: Questions,
    /// Never stored: after a quiet week, update ids start again at random.
    offset: Option<i32>,
    me: Option<User>,
}

impl Poller<'_> {
    async fn poll(&mut self) -> ResponseResult<()> {
        if self.me.is_none() {
            let me = self.bot.get_me().await?;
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
        let mut request = self.bot.get_updates().timeout(POLL_SECONDS);
        request.allowed_updates = Some(vec![AllowedUpdate::Message, AllowedUpdate::CallbackQuery]);
        request.offset = self.offset;
        let updates = request.await?;
        // The last batch is confirmed by now, and an old offset could hide new updates.
        self.offset = updates.last().map(|update| update.id.as_offset());
        for update in updates {
            match update.kind {
                UpdateKind::CallbackQuery(query) => self.on_tap(query).await,
                UpdateKind::Message(message) => self.on_message(message).await,
                _ => {}
            }
        }
        Ok(())
    }

    async fn on_tap(&self, query: CallbackQuery) {
        let thread =
            query.regular_message().and_then(|card| Some(thread(card.chat.id, topic_of(card)?)));
        let act = Act::press(query.data.as_deref().unwrap_or(""), None, Vec::new(), None, thread);
        let response = report(&self.events, person(&query.from), act).await;
        let (bot, questions) = (self.bot.clone(), self.questions.clone());
        tokio::spawn(async move {
            let answer = bot.answer_callback_query(query.id.clone());
            let answer = match response.await {
                Ok(Response::Notice(text)) => {
                    answer.text(shorten(&visible(&text), MAX_NOTICE, "…")).show_alert(true)
                }
                Ok(Response::AskText(text)) => {
                    ask_text(&bot, &query, &text, &questions).await;
                    answer
                }
                Err(_) => answer,
            };
            // Too late an answer only leaves the button spinning.
            _ = answer.await;
        });
    }

    async fn on_message(&self, message: Message) {
        // Anonymous admins and channels all share one sender id.
        let said = self.me.as_ref().and_then(|me| read(&message, me));
        let (Some(from), Some(said), None) = (&message.from, said, &message.sender_chat) else {
            return;
        };
        let button = match &said.reply_to {
            Some(to) => {
                let questions = self.questions.lock().await;
                questions.iter().find(|(asked, _)| asked == to).map(|(_, data)| data.clone())
            }
            None => None,
        };
        let act = match button.filter(|_| said.files.is_empty()) {
            Some(data) => {
                Act::press(&data, Some(said.text), Vec::new(), Some(said.sent_at), said.thread)
            }
            None => Act::Say(said),
        };
        let response = report(&self.events, person(from), act).await;
        tokio::spawn(reply(self.bot.clone(), message, response));
    }
}

/// `None` for a sticker, a join and the like, and for another bot's command.
fn read(message: &Message, me: &User) -> Option<act::Message> {
    let files: Vec<Upload> = upload(message).into_iter().collect();
    let text = message.text().or(message.caption()).or((!files.is_empty()).then_some(""))?;
    let command = text.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    if let Some((name, bot)) = command.and_then(|command| command.split_once('@'))
        && !name.contains('/')
        && !me.username.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(bot))
    {
        return None;
    }
    // Each message of a topic counts as a reply to the one that opened it.
    let reply_to =
        message.reply_to_message().filter(|to| Some(ThreadId(to.id)) != topic_of(message));
    let is_reply_to_bot =
        reply_to.and_then(|to| to.from.as_ref()).is_some_and(|user| user.id == me.id);
    Some(act::Message {
        id: MessageRef::new(message.chat.id, message.id),
        text: text.to_owned(),
        files,
        chat: message.chat.id.0,
        thread: topic_of(message).map(|topic| thread(message.chat.id, topic)),
        reply_to: reply_to.map(|to| MessageRef::new(to.chat.id, to.id)),
        is_direct: message.chat.is_private(),
        is_addressed: message.chat.is_private() || is_reply_to_bot || command.is_some(),
        sent_at: message.date.timestamp(),
    })
}

fn upload(message: &Message) -> Option<Upload> {
    let named = |file: &FileMeta, name: Option<&str>| Upload {
        name: name.unwrap_or("file").to_owned(),
        size: file.size.into(),
        source: file.id.to_string(),
        content: Vec::new(),
    };
    let largest = message.photo().and_then(|sizes| sizes.iter().max_by_key(|size| size.width));
    (largest.map(|photo| named(&photo.file, Some("photo.jpg"))))
        .or_else(|| {
            message.document().map(|document| named(&document.file, document.file_name.as_deref()))
        })
        .or_else(|| message.video().map(|video| named(&video.file, Some("video.mp4"))))
        .or_else(|| message.voice().map(|voice| named(&voice.file, Some("voice.ogg"))))
}

/// Outside a forum, the same field names a chain of replies.
fn topic_of(message: &Message) -> Option<ThreadId> {
    message.thread_id.filter(|_| message.is_topic_message)
}

async fn ask_text(bot: &Bot, query: &CallbackQuery, text: &str, questions: &Questions) {
    let (Some(card), Some(data)) = (&query.message, &query.data) else {
        return;
    };
    let mut request = notice(bot, card.chat().id, text).reply_markup(ForceReply::new());
    request.message_thread_id = card.regular_message().and_then(topic_of);
    // The reply can be polled before this request returns, and must then wait for it.
    let mut questions = questions.lock().await;
    if let Ok(asked) = request.reply_parameters(ReplyParameters::new(card.id())).await {
        questions.push_front((MessageRef::new(asked.chat.id, asked.id), data.clone()));
        questions.truncate(REMEMBERED_QUESTIONS);
    }
}

async fn reply(bot: Bot, to: Message, response: oneshot::Receiver<Response>) {
    let Ok(Response::Notice(text) | Response::AskText(text)) = response.await else {
        return;
    };
    let mut request = notice(&bot, to.chat.id, &text);
    request.message_thread_id = topic_of(&to);
    let request =
        request.reply_parameters(ReplyParameters::new(to.id).allow_sending_without_reply());
    if let Err(teloxide::RequestError::RetryAfter(delay)) = request.send_ref().await {
        tokio::time::sleep(delay.duration()).await;
        _ = request.await;
    }
}

fn notice(bot: &Bot, chat: ChatId, text: &str) -> <Bot as Requester>::SendMessage {
    let html = render::inert(&shorten(&visible(text), 1000, "…"), "");
    bot.send_message(chat, html).parse_mode(ParseMode::Html).link_preview_options(NO_PREVIEW)
}

fn person(user: &User) -> Person {
    Person { id: user.id.0 as i64, name: user.full_name() }
}
