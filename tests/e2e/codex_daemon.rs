//! Codex runs the hooks of all its panes in one daemon, with the first pane's `TMUX_PANE`.

use crate::hooks::{hooked, trust_hooks};
use crate::support::{Pane, Service, World};
use crate::turns::undo;

#[test]
fn each_of_two_panes_gets_its_own_command_reply_and_undo() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(codex) = hooked(&world, "codex", &[]) else { return };
    trust_hooks(&chat);
    world.wait_for_state(&codex.pane, "idle");
    codex.play("list");
    let first = chat.message(&["The turn has ended"]);
    let second = Pane { tmux: world.tmux.clone(), id: codex.rig(&["split"]) };
    world.wait_for_state(&second, "idle");

    codex.play("shell_huge");
    let card = chat.card("Would you like to run");
    let whole = card.file.clone().unwrap_or(card.text.clone());
    assert!(
        card.thread != first.thread && !whole.contains("is hidden") && !whole.contains("view all"),
        "{whole}"
    );
    chat.tap(&card, card.labels().into_iter().find(|label| label.starts_with("No")).unwrap());
    chat.closed(&card, "Answered");
    world.wait_for_state(&second, "idle");

    codex.play("shell");
    let card = chat.card("touch marker.txt");
    chat.insist(&card, card.labels()[0], "Answered");
    let reply = chat.message(&["The turn has ended", "marker.txt · new"]);
    assert_eq!(reply.thread, card.thread);
    undo(&chat, &reply, "Undo turn");
    assert_eq!(codex.file("marker.txt"), None);
    assert_eq!(
        chat.messages().iter().rfind(|message| message.thread == first.thread).unwrap().id,
        first.id
    );
}

#[test]
fn a_pane_that_is_left_out_does_not_speak_through_another() {
    let (world, chat) = World::with_threads(Service::Telegram, "[exclude]\npanes = ['%1']");
    let Some(codex) = hooked(&world, "codex", &[]) else { return };
    trust_hooks(&chat);
    world.wait_for_state(&codex.pane, "idle");
    assert_eq!(codex.rig(&["split"]), "%1");
    codex.play("list");
    codex.pane.keys(&["hello", "Space"]);
    codex.pane.wait_for("hello");
    chat.after("Noted.", || {
        crate::support::wait_until("the message to be taken", || {
            codex.pane.keys(&["Enter"]);
            codex.messages().contains(&"hello".into())
        })
    });
    assert_eq!(chat.messages().len() - chat.prompts(), 1);
}
