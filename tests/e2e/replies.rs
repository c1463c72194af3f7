//! Replies as people type them.

use crate::meaning::shell_agent;
use crate::support::agents::Agent;
use crate::support::questions::confirm;
use crate::support::{Chat, Service, World, wait_for, wait_until};

on_both_services!(a_plain_message_goes_to_the_only_agent);

#[test]
fn a_korean_card_has_korean_answers_and_takes_everyday_words() {
    let (world, chat) = World::with_threads(Service::Telegram, "language = 'ko'");
    let replies = ["ㅇㅇ", "ㄴㄴ", "👍🏻", "안돼", "1번", "go ahead"];
    let questions = (0..=replies.len()).map(|number| confirm(&format!("Step {number}?")));
    let pane = world.ask(&questions.collect::<String>());
    let card = |number: usize| chat.card(&format!("Step {number}?"));
    assert_eq!(card(0).labels(), ["예", "아니요"]);
    chat.reply(&card(0), "ㅇㅇ?");
    chat.notice("어느 선택지인가요?");
    for (number, reply) in replies.iter().enumerate() {
        let card = card(number);
        chat.reply(&card, reply);
        chat.closed(&card, "답변 완료");
    }
    chat.insist(&card(replies.len()), "아니요", "답변 완료: 아니요");
    assert_eq!(pane.result(), "y|n|y|n|y|y|n");
}

fn a_plain_message_goes_to_the_only_agent(service: Service) {
    let (world, chat, _) = shell_agent(service, "");
    chat.tell("echo one");
    chat.message(&["Ran: echo one"]);
    chat.tell("ok");
    chat.message(&["Ran: ok"]);
    world.run(&["exec", "false"]);
    chat.card("failed with status 1");
    chat.after("Which agent", || chat.tell("ok"));
    // It could be this prompt's answer.
    world.confirm("Deploy?");
    chat.card("Deploy?");
    chat.after("Which agent", || chat.tell("echo two"));
}

#[test]
fn text_beside_a_text_prompt_is_offered_as_its_answer() {
    let (world, chat) = World::with_threads(Service::Telegram, "");
    let pane = world.ask("read -r -p 'Branch name: ' name; echo \"got=[$name]\"");
    chat.tell_beside(&chat.card("Branch name"), "fix/login");
    chat.tap(&chat.card_with("Send it as the answer"), "Send it");
    assert_eq!(pane.result(), "fix/login");
}

fn offer_and_tap(chat: &Chat, agent: &Agent, question: &str, label: &str) {
    let card = chat.card(question);
    let mut offers = 0;
    // A dialog that is redrawn voids the offer, and its writer is told so.
    wait_until("the text to be taken", || {
        let is_closed = !chat.once(&card, "the card", |_| true).is_open();
        let was_refused = std::mem::take(&mut chat.state().notices).len();
        if !is_closed && (offers == 0 || was_refused > 0) {
            let offer = chat
                .after("keep the old API", || chat.tell_beside(&card, "keep the old API as it is"));
            chat.tap(&offer, label);
            offers += 1;
        }
        is_closed
    });
    agent.received("keep the old API as it is");
}

#[test]
fn free_text_to_claude_codes_plan_or_question_is_offered_for_its_row() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(claude) = Agent::claude(&world, &[], &["--permission-mode", "plan"]) else { return };
    claude.play("plan");
    offer_and_tap(&chat, &claude, "Would you like to proceed?", "Refuse, and say this");
    world.wait_for_state(&claude.pane, "idle");
    claude.play("ask-korean");
    offer_and_tap(&chat, &claude, "어떤 방식으로", "Send it as the answer");
    claude.received(r#"="keep the old API as it is""#);
}

#[test]
fn free_text_to_codexs_plan_follows_its_refusal() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(codex) = Agent::other(&world, "codex") else { return };
    codex.play("plan");
    offer_and_tap(&chat, &codex, "Implement this plan?", "Refuse, and say this");
}

#[test]
fn free_text_to_geminis_plan_is_its_feedback() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(gemini) = Agent::other(&world, "gemini") else { return };
    world.wait_for_agent(&gemini.pane);
    chat.tell("/mode plan");
    chat.message(&["The mode is now: plan"]);
    gemini.play("plan");
    offer_and_tap(&chat, &gemini, "Rename the API", "Send it as the answer");
}

with_every_agent!(a_refusal_brings_its_reason_to_the_agent);

fn a_refusal_brings_its_reason_to_the_agent(program: &str, service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let Some(agent) = Agent::start(&world, program, false, &[]) else { return };
    agent.play(if program == "claude" { "bash-short" } else { "shell" });
    let card = chat.card("touch ");
    wait_until("the refusal", || {
        chat.reply(&card, "no use pnpm instead");
        // A reply that is older than a redraw of the card is refused, and its writer is told so.
        wait_for("its outcome", || {
            let is_closed = chat.once(&card, "the card", |_| true).text.contains("Answered");
            (is_closed || chat.state().notices.pop().is_some()).then_some(is_closed)
        })
    });
    agent.received("use pnpm instead");
    assert_eq!(agent.file(if program == "claude" { "hello.txt" } else { "marker.txt" }), None);
}
