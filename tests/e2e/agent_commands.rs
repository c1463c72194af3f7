//! The real agents' own commands give their results, and leave no panel open.

use crate::following::say;
use crate::support::agents::Agent;
use crate::support::{Service, World};

with_every_agent!(a_command_gives_its_result);

fn a_command_gives_its_result(program: &str, service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let Some(agent) = Agent::start(&world, program, false, &[]) else { return };
    world.wait_for_agent(&agent.pane);
    let thread = say(&chat, &agent.pane, "Say something, please");
    chat.message(&["The turn has ended"]);
    let results: &[(&str, &str)] = match program {
        "claude" => &[("context", "System prompt:"), ("cost", "Estimated cost:")],
        "codex" => &[("status", "Token usage:")],
        "gemini" => &[("stats", "Tool Calls:")],
        _ => &[("status", "No MCP Servers")],
    };
    for (command, figure) in results {
        chat.tell_beside(&thread, &format!("/agent {command}"));
        let result = chat.message(&[&format!("/{command} is done"), figure]);
        assert!(!result.is_open());
    }

    chat.tell_beside(&thread, "/compact");
    let compacted = if program == "gemini" { "ompress" } else { "the conversation is compacted" };
    chat.message(&["/compact is done", compacted]);
    let replies = chat.messages().into_iter().filter(|own| own.text.contains("The turn has ended"));
    assert_eq!(replies.count(), 1);
    assert!(chat.messages().iter().all(|message| !message.text.contains("Approve presses")));

    chat.tell_beside(&thread, "/model");
    let model = match program {
        "claude" => "Sonnet",
        "codex" => "GPT-6-Sol",
        "gemini" => "Auto",
        _ => "Demo Mini",
    };
    let picker = crate::support::wait_for("the picker", || {
        chat.open_cards()
            .into_iter()
            .find(|card| card.labels().iter().any(|own| own.starts_with(model)))
    });
    chat.insist(
        &picker,
        picker.labels().into_iter().find(|own| own.starts_with(model)).unwrap(),
        "Answered",
    );
}

#[test]
fn a_headless_agent_offers_its_models_and_says_when_it_has_compacted() {
    for (program, label, id) in
        [("claude", "Sonnet", "claude-sonnet"), ("opencode", "Stand-in/Demo Mini", "demo-mini")]
    {
        let Some((_world, chat, agent, thread)) = crate::headless::start(Service::Discord, program)
        else {
            return;
        };
        chat.tell_beside(&thread, "Say something, please");
        chat.message(&["The turn has ended"]);
        chat.tell_beside(&thread, "/model");
        chat.tap(&chat.card("Which model?"), label);
        chat.message(&["/model is done"]);
        chat.after("The turn has ended", || chat.tell_beside(&thread, "And once more"));
        agent.was_told(id);
        if program == "claude" {
            chat.tell_beside(&thread, "/usage");
            chat.message(&[id, "Cost so far: $0.00"]);
            chat.tell_beside(&thread, "/compact");
            chat.message(&["/compact is done", "compacted"]);
        }
    }
}
