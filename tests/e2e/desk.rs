//! The phone stays quiet while the person is at their desk, and tmux tells them instead.

use std::time::{Duration, Instant};

use crate::support::agents::Agent;
use crate::support::tmux::Tmux;
use crate::support::{Pane, Service, World, binary, wait_until};

on_both_services!(no_answer_to_a_command_rings, watch_rings_once_when_the_command_has_ended);

const UNTIL_GO: &str = "until [ -e go ]; do sleep 0.05; done";

/// A person who has just typed in a pane that asks nothing.
pub fn at_work(world: &World) -> Pane {
    let editor = world.tmux.spawn(&["new-session", "-s", "edit"], "exec cat");
    let keyboard = world.attach();
    keyboard.keys(&["typing"]);
    editor.wait_for("typing");
    keyboard
}

#[test]
fn a_prompt_in_another_pane_is_told_in_tmux_and_a_key_jumps_to_it() {
    let (world, chat) = World::with_threads(Service::Telegram, "[sessions]\ngrace = '10m'");
    let keyboard = at_work(&world);
    world.tmux.run(&["set", "-g", "status-right", "waiting=[#{@panetap-waiting}]"]);
    world.tmux.run(&["bind", "a", "run-shell", &format!("{} jump", binary())]);
    let first = world.ask("read -r -p 'Use 5%d of #(touch ran)? [y/N] ' a; echo \"got=[$a]\"");
    world.prompt("Use 5%d");
    wait_until("the line", || world.tmux.run(&["show-messages"]).contains("Use 5%d of ♯(touch"));
    keyboard.wait_for("waiting=[1]");
    let second = world.confirm("Restart?");
    keyboard.wait_for("waiting=[2]");

    keyboard.keys(&["C-b", "a"]);
    keyboard.wait_for("ran)? [y/N]");
    keyboard.keys(&["y", "Enter"]);
    assert_eq!(first.result(), "y");
    keyboard.wait_for("waiting=[1]");
    keyboard.keys(&["C-b", "a"]);
    keyboard.wait_for("Restart? [y/N]");
    keyboard.keys(&["n", "Enter"]);
    assert_eq!(second.result(), "n");
    keyboard.wait_for("waiting=[]");
    keyboard.keys(&["C-b", "a"]);
    wait_until("the line", || world.tmux.run(&["show-messages"]).contains("nothing is waiting"));
    assert!(chat.messages().is_empty() && !world.path("ran").exists());
}

#[test]
fn keys_on_one_server_hold_the_prompts_of_another_until_they_stop() {
    let mut world = World::new();
    let other = Tmux::new(&world.path(""), "other.sock");
    world.config = format!(
        "[sessions]\ngrace = '3s'\n[tmux]\nsockets = [{:?}, {:?}]\n",
        world.tmux.socket, other.socket
    );
    let chat = world.add(Service::Discord);
    let keyboard = at_work(&world);
    world.start();
    // The server ends with this pane, also if the test fails.
    other.spawn(&["new-session"], "read -t 120 -p 'Deploy? [y/N] '");
    let mut seen_at = None;
    wait_until("the prompt to outlast the grace", || {
        keyboard.keys(&["x"]);
        let is_open = world.list()["prompts"][0].is_object();
        is_open && seen_at.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(10)
    });
    assert!(chat.messages().is_empty());
    let mut jump = world.panetap(&["jump"]);
    let inside = format!("{},1,0", world.tmux.socket.display());
    assert!(jump.env("TMUX", inside).output().unwrap().stdout.is_empty());
    assert!(world.tmux.run(&["show-messages"]).contains("waits in another tmux"));
    assert!(!chat.card("Deploy?").is_silent);
    other.run(&["kill-server"]);
}

#[test]
fn here_holds_prompts_without_a_key_also_across_a_restart() {
    let (mut world, chat) = World::with(Service::Telegram);
    chat.tell("/here");
    chat.notice("You are here");
    world.restart(&chat);
    world.confirm("Deploy?");
    world.prompt("Deploy?");
    chat.tell("/pending");
    chat.card("Waiting for you: 1");
    assert_eq!(chat.messages().len(), 1);
    chat.tell("/away");
    assert!(!chat.card_with("Yes").is_silent);
}

#[test]
fn a_reply_makes_no_sound_at_the_desk_and_rings_once_the_person_has_gone() {
    let (world, chat) = World::with_threads(Service::Telegram, "[sessions]\ngrace = '10m'");
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    chat.tell("/here");
    chat.notice("You are here");
    claude.play("bash-short");
    let id = world.prompt("touch hello.txt")["id"].clone();
    world.run(&["answer", id.as_str().unwrap(), "Yes"]);
    assert!(chat.message(&["The turn has ended"]).is_silent);
    chat.tell("/away");
    chat.message(&["still unread"]);
    assert_eq!(chat.rings(), 1);
}

fn no_answer_to_a_command_rings(service: Service) {
    let (world, chat) = World::with(service);
    world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    let answers =
        [("/help", "Commands"), ("/jobs", "no jobs"), ("/rules", "ules"), ("/log", "decision")];
    for (command, answer) in answers {
        chat.after(answer, || chat.tell(command));
    }
    chat.tell("/pending");
    chat.tap(&chat.card("Waiting for you"), "Show 1");
    chat.closed(&card, "moved further down");
    chat.card_with("Yes");
    assert_eq!(chat.rings(), 1);
}

fn watch_rings_once_when_the_command_has_ended(service: Service) {
    let (mut world, chat) = World::with(service);
    let shell = world.tmux.spawn(&["new-session"], "exec bash --norc");
    world.wait_for_state(&shell, "idle");
    chat.tell("/watch");
    chat.notice("No command is running");
    chat.tell(&format!("/watch {}", shell.id));
    assert!(chat.message(&["nothing to watch"]).is_silent);

    shell.keys(&[&format!("sh -c '{UNTIL_GO}'; sleep 2; echo built $((6 * 7))"), "Enter"]);
    wait_until("the command", || world.list()["sessions"][0]["state"] != "idle");
    chat.after("Watching", || chat.command("watch", None));
    world.wait_until_sent();
    world.restart(&chat);
    world.write("go", "");
    chat.message(&["The command has ended", "built 42"]);
    shell.keys(&["sleep 1; read -p 'Marker? [y/N] '", "Enter"]);
    chat.card("Marker?");
    assert_eq!(chat.rings(), 2);
}

#[test]
fn a_watched_pane_that_ends_with_its_command_rings_unless_the_watch_was_stopped() {
    let (world, chat) = World::with(Service::Telegram);
    let server = world.tmux.spawn(&["new-session"], "exec sleep 600");
    world.tmux.run(&["set", "-g", "remain-on-exit", "on"]);
    let pane = world.tmux.spawn(&["new-session"], &format!("echo step one; {UNTIL_GO}"));
    world.wait_for_listed(&pane, "pane", &pane.id);
    let stopped = chat.after("Watching", || chat.tell(&format!("/watch {}", server.id)));
    chat.tap(&stopped, "Stop watching");
    chat.notice("no longer watched");
    chat.after("Watching", || chat.tell(&format!("/watch {}", pane.id)));
    server.command(&["kill-pane"]);
    world.write("go", "");
    chat.message(&["has ended with its pane", "step one"]);
    assert_eq!(chat.rings(), 1);
}

#[test]
fn watching_a_muted_agent_rings_with_its_reply() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    chat.tell("/mute");
    chat.notice("Muted");
    claude.play("bash-short");
    let card = chat.card("touch hello.txt");
    chat.after("Watching", || chat.tell("/watch"));
    chat.insist(&card, "Yes", "Answered");
    assert!(!chat.message(&["The turn has ended"]).is_silent);
    assert_eq!(chat.rings(), 1);
}
