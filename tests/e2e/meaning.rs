//! A message means what its writer meant.

use std::time::Duration;

use crate::support::agents::Agent;
use crate::support::chat::{Message, OWNER, Said, unix_time};
use crate::support::questions::confirm;
use crate::support::{Chat, Service, World, wait_until};

on_both_services!(
    text_beside_a_card_answers_that_card_or_is_asked_about,
    an_edit_changes_a_queued_message_or_says_that_it_is_too_late,
    a_card_that_comes_just_after_a_tap_takes_no_second_tap
);

/// A headless agent that runs each message's last line, and is kept busy until the file `go` exists.
fn busy_agent(service: Service, reply: &str) -> (World, Chat, Message) {
    let (world, chat, thread) = shell_agent(service, "");
    chat.tell_beside(&thread, &format!("{reply}\nuntil [ -e ../go ]; do sleep 0.05; done"));
    chat.message(&["Delivered"]);
    (world, chat, thread)
}

/// The same agent at rest, with more configuration, and its first message.
pub fn shell_agent(service: Service, config: &str) -> (World, Chat, Message) {
    let script = format!("{}/tests/rigs/shell_agent.py", env!("CARGO_MANIFEST_DIR"));
    let config = format!(
        "{config}\n[sessions]\ngrace = '0s'\nroots = ['~/app']\n[[agent]]\nname = 'sh'\nprotocol = 'claude'\ncommand = 'python3 {script}'"
    );
    let (world, chat) = World::with_threads(service, &config);
    world.write("app/file", "");
    chat.tell("/new sh app");
    let thread = chat.message(&["has started"]);
    (world, chat, thread)
}

pub fn turns(chat: &Chat) -> Vec<String> {
    chat.messages()
        .into_iter()
        .filter_map(|message| Some(message.text.split_once("Ran: ")?.1.to_owned()))
        .collect()
}

fn text_beside_a_card_answers_that_card_or_is_asked_about(service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    // It was written before the card was there.
    chat.send(Said { text: "yes", sent_at: unix_time() - 20, ..Said::beside(&card) });
    chat.notice("Is this your answer?");
    chat.tell_beside(&card, "sure, why not");
    chat.notice("Is this your answer?");
    std::thread::sleep(Duration::from_millis(3100));
    chat.tell_beside(&card, "no");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_yes_for_claude_codes_dialog_never_answers_its_next_question() {
    let (world, chat) = World::with_threads(Service::Telegram, "");
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("then-ask");
    let card = chat.card("touch hello.txt");
    chat.send(Said { text: "yes", sent_at: unix_time() - 60, ..Said::beside(&card) });
    let question = chat.card("Is this your answer?");
    chat.tap(&question, question.labels()[0]);
    chat.card_with("Withdraw");
    chat.insist(&card, "Yes", "Answered");
    chat.message(&["Shall I force-push over main?", "waits for your tap"]);
    let held = chat.card_with("Send now");
    assert!(!claude.messages().contains(&"yes".into()));
    chat.tap(&held, "Send now");
    wait_until("the message", || claude.messages().contains(&"yes".into()));
}

#[test]
fn only_what_could_answer_an_unseen_question_waits_for_a_tap() {
    let (world, chat, thread) = busy_agent(Service::Discord, "Shall I force-push over main?");
    chat.tell_beside(&thread, "go ahead");
    chat.tell_beside(&thread, "echo next task");
    chat.card("echo next task");
    world.write("go", "");
    chat.message(&["Ran: echo next task"]);
    chat.tap(&chat.card_offering("go ahead", "Send now"), "Withdraw");
    chat.message(&["Withdrawn"]);
    assert_eq!(turns(&chat).len(), 2);

    // Written after the question, it is the answer.
    chat.tell_beside(&thread, "echo Sure?");
    chat.message(&["Ran: echo Sure?"]);
    chat.tell_beside(&thread, "ok");
    chat.message(&["Ran: ok"]);
}

fn an_edit_changes_a_queued_message_or_says_that_it_is_too_late(service: Service) {
    let (mut world, chat, thread) = busy_agent(service, "");
    let edit = |id, text| chat.send(Said { text, edits: Some(id), ..Said::beside(&thread) });
    chat.tell_beside(&thread, "echo drop the prod table");
    let first = chat.state().last_said();
    world.wait_until_stored(&chat.card("drop the prod table"));
    world.restart(&chat);
    wait_until("the session", || {
        world.list()["sessions"].as_array().is_some_and(|all| !all.is_empty())
    });
    edit(first, "echo drop the temp table");
    chat.card("drop the temp table");
    if service == Service::Discord {
        chat.tell_beside(&thread, "echo never mind");
        let second = chat.state().last_said();
        let card = chat.card("never mind");
        chat.delete(&thread, second);
        assert!(!chat.closed(&card, "Withdrawn").text.contains("never mind"));
    }
    world.write("go", "");
    chat.message(&["Ran: echo drop the temp table"]);
    edit(first, "echo drop no table");
    chat.notice("too late");
    assert_eq!(turns(&chat).len(), 2);
}

#[test]
fn an_edit_reaches_a_message_whose_agent_has_not_been_picked_yet() {
    let (world, chat, _) = busy_agent(Service::Telegram, "");
    chat.tell("echo prod");
    let id = chat.state().last_said();
    chat.card("echo prod");
    chat.send(Said {
        user: OWNER,
        text: "echo temp",
        edits: Some(id),
        sent_at: unix_time(),
        ..Said::default()
    });
    let question = chat.card("echo temp");
    chat.tap(&question, question.labels()[0]);
    world.write("go", "");
    chat.message(&["Ran: echo temp"]);
}

#[test]
fn a_text_that_telegram_has_split_is_one_message_also_when_a_part_is_edited() {
    let (world, chat, thread) = busy_agent(Service::Telegram, "");
    let (full, ragged) =
        (format!("echo {}", "a".repeat(4091)), "b".repeat(3000) + " > whole; : \\");
    let parts = [full.as_str(), &ragged, "apply it"];
    for part in parts {
        chat.tell_beside(&thread, part);
        // A phone sends each part when the last one has been taken.
        std::thread::sleep(Duration::from_millis(400));
    }
    let last = chat.state().last_said();
    chat.card("echo aaa");
    chat.send(Said {
        text: "echo do not apply it > last",
        edits: Some(last),
        ..Said::beside(&thread)
    });
    chat.tell_beside(&thread, "echo marker");
    chat.card("echo marker");
    world.write("go", "");
    chat.message(&["Ran: echo marker"]);
    assert_eq!((turns(&chat).len(), world.read("app/last")), (3, "do not apply it\n".into()));
    // The reply is long, and comes in parts.
    let parts = chat.messages().into_iter().filter(|own| own.text.contains("has ended. ("));
    let reply: String =
        parts.map(|own| own.text.split_once("\n\n").unwrap().1.to_owned()).collect();
    assert!(reply.contains("aaabbb") && reply.contains("> whole; : \necho do not"), "{reply}");
    assert!(reply.replace('\n', "").contains(&format!("{full}{}", "b".repeat(3000))));
}

fn a_card_that_comes_just_after_a_tap_takes_no_second_tap(service: Service) {
    let (world, chat) = World::with(service);
    // On a machine that is very busy, a tap can take longer than the guard lasts.
    let questions: String = (0..10).map(|step| confirm(&format!("Step {step}?"))).collect();
    let pane = world.ask(&questions);
    let is_refused = |step: usize| {
        let card = chat.card(&format!("Step {step}?"));
        chat.tap_as(OWNER, &card, card.data("Yes"));
        let refused = || chat.state().notices.iter().any(|notice| notice.contains("did nothing"));
        wait_until("the outcome", || refused() || pane.screen().matches("got=").count() > step);
        refused()
    };
    let step = (0..10).find(|step| is_refused(*step)).expect("a tap that did nothing");
    assert!(step > 0 && pane.screen().matches("got=").count() == step);
    chat.tap(&chat.card(&format!("Step {step}?")), "No");
    pane.wait_for("got=[n]");
}
