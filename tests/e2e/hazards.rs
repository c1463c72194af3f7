//! Races and odd panes. In each, the wrong key is one guard away.

use crate::support::questions::confirm;
use crate::support::{Chat, Service, World, wait_until};

/// A bridge whose first key is held until the file `release` exists.
fn holding_first_key() -> (World, Chat) {
    let mut world = World::new();
    world.intercept_keys("touch held; until [ -e release ]; do sleep 0.01; done", ":");
    let chat = world.add(Service::Telegram);
    world.start();
    (world, chat)
}

fn wait_until_held(world: &World) {
    wait_until("the key to be on its way", || world.path("held").exists());
}

#[test]
fn a_prompt_that_changes_between_the_look_and_the_key_gets_no_key() {
    let (world, chat) = holding_first_key();
    // Cursor, size and history stay as they are: only the row's text differs.
    let pane = world.ask(
        r#"(until [ -e swap ]; do sleep 0.01; done; printf '\rRemove {b,#}? [y/N] ') &
        read -p 'Remove {a,#}? [y/N] ' a; echo "got=[$a]""#,
    );
    let first = chat.card("Remove {a,#}?");
    chat.tap(&first, "Yes");
    wait_until_held(&world);
    world.write("swap", "");
    pane.wait_for("Remove {b,#}?");
    world.write("release", "");
    chat.closed(&first, "No answer was sent");
    let second = chat.card("Remove {b,#}?");
    assert!(pane.screen().ends_with("[y/N]"), "{}", pane.screen());
    chat.tap(&second, "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_paste_into_a_pane_that_has_just_died_is_not_made() {
    let (world, chat) = holding_first_key();
    let pane = world.tmux.spawn(&["new-session"], "read -p 'Enter a name: '");
    pane.command(&["set-option", "-p", "remain-on-exit", "on"]);
    // Without its banner, a dead pane looks just as it did.
    pane.command(&["set-option", "-pq", "remain-on-exit-format", ""]);
    let card = chat.card("Enter a name");
    chat.reply(&card, "backup");
    wait_until_held(&world);
    crate::support::world::signal(
        pane.format("#{pane_pid}").parse().unwrap(),
        rustix::process::Signal::KILL,
    );
    wait_until("the pane to die", || pane.format("#{pane_dead}") == "1");
    world.write("release", "");
    chat.closed(&card, "the pane is gone");
    assert_eq!(world.tmux.run(&["list-buffers"]), "");
}

#[test]
fn a_new_server_with_the_same_pane_id_and_screen_gets_no_key() {
    let (world, chat) = holding_first_key();
    let old = world.confirm("Wipe?");
    let card = chat.card("Wipe?");
    chat.tap(&card, "Yes");
    wait_until_held(&world);
    world.tmux.run(&["kill-server"]);
    wait_until("a new server", || {
        world.tmux.try_run(&["new-session", "-d", "-s", "probe", "true"]).is_some()
    });
    wait_until("it to end", || world.tmux.try_run(&["list-sessions"]).is_none());
    let new = world.confirm("Wipe?");
    new.wait_for("Wipe?");
    assert_eq!(new.id, old.id);
    world.write("release", "");
    chat.closed(&card, "the pane is gone");
    let second = chat.card("Wipe?");
    assert_eq!(new.screen(), "Wipe? [y/N]");
    chat.tap(&second, "No");
    assert_eq!(new.result(), "n");
}

#[test]
fn an_old_button_does_not_answer_the_same_question_asked_again() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask(&[confirm("Again?"), confirm("Again?")].concat());
    let first = chat.card("Again?");
    chat.tap(&first, "Yes");
    chat.closed(&first, "Answered");
    let second = chat.card("Again?");
    chat.tap(&first, "Yes");
    chat.notice("no longer open");
    chat.tap(&second, "No");
    assert_eq!(pane.result(), "y|n");
}

#[test]
fn a_key_at_a_real_keyboard_voids_the_buttons_even_if_the_screen_looks_the_same() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(
        r#"echo ready; until [ -e go ]; do sleep 0.05; done
        printf 'Next? [y/N] '; read -sn1 a; read -sn1 b; echo " got=[$a$b]""#,
    );
    // Attaching counts as a key, so it comes before the prompt.
    let keyboard = world.attach();
    keyboard.wait_for("ready");
    let activity =
        || world.tmux.run(&["list-clients", "-F", "#{client_activity}"]).parse::<i64>().unwrap();
    wait_until("tmux's next second", || crate::support::chat::unix_time() > activity() + 1);
    world.write("go", "");
    let card = chat.card("Next?");
    keyboard.keys(&["n"]);
    let renewed = chat.redrawn(&card);
    chat.tap(&card, "Yes");
    chat.notice("Nothing was sent");
    chat.tap(&renewed, "No");
    assert_eq!(pane.result(), "nn");
}

#[test]
fn text_that_someone_has_typed_is_not_sent_along() {
    let mut world = World::new();
    world.intercept_keys(
        ":",
        "[ -e typed ] || { touch typed; tmux -S tmux.sock send-keys -l ' -rf'; }",
    );
    let chat = world.add(Service::Telegram);
    world.start();
    let pane = world.ask(r#"read -p 'Enter a name: ' a; echo "got=[$a]""#);
    let card = chat.card("Enter a name");
    chat.reply(&card, "backup");
    chat.once(&card, "the delivery to stop", |card| {
        !card.is_open() && !card.text.contains("Sending")
    });
    pane.keys(&["!", "Enter"]);
    assert_eq!(pane.result(), "backup -rf!");
}

#[test]
fn text_never_reaches_the_shell_after_the_program_has_gone() {
    let (world, chat) = holding_first_key();
    let pane = world.tmux.spawn(&["new-session"], "PS1='$ ' exec bash --norc");
    pane.wait_for("$");
    pane.keys(&["bash -c \"read -p 'Enter a name: '\"", "Enter"]);
    let card = chat.card("Enter a name");
    chat.reply(&card, "touch ran");
    wait_until_held(&world);
    pane.keys(&["C-c"]);
    pane.wait_for("\n$");
    world.write("release", "");
    chat.closed(&card, "No answer was sent");
    assert!(!pane.screen().contains("touch"));
}

#[test]
fn a_swallowed_key_is_unconfirmed_and_brings_a_fresh_card() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(r#"printf 'Go? [y/N] '; read -sn1 a; read -sn1 b; echo " got=[$a$b]""#);
    let card = chat.card("Go?");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Unconfirmed");
    chat.tap(&chat.card("Go?"), "No");
    assert_eq!(pane.result(), "yn");
}

#[test]
fn copy_mode_is_left_and_the_prompt_answered() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    pane.command(&["copy-mode"]);
    chat.tap(&card, "Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn of_synchronised_panes_only_one_is_answered() {
    for scope in ["-w", "-p"] {
        let (world, chat) = World::with(Service::Telegram);
        let panes = [
            world.confirm("Wipe staging?"),
            world.ask_in(&["split-window"], &confirm("Wipe production?")),
        ];
        for pane in &panes {
            pane.command(&["set-option", scope, "synchronize-panes", "on"]);
        }
        for (question, label) in [("Wipe staging?", "Yes"), ("Wipe production?", "No")] {
            let card = chat.card(question);
            chat.tap(&card, label);
            chat.closed(&card, &format!("Answered: {label}"));
        }
        for pane in &panes {
            assert_eq!(pane.format("#{pane_synchronized}"), "1");
            pane.command(&["set-option", "-p", "synchronize-panes", "off"]);
        }
        assert_eq!(panes.map(|pane| pane.result()), ["y", "n"]);
    }
}

#[test]
fn a_pane_with_its_input_off_says_that_nothing_was_sent() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    pane.command(&["select-pane", "-d"]);
    chat.tap(&card, "Yes");
    let card = chat.card("Not sent");
    pane.command(&["select-pane", "-e"]);
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_resize_keeps_the_card() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.confirm("Remove all of the build folders under the old release tree?");
    let card = chat.card("Remove all");
    pane.command(&["resize-window", "-x", "41", "-y", "15"]);
    chat.tap(&card, "Yes");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("y", 1));
}

#[test]
fn a_program_that_takes_one_key_and_works_in_silence_gets_no_enter() {
    let (world, chat) = World::with(Service::Telegram);
    let program = "import os, sys, time, tty\ntty.setcbreak(0)\nprint('Go? [y/N] ', end='', flush=True)\n\
        key = os.read(0, 1).decode()\nprint(key, end='', flush=True)\n\
        while not os.path.exists('done'): time.sleep(0.05)\nprint(f'\\ngot=[{key}]')";
    world.write("ask.py", program);
    let pane = world.ask("python3 ask.py");
    let card = chat.card("Go?");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Typed, without Enter");
    world.write("done", "");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_read_of_one_key_never_gets_more() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(r#"read -n1 -p 'Pick a letter: ' a; echo; read -n1 -p 'Sure (yes/no)? ' b; echo " got=[$a$b]""#);
    chat.reply(&chat.card("Pick a letter"), "ay");
    chat.reply(&chat.card("Not sent"), "b");
    chat.tap(&chat.card("Sure"), "No");
    assert_eq!(pane.result(), "bn");
}
