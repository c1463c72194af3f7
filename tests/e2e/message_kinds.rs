//! Nothing that an allowed person sends vanishes, and no upload holds up a prompt.

use serde_json::{Value, json};

use crate::support::chat::{Message, OWNER, Said, Thread};
use crate::support::questions::confirm;
use crate::support::{Chat, Fault, Service, World, wait_until};

on_both_services!(
    a_command_is_answered_where_it_was_given,
    an_upload_holds_up_no_prompt_and_has_time_for_its_size,
    an_upload_that_keeps_failing_ends_with_a_word,
);

const NAMES: &str = r#"for n in 1 2 3; do read -r -p "Name $n: " a; echo "got=[$a]"; done"#;

fn reply_with(chat: &Chat, card: &Message, text: &str, extra: Value) {
    chat.send(Said { text, to: Some(card), extra: Some(&extra), ..Said::beside(card) });
}

#[test]
fn telegram_reads_formatted_and_unknown_messages_or_says_why_not() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(NAMES);
    let card = chat.card("Name 1:");
    let rich = |blocks: Value| json!({ "text": null, "rich_message": { "blocks": blocks } });
    let words = json!({ "type": "paragraph", "text": ["use ", { "type": "bold", "text": ["the ", { "type": "code", "text": "new" }] }] });
    let unreadable = [
        json!({ "text": null, "hologram": { "id": 1 } }),
        json!({ "text": null, "location": { "latitude": 1.0, "longitude": 2.0 } }),
        json!({ "text": null, "photo": "a form of the future" }),
        rich(json!([words, { "type": "photo", "photo": [] }])),
    ];
    for extra in unreadable {
        reply_with(&chat, &card, "", extra);
        chat.notice("cannot read this kind of message");
    }
    reply_with(&chat, &card, "", json!({ "text": null, "forum_topic_closed": {} }));
    reply_with(&chat, &card, "", rich(json!([words])));
    let date = json!({ "type": "date_time", "offset": 0, "length": 6, "unix_time": 1 });
    reply_with(&chat, &chat.card("Name 2:"), "Friday", json!({ "entities": [date] }));
    reply_with(
        &chat,
        &chat.card("Name 3:"),
        "three",
        json!({ "forward_origin": { "type": "future" } }),
    );
    assert_eq!(pane.result(), "use the `new`|Friday|three");
    assert_eq!(chat.state().notices, Vec::<String>::new());
}

#[test]
fn discord_reads_unknown_and_forwarded_messages_and_a_mention_of_its_role() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask(NAMES);
    let card = chat.card("Name 1:");
    reply_with(
        &chat,
        &card,
        "one",
        json!({ "type": 99, "components": [{ "type": 99 }], "poll": 1 }),
    );
    chat.card("Name 2:");
    let direct =
        Said { user: OWNER, sent_at: crate::support::chat::unix_time(), ..Said::default() };
    chat.send(Said { extra: Some(&json!({ "sticker_items": [{ "id": "1" }] })), ..direct });
    chat.notice("cannot read this kind of message");
    let forward = json!({ "message_reference": { "type": 1, "message_id": "5" }, "message_snapshots": [{ "message": { "content": "/help" } }] });
    chat.after("/board", || chat.send(Said { extra: Some(&forward), ..direct }));
    chat.tell_beside(&card, "<@&202> /jobs");
    chat.after("Waiting for you", || chat.tell_beside(&card, "<@&201> /pending"));
    // The list of commands takes two messages.
    assert!(pane.screen().contains("got=[one]") && chat.messages().len() == 5);
}

fn a_command_is_answered_where_it_was_given(service: Service) {
    let mut world = World::new();
    let chat = world.add(service);
    world.config = world.config.replace("chat = 42", "chat = -5");
    world.start();
    chat.wait_connected();
    let (home, direct, other) =
        if service == Service::Discord { (300, 301, 400) } else { (-5, 42, -6) };
    // These are threads that a person has opened.
    chat.state().threads = [700, 701].map(|id| Thread { id, ..Thread::default() }).into();
    let ask = |at: i64, thread: Option<i64>| {
        let at = thread.filter(|_| service == Service::Discord).unwrap_or(at);
        let beside = Message { chat: at, thread, ..Message::default() };
        let text = if service == Service::Discord { "<@100> /board" } else { "/board" };
        let answer = chat.after("No agent is running", || chat.tell_beside(&beside, text));
        (answer.thread, answer.thread.map_or(answer.chat, |_| 0))
    };
    assert_eq!(ask(home, Some(700)), (Some(700), 0));
    assert_eq!([ask(home, None), ask(direct, None)], [(None, home), (None, direct)]);
    if service == Service::Telegram {
        assert_eq!(ask(direct, Some(701)), (Some(701), 0));
    }
    assert_eq!(ask(other, None), (None, home));
    chat.notice("Others may read this chat");
}

fn get_a_file(service: Service, faults: &[Fault]) -> (World, Chat) {
    let (world, chat) = World::with_threads(service, "");
    world.write("app/large", vec![0xff; 1_000_000]);
    world.ask(&format!("cd app; {}", confirm("First?")));
    chat.fail("upload", faults);
    chat.tell_beside(&chat.card("First?"), "/get large");
    (world, chat)
}

fn an_upload_holds_up_no_prompt_and_has_time_for_its_size(service: Service) {
    // That is longer than any other request may take. A second try would fail.
    let (world, chat) = get_a_file(service, &[Fault::Slow(22), Fault::Status(401)]);
    wait_until("the upload", || chat.state().faults.len() == 1);
    world.confirm("Second?");
    let (prompt, file) = (chat.card("Second?"), chat.message(&["large"]));
    assert!(prompt.id < file.id && chat.state().last_file.len() == 1_000_000);
}

fn an_upload_that_keeps_failing_ends_with_a_word(service: Service) {
    let (_world, chat) = get_a_file(service, &[Fault::Status(502); 4]);
    chat.message(&["large", "The file did not get through"]);
    assert_eq!(chat.state().faults.len(), 1);
}

#[test]
fn telegram_makes_no_link_of_a_file_name() {
    let (world, chat) = World::with(Service::Telegram);
    world.confirm("Run install.sh, main.py and docs/README.md를 고칠까요?");
    assert_eq!(
        chat.card("Run install.sh, main.py and docs/README.md를").active,
        Vec::<String>::new()
    );
}

#[test]
fn a_reply_with_joined_emoji_is_sent() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(&NAMES.replace("$a]", "$(printf %s \"$a\" | wc -c | tr -d ' ')]"));
    for (question, text) in [("Name 1:", "👨‍👩‍👧"), ("Name 2:", "ok 👍🏽"), ("Name 3:", "❤️ 🇰🇷 🏳️‍🌈 x")]
    {
        let card = chat.card(question);
        chat.reply(&card, text);
        chat.closed(&card, "Answered");
    }
    assert_eq!(pane.result(), "18|11|32");
}
