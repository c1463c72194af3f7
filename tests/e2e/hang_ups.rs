//! Ending a pane answers nothing.

use rustix::process::Signal;

use crate::exec::{exec, finish, without_bridge};
use crate::support::world::signal;
use crate::support::{Chat, Pane, Service, World, runs, wait_for, wait_until};

/// It outlives a hang-up, so that an empty answer would get through every time.
const DELETES: &str = "trap '' HUP TERM; echo $$ > pid; read -p 'Delete backups? [Y/n] ' a < /dev/tty; [ \"$a\" = n ] || touch deleted";

#[track_caller]
fn assert_unanswered(world: &World) {
    let is_alive = format!("ps -o stat= -p {} | grep -qv Z", world.read("pid").trim());
    wait_until("the script to end", || !runs(&["sh", "-c", &is_alive]));
    assert!(!world.path("deleted").exists());
}

fn close(chat: &Chat, card: &crate::support::chat::Message) {
    let question = chat.after("Close", || chat.reply(card, "/close"));
    chat.tap(&question, question.labels()[0]);
}

#[test]
fn no_hang_up_reaches_a_run_as_an_answer() {
    for way in ["kill-pane", "kill-server", "server", "pane", "supervisor"] {
        let world = without_bridge();
        let job = exec(
            &world,
            &[],
            &format!("echo $PPID > supervisor; ({DELETES}); true").replace("$$", "$BASHPID"),
        );
        let pane = Pane { tmux: world.tmux.clone(), id: "%0".into() };
        pane.wait_for("Delete backups?");
        match way {
            "server" => signal(world.tmux.pid(), Signal::KILL),
            "pane" => signal(pane.format("#{pane_pid}").parse().unwrap(), Signal::KILL),
            "supervisor" => signal(world.read(way).trim().parse().unwrap(), Signal::KILL),
            command => drop(world.tmux.try_run(&[command])),
        }
        assert_eq!(finish(job).0, if way == "supervisor" { 125 } else { 129 }, "{way}");
        assert_unanswered(&world);
    }
}

#[test]
fn a_run_whose_pane_is_killed_raises_an_alarm_and_one_that_is_closed_does_not() {
    let (world, chat) = World::with(Service::Telegram);
    let job = exec(&world, &["--name", "closed"], DELETES);
    let card = chat.card("Delete backups?");
    wait_until("the run", || world.output(&["jobs"]).contains("closed"));
    close(&chat, &card);
    assert_eq!(finish(job).0, 143);
    chat.closed(&card, "No answer was sent");
    assert_unanswered(&world);

    let job = exec(&world, &["--name", "killed"], DELETES);
    chat.card("Delete backups?");
    world.tmux.run(&["kill-pane"]);
    finish(job);
    chat.card("killed: ❌ its pane was closed");
    assert!(chat.messages().iter().all(|message| !message.text.contains("closed: ")));
}

#[test]
fn close_answers_nothing_in_any_pane() {
    let (world, chat) = World::with(Service::Discord);
    world.write("ask.sh", DELETES);
    let _keeps_the_server = world.tmux.spawn(&["new-session"], "exec sleep 600");
    for is_typed in [false, true] {
        let first = if is_typed { "exec bash --norc" } else { "bash ask.sh; true" };
        let pane = world.tmux.spawn(&["new-session"], first);
        if is_typed {
            pane.keys(&["bash ask.sh", "Enter"]);
        }
        let card = chat.card("Delete backups?");
        close(&chat, &card);
        chat.closed(&card, "No answer was sent");
        assert_unanswered(&world);
    }
}

#[test]
fn close_leaves_a_question_that_is_behind_another_terminal() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("ask.sh", DELETES);
    let pane = world.tmux.spawn(&["new-session"], "exec script -qc 'bash ask.sh' /dev/null");
    let card = chat.card("Delete backups?");
    close(&chat, &card);
    chat.notice("Answer it first");
    wait_for("the question", || pane.screen().find("Delete backups?"));
    pane.keys(&["n", "Enter"]);
    assert_unanswered(&world);
}
