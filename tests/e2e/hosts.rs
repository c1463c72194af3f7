//! Other machines, through real ssh and sshd.

use crate::support::agents::Agent;
use crate::support::chat::Said;
use crate::support::questions::confirm;
use crate::support::ssh::Host;
use crate::support::{Chat, Service, World, wait_until};

fn start<const COUNT: usize>(
    service: Service,
    names: [&str; COUNT],
) -> Option<(World, Chat, [Host; COUNT])> {
    let mut world = World::new();
    let chat = world.add(service);
    let hosts: Vec<Host> =
        names.iter().map(|name| Host::add(&mut world, name)).collect::<Option<_>>()?;
    world.start();
    chat.wait_connected();
    Some((world, chat, hosts.try_into().ok()?))
}

#[track_caller]
fn wait_for_outage(world: &World, cause: &str) {
    wait_until(cause, || world.output(&["list"]).contains(cause));
}

#[test]
fn every_kind_of_prompt_is_answered_on_its_own_host_over_one_connection() {
    let Some((mut world, chat, [build, lab])) = start(Service::Discord, ["build", "lab"]) else {
        return;
    };
    // The same pane id and the same screen, on three machines.
    let twins =
        [world.confirm("Deploy?"), build.ask(&confirm("Deploy?")), lab.ask(&confirm("Deploy?"))];
    wait_until("three cards", || chat.open_cards().len() == 3);
    chat.command("board", None);
    chat.message(&["build:/", "bash · build/0:0.0", "lab/0:0.0"]);
    let card_of = |text: &str| {
        chat.open_cards()
            .into_iter()
            .find(|card| card.text.contains("Deploy?") && card.text.contains(text))
            .unwrap()
    };
    chat.tap(&card_of("build/0:0.0"), "Yes");
    assert_eq!(twins[1].result(), "y");

    let awkward = "-it's `id` $(id) \"$HOME\" \\n %s 한글;";
    let pane = build.ask(r#"read -r -n 1 -p "It's \$(one) \`key\`? [y/n] " a; echo; echo "got=[$a]"
        read -r -p 'Enter a name: ' a; echo "got=[$a]"; echo 'Which colour?'; select a in red green; do echo "got=[$a]"; break; done
        printf 'Password: '; sleep 3; read -r -s a; echo; echo "got=[$a]""#);
    chat.tap(&chat.card("$(one) `key`?"), "No");
    chat.reply(&chat.card("Enter a name"), awkward);
    chat.tap(&chat.card("Which colour?"), "green");
    let secret = world.prompt("Password");
    assert_eq!((&secret["host"], &secret["kind"]), (&"build".into(), &"secret".into()));
    pane.keys(&["Enter"]);
    assert_eq!(pane.result(), format!("n|{awkward}|green|"));
    assert_eq!((build.logins(), lab.logins()), (1, 1));

    let card = card_of("lab/0:0.0");
    chat.reply(&card, "/get .bashrc");
    chat.notice("only for sessions on panetap's own machine");
    world.restart(&chat);
    world.prompt("Deploy?");
    wait_until("the hosts", || world.list()["prompts"].as_array().unwrap().len() == 2);
    chat.tap(&card, "No");
    assert_eq!(twins[2].result(), "n");
    assert!(!twins[0].screen().contains("got="));
}

#[test]
fn a_host_that_is_cut_off_delays_no_other_and_keeps_no_tap() {
    let Some((world, chat, [build, lab])) = start(Service::Telegram, ["build", "lab"]) else {
        return;
    };
    let pane = build.ask(&confirm("Far?"));
    let card = chat.card("Far?");
    std::fs::write(&build.cut, "").unwrap();
    // Before anyone has noticed.
    chat.tap(&card, "Yes");
    let other = lab.ask(&confirm("Near?"));
    chat.tap(&chat.card("Near?"), "Yes");
    assert_eq!(other.result(), "y");

    wait_for_outage(&world, "build is unreachable");
    chat.tell("/board");
    chat.message(&["⚠ build is unreachable", "build/0:0.0"]);
    chat.tap(&card, "Yes");
    chat.notice("Nothing was sent");
    // Until ssh itself has given up, and tries anew.
    wait_until("another login", || build.logins() > 1);

    std::fs::remove_file(&build.cut).unwrap();
    let card = chat.redrawn(&card);
    assert!(!pane.screen().contains("[y/N] y"));
    chat.tap(&card, "No");
    assert_eq!(
        (pane.result().as_str(), &world.list()["unreachable"]),
        ("n", &serde_json::json!([]))
    );
}

#[test]
fn an_answer_that_is_cut_off_in_the_middle_is_unconfirmed_and_never_sent_again() {
    let Some((world, chat, [build])) = start(Service::Discord, ["build"]) else { return };
    let pane =
        build.ask("for n in 1 2; do read -r -n 1 -p 'Go? [y/n] ' a; echo; echo \"got=[$a]\"; done");
    let card = chat.card("Go?");
    std::fs::write(&build.armed, "").unwrap();
    chat.tap(&card, "Yes");
    chat.closed(&card, "⚠");
    wait_for_outage(&world, "build is unreachable");
    std::fs::remove_file(&build.cut).unwrap();
    chat.tap(&chat.card("Go?"), "No");
    assert_eq!(pane.result(), "y|n");
}

#[test]
fn a_close_that_is_held_up_is_void() {
    let Some((world, chat, [build])) = start(Service::Telegram, ["build"]) else { return };
    let pane = build.ask(&confirm("Keep?"));
    chat.reply(&chat.card("Keep?"), "/close");
    world.write_script("build-tmux", r#"commands=$(cat)
case $commands in *kill-pane*) sleep 7; printf '%s\n' "$commands" | tmux "$@"; touch ~/late;; *) printf '%s\n' "$commands" | tmux "$@";; esac"#);
    chat.tap(&chat.card("Close this session?"), "Close");
    chat.notice("still there");
    wait_until("the late command", || world.path("late").exists());
    assert!(pane.screen().contains("Keep?"));
}

#[test]
fn text_that_is_held_up_is_not_left_as_the_next_paste() {
    let Some((world, chat, [build])) = start(Service::Telegram, ["build"]) else { return };
    let pane = build.ask("read -r -p 'Enter a name: ' a");
    let card = chat.card("Enter a name");
    world.write_script(
        "build-tmux",
        r#"[ "$5" = load-buffer ] || exec tmux "$@"; text=$(cat); sleep 6; printf %s "$text" | tmux "$@"; touch ~/late"#,
    );
    chat.reply(&card, "hunter2");
    wait_until("the late text", || world.path("late").exists());
    wait_until("the buffer to go", || build.tmux.run(&["list-buffers"]).trim().is_empty());
    assert!(!pane.screen().contains("hunter2"));
}

#[test]
fn what_is_left_out_may_be_named_as_on_a_card() {
    let mut world = World::new();
    let Some(build) = Host::add(&mut world, "build") else { return };
    let [private, linked, far] =
        ["private", "linked", "far"].map(|name| world.path(name).display().to_string());
    world.write("private/file", "");
    world.config += &format!(
        "[exclude]\npanes = ['build/one:0.0']\nsessions = ['build/two', 'lab/shown']\nfolders = ['build:{private}', '{linked}']\n"
    );
    // A link here, and a folder there.
    world.write("far/file", "");
    std::os::unix::fs::symlink("ssh", &linked).unwrap();
    world.write_script("build-tmux", &format!("tmux \"$@\" | sed 's|{far}|{linked}|'"));
    for arguments in [["-s", "one"], ["-s", "two"], ["-c", &private], ["-c", &far]] {
        build.tmux.spawn(&[&["new-session"], &arguments[..]].concat(), &confirm("Hidden?"));
    }
    build.tmux.spawn(&["new-session", "-s", "shown"], &confirm("There?"));
    world.ask_in(&["new-session", "-s", "two"], &confirm("Here?"));
    world.start();
    world.prompt("There?");
    world.prompt("Here?");
    assert_eq!(world.list()["sessions"].as_array().unwrap().len(), 2);

    world.write("other.toml", "[[host]]\nname = 'lab'\n[exclude]\nfolders = ['lab:~/private']");
    let output = world.run(&["--config", "other.toml", "doctor"]);
    assert!(String::from_utf8(output.stdout).unwrap().contains("write the whole path"));
}

#[test]
fn an_outage_is_not_blamed_on_the_login_and_ends_no_session() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    let Some(build) = Host::add(&mut world, "build") else { return };
    world.write(".bashrc", "echo 'git@example.com: Permission denied (publickey).' >&2");
    world.start();
    build.ask(&confirm("Far?"));
    let card = chat.card("Far?");
    world.wait_until_stored(&card);
    std::fs::write(&build.cut, "").unwrap();
    // After a refusal, this would take five minutes.
    wait_until("another login", || build.logins() > 1);
    assert!(!world.read("log").contains("ssh-add"));

    world.restart(&chat);
    chat.reply(&card, "/screen");
    chat.notice("its machine is unreachable");
}

#[test]
fn a_jump_host_asks_nothing_at_the_terminal() {
    let mut world = World::new();
    let Some(_hosts) = Host::add(&mut world, "gate").zip(Host::add(&mut world, "build")) else {
        return;
    };
    world.write("ssh/config", format!("{}ProxyJump gate\n", world.read("ssh/config")));
    world.write("ssh/known", "");
    world.configure();
    let path = &world.env.iter().find(|(name, _)| *name == "PATH").unwrap().1;
    let home = world.path("").display().to_string();
    let terminal = world.ask_in(
        &["new-session", "-x", "200", "-y", "50"],
        &format!("env -i HOME={home} PATH='{path}' {} doctor", crate::support::binary()),
    );
    terminal.wait_for("build: unreachable");
    let screen = terminal.screen();
    assert!(
        screen.contains("Run `ssh build` once") && !screen.contains("Are you sure"),
        "{screen}"
    );
}

#[test]
fn the_guard_runs_on_the_far_side() {
    let Some((world, chat, [build])) = start(Service::Telegram, ["build"]) else { return };
    let pane =
        build.ask(&format!("printf 'Read it? [y/N] '; read -r a; clear; {}", confirm("Wipe it?")));
    let card = chat.card("Read it?");
    // Someone there answers just as the key arrives.
    world.write_script(
        "build-tmux",
        r#"[ "$5" = source-file ] || exec tmux "$@"
commands=$(cat)
case $commands in *copy-mode*) if mkdir ~/once; then
    tmux -S "$4" send-keys Enter; until tmux -S "$4" capture-pane -p | grep -q Wipe; do :; done
fi;; esac
printf '%s\n' "$commands" | tmux "$@""#,
    );
    chat.tap(&card, "Yes");
    chat.tap(&chat.card("Wipe it?"), "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn each_failure_of_a_host_names_its_fix() {
    let mut world = World::new();
    let Some(build) = Host::add(&mut world, "build") else { return };
    let (known, key) = (world.read("ssh/known"), world.read("ssh/user.pub"));
    world.write("ssh/known", "");
    world.start();
    world.wait_for_log("its host key is not known. Run `ssh build` once");
    world.write("ssh/known", format!("test {key}"));
    wait_for_outage(&world, "its host key has changed");
    assert_eq!(world.read("ssh/known"), format!("test {key}"));

    world.write_script("build-tmux", "echo tmux 3.1c");
    world.write("ssh/known", known);
    wait_for_outage(&world, "needs tmux 3.2 or newer");
    world.write_script("build-tmux", "exec tmux \"$@\"");
    build.ask(&confirm("Back?"));
    world.prompt("Back?");

    world.crash();
    world.write("ssh/user.pub", "");
    world.start();
    wait_for_outage(&world, "load a key with ssh-add");

    for (keys, cause) in [
        ("ssh = '-oProxyCommand=x'", "one word"),
        ("ssh = 'ssh -p 22 lab'", "one word"),
        ("[[host]]\nname = 'lab'", "same name"),
    ] {
        world.write("other.toml", format!("[[host]]\nname = 'lab'\n{keys}"));
        let errors = String::from_utf8(world.run(&["--config", "other.toml"]).stderr).unwrap();
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn claude_code_on_a_host_takes_a_message_and_an_answer() {
    let Some((world, chat, [build])) = start(Service::Discord, ["build"]) else { return };
    let Some(mut claude) = Agent::claude_rig(&world, &[]) else { return };
    claude.pane.tmux = build.tmux.clone();
    claude.launch();
    world.wait_for_state(&claude.pane, "idle");
    chat.tell("/say build/0 Run the bash-short task");
    let card = chat.card("touch hello.txt");
    chat.tap(&card, "Yes");
    let reply = chat.message(&["The turn has ended", "build/0:0.0", "Done."]);
    assert!(claude.file("hello.txt").is_some());
    chat.send(Said { to: Some(&reply), file: Some(("cat.jpg", b"cat")), ..Said::beside(&reply) });
    chat.notice("only for sessions on panetap's own machine");
}
