//! This module reads what a person has written or sent.

use teloxide_core::types::{FileMeta, Message, MessageEntityKind, MessageKind, ThreadId, User};

use super::parts::join;
use super::thread;
use crate::MessageRef;
use crate::act::{self, Spot, Upload};

/// Reads one message from its parts. Returns `None` for a join, a pin and the like, and for another
/// bot's command. A sticker, and a message of an unknown kind, have no text.
pub(super) fn read(parts: &[&Message], me: &User) -> Option<act::Message> {
    let message = parts.first()?;
    let files: Vec<_> = parts.iter().copied().filter_map(upload).collect();
    let whole = join(parts, |part| part.text().or(part.caption()).map(str::to_owned));
    if !matches!(
        message.kind,
        MessageKind::Common(_)
            | MessageKind::Dice(_)
            | MessageKind::Invoice(_)
            | MessageKind::Giveaway(_)
            | MessageKind::GiveawayWinners(_)
            | MessageKind::Empty {}
    ) {
        return None;
    }
    let (text, is_mention) = without_mention(&whole, me);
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
        text: text.clone(),
        marked_up: Some(without_mention(&join(parts, marked_up), me).0),
        quote: message.quote().filter(|quote| quote.is_manual).map(|quote| quote.text.clone()),
        further_parts: parts.len() - 1,
        files,
        spot: spot(message),
        reply_to: reply_to.map(|to| MessageRef::new(to.chat.id, to.id)),
        is_addressed: message.chat.is_private()
            || is_reply_to_bot
            || is_mention
            || command.is_some(),
        sent_at: message.date.timestamp(),
    })
}

pub(super) fn spot(message: &Message) -> Spot {
    let thread = topic_of(message).map(|topic| thread(message.chat.id, topic));
    Spot {
        chat: crate::ChatId(message.chat.id.to_string()),
        thread,
        is_direct: message.chat.is_private(),
    }
}

/// Returns the data of the button for which `question` asks a text. No other message of ours has a
/// spoiler.
pub(super) fn button_of<'a>(question: &'a Message, me: &User) -> Option<&'a str> {
    let is_own = question.from.as_ref()?.id == me.id;
    let has_spoiler = question.entities()?.iter().any(|own| own.kind == MessageEntityKind::Spoiler);
    question.text()?.lines().last().filter(|_| is_own && has_spoiler)
}

/// Returns the text without a leading mention of the bot, and whether it had one.
fn without_mention(text: &str, me: &User) -> (String, bool) {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let is_mention = me.mention().is_some_and(|own| own.eq_ignore_ascii_case(first));
    (if is_mention { rest } else { text }.to_owned(), is_mention)
}

/// Returns the text with its marks put back. Telegram's apps take the marks out of `__init__` and
/// `a || b || c`, and send styles instead.
fn marked_up(message: &Message) -> Option<String> {
    let text = message.text().or(message.caption())?;
    let mut marks = Vec::new();
    for entity in message.parse_entities().or(message.parse_caption_entities()).unwrap_or_default()
    {
        let pair = |mark: &str| (mark.to_owned(), mark.to_owned());
        let (open, close) = match entity.kind() {
            MessageEntityKind::Code => pair("`"),
            MessageEntityKind::Bold => pair("**"),
            MessageEntityKind::Italic => pair("__"),
            MessageEntityKind::Strikethrough => pair("~~"),
            MessageEntityKind::Spoiler => pair("||"),
            MessageEntityKind::Pre { language } => {
                (format!("```{}\n", language.as_deref().unwrap_or("")), "\n```".into())
            }
            MessageEntityKind::TextLink { url } => ("[".into(), format!("]({url})")),
            _ => continue,
        };
        // An outer style comes before those within it, and at one place the ends go first.
        let order = marks.len() as isize + 1;
        marks.extend([(entity.start(), order, open), (entity.end(), -order, close)]);
    }
    marks.sort();
    let mut marked = String::new();
    let mut done = 0;
    for (at, _, mark) in marks {
        marked.extend([text.get(done..at)?, &mark]);
        done = at;
    }
    Some(marked + &text[done..])
}

fn upload(message: &Message) -> Option<Upload> {
    let named = |file: &FileMeta, name: Option<&str>| Upload {
        name: name.unwrap_or("file").to_owned(),
        size: file.size.into(),
        is_voice: message.voice().is_some(),
        source: file.id.to_string(),
        content: Vec::new(),
    };
    let largest = message.photo().and_then(|sizes| sizes.iter().max_by_key(|size| size.width));
    (largest.map(|photo| named(&photo.file, Some("photo.jpg"))))
        .or_else(|| {
            message.document().map(|document| named(&document.file, document.file_name.as_deref()))
        })
        .or_else(|| message.animation().map(|clip| named(&clip.file, clip.file_name.as_deref())))
        .or_else(|| message.audio().map(|audio| named(&audio.file, audio.file_name.as_deref())))
        .or_else(|| message.video_note().map(|note| named(&note.file, Some("video.mp4"))))
        .or_else(|| message.video().map(|video| named(&video.file, Some("video.mp4"))))
        .or_else(|| message.voice().map(|voice| named(&voice.file, Some("voice.ogg"))))
}

/// Returns the message's forum topic. Outside a forum, the same field names a chain of replies.
pub(super) fn topic_of(message: &Message) -> Option<ThreadId> {
    message.thread_id.filter(|_| message.is_topic_message)
}
