//! Voice notes become text through the user's command, and that text waits for a tap.

use crate::meaning::{shell_agent, turns};
use crate::support::chat::{Message, Said};
use crate::support::{Chat, Service, World, runs, wait_until};

on_both_services!(a_voice_note_is_shown_and_sent_on_a_tap, a_spoken_yes_answers_no_prompt);

/// The notes of these tests hold a script, which prints what was said.
const VOICE: &str = "[voice]\ncommand = 'sh \"$1\"'\n";

fn speak(chat: &Chat, to: &Message, script: &str) {
    let file = Some(("voice-message.ogg", script.as_bytes()));
    chat.send(Said { file, to: Some(to), ..Said::beside(to) });
}

fn a_voice_note_is_shown_and_sent_on_a_tap(service: Service) {
    let (world, chat, thread) = shell_agent(service, VOICE);
    speak(&chat, &thread, r#"echo "$0" > ~/note; printf ' echo 안녕\n [BLANK_AUDIO]\n there\n'"#);
    let card = chat.card_offering("echo 안녕 there", "Send");
    assert!(card.is_silent && turns(&chat).is_empty());
    assert!(!std::path::Path::new(world.read("note").trim()).exists());
    chat.tap(&card, "Send");
    chat.message(&["Ran: echo 안녕 there"]);
    assert!(!world.path("app/.panetap").exists());
}

fn a_spoken_yes_answers_no_prompt(service: Service) {
    let (world, chat) = World::with_threads(service, VOICE);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    speak(&chat, &card, "echo yes");
    chat.message(&["no agent is there", "yes"]);
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn each_way_in_which_a_transcription_fails_is_said() {
    let (mut world, chat) = World::with(Service::Telegram);
    let help = chat.after("Commands", || chat.tell("/help"));
    speak(&chat, &help, "");
    chat.notice("Set `command` under [voice]");

    world.config += VOICE;
    world.env.push(("TELEGRAM_BOT_TOKEN", chat.token().into()));
    world.restart(&chat);
    let failures = [
        ("echo 'cannot read Opus' >&2", "gave no text. Nothing was sent. cannot read Opus"),
        ("echo '[BLANK_AUDIO]'; echo $TELEGRAM_BOT_TOKEN", "gave no text"),
        ("echo half; echo 'no model' >&2; exit 3", "3). Nothing was sent. no model"),
        ("yes", "more text than a message can hold"),
    ];
    for (script, words) in failures {
        speak(&chat, &help, script);
        chat.notice(words);
    }

    world.config += "timeout = '3s'";
    world.restart(&chat);
    speak(&chat, &help, "sleep 600 & echo $! > ~/child; wait");
    chat.notice("timed out after 3s");
    let is_running = r#"ps -o stat= -p "$0" | grep -qv Z"#;
    wait_until("its end", || !runs(&["sh", "-c", is_running, world.read("child").trim()]));
}
