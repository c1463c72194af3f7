//! What a turn has changed, and its undo.

use std::process::Command;

use crate::hooks::{hooked, trust_hooks};
use crate::support::agents::Agent;
use crate::support::chat::{Message, STRANGER};
use crate::support::{Chat, Service, World, binary, wait_until};

on_both_services!(a_hunk_and_then_the_turn_of_claude_code_are_undone_around_the_users_edit);

pub const REPOSITORY: &str = "git init -q; printf '.env\nnode_modules\n' > .gitignore; seq -f 'line %02g' 40 > list.txt; git add .; git commit -qm first";

#[track_caller]
pub fn sh(world: &World, folder: &str, script: &str) -> String {
    std::fs::create_dir_all(world.path(folder)).unwrap();
    world.write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n");
    let output = Command::new("sh")
        .args(["-ec", script])
        .current_dir(world.path(folder))
        .env("HOME", world.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What the command prints in `app`, errors included, and whether it has succeeded.
pub fn in_app(world: &World, arguments: &[&str]) -> (String, bool) {
    let output = world.panetap(arguments).current_dir(world.path("app")).output().unwrap();
    (String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), output.status.success())
}

/// A repository in `app`, and a configuration whose agent runs its messages in a shell.
pub fn prepare(service: Service, config: &str) -> (World, Chat) {
    let mut world = World::new();
    let chat = world.add(service);
    chat.state().allows_threads = true;
    let agent = format!(
        "protocol = 'claude'\ncommand = 'python3 {}/tests/rigs/shell_agent.py'",
        env!("CARGO_MANIFEST_DIR")
    );
    world.config += &format!(
        "{}\n[sessions]\nroots = ['~/app']\n[[agent]]\nname = 'shell'\n{agent}\n",
        config.replace("AGENT", &agent)
    );
    sh(&world, "app", REPOSITORY);
    (world, chat)
}

pub fn start(service: Service, config: &str) -> (World, Chat, Message) {
    let (mut world, chat) = prepare(service, config);
    world.start();
    let thread = new_session(&chat);
    (world, chat, thread)
}

pub fn new_session(chat: &Chat) -> Message {
    chat.wait_connected();
    chat.after("has started", || chat.tell("/new app"))
}

#[track_caller]
pub fn turn(chat: &Chat, thread: &Message, script: &str) -> Message {
    chat.after("Ran: ", || chat.tell_beside(thread, script))
}

/// Begins a turn that lasts until the file `go` is there.
pub fn hold(world: &World, chat: &Chat, thread: &Message) {
    chat.tell_beside(thread, "echo one > held; until [ -e ~/go ]; do sleep 0.1; done");
    wait_until("the turn", || world.path("app/held").exists());
}

#[track_caller]
pub fn undo(chat: &Chat, card: &Message, button: &str) -> Message {
    let preview = chat.after("?", || chat.tap(card, button));
    chat.after("The agent is told", || chat.tap(&preview, "Undo these changes"))
}

fn a_hunk_and_then_the_turn_of_claude_code_are_undone_around_the_users_edit(service: Service) {
    let (world, chat) = World::with_threads(service, "[[rule]]\naction = 'allow'\ntool = '*'");
    let Some(claude) =
        hooked(&world, "claude", &["--project", &world.path("rig/project").display().to_string()])
    else {
        return;
    };
    sh(&world, "rig/project", REPOSITORY);
    let repository = || sh(&world, "rig/project", "cksum .git/index .git/HEAD; git for-each-ref");
    let (untouched, lines) =
        (repository(), || sh(&world, "rig/project", "sed -n '3p;20p;37p' list.txt"));
    claude.play("edit-many");
    let reply = chat.message(&[
        "The turn has ended",
        "Done.",
        "Files changed: 2 (+3 −2)",
        "list.txt · +2 −2",
        "새 메모.md · new, +1 −0",
    ]);
    sh(&world, "rig/project", "sed -i 's/line 20/my own/' list.txt");

    chat.tap(&reply, "Diff");
    let pager = chat.card("Page 1 of 4");
    chat.file_with("-line 03\n+agent three\n");
    chat.tap(&pager, "1");
    chat.tap(&chat.card("Hunk 1 of 2"), "▶");
    let hunk = chat.card("-line 37\n+agent thirty-seven");
    assert_eq!((hunk.id, hunk.thread), (pager.id, reply.thread));
    undo(&chat, &hunk, "Undo hunk");
    assert_eq!(lines(), "agent three\nmy own\nline 37\n");
    undo(&chat, &reply, "Undo turn");
    assert_eq!((lines().as_str(), claude.file("새 메모.md")), ("line 03\nmy own\nline 37\n", None));
    assert_eq!(repository(), untouched);

    chat.write(&hunk, "Note", "이건 두지 마세요");
    claude.received("About `list.txt`, lines 34-40: 이건 두지 마세요");
    assert!(claude.was_told("The user has undone your changes to").contains("undone one hunk"));
    assert_eq!(world.output(&["log"]).matches("observed: written").count(), 2);
}

/// Starts Codex or Gemini CLI with hooks, and gives the card on which it asks to make `marker.txt`.
pub fn asking_to_touch(world: &World, chat: &Chat, program: &str) -> Option<(Agent, Message)> {
    let agent = hooked(world, program, &[])?;
    if program == "codex" {
        trust_hooks(chat);
    }
    world.wait_for_state(&agent.pane, "idle");
    agent.play("shell");
    Some((agent, chat.card("touch marker.txt")))
}

#[test]
fn codex_and_gemini_have_their_turns_undone_and_are_told() {
    for program in ["codex", "gemini"] {
        let (world, chat) = World::with_threads(Service::Discord, "");
        let Some((agent, card)) = asking_to_touch(&world, &chat, program) else { return };
        chat.insist(&card, card.labels()[0], "Answered");
        let reply = chat.card("marker.txt · new");
        undo(&chat, &reply, "Undo turn");
        assert_eq!(agent.file("marker.txt"), None);
        chat.tell_beside(&reply, "thanks");
        agent.was_told("The user has undone your changes");
    }
}

#[test]
fn an_interrupted_turn_is_closed_and_says_so() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) =
        hooked(&world, "claude", &["--project", &world.path("rig/project").display().to_string()])
    else {
        return;
    };
    claude.play("bash-parallel");
    chat.tap(&chat.card_offering("one.txt", "Allow"), "Allow");
    chat.card("two.txt");
    wait_until("the command", || claude.file("one.txt").is_some());
    claude.pane.keys(&["Escape"]);
    undo(&chat, &chat.message(&["one.txt · new", "Its end was not reported"]), "Undo turn");
    assert_eq!(claude.file("one.txt"), None);
}

#[test]
fn a_turn_covers_the_project_after_a_cd_and_what_follows_a_blocked_stop() {
    let (world, chat) = World::with(Service::Telegram);
    let go_on =
        "if rm ~/armed; then until [ -e ~/go ]; do sleep 0.1; done; touch ../late; exit 2; fi";
    let stop = serde_json::json!([{ "hooks": [{ "type": "command", "command":
        go_on.replace("~/", &world.path("").display().to_string()) }] }]);
    let settings = serde_json::json!({ "hooks": { "Stop": stop } }).to_string();
    let project = world.path("rig/project").display().to_string();
    let Some(claude) = hooked(&world, "claude", &["--project", &project, "--settings", &settings])
    else {
        return;
    };
    claude.pane.keys(&["!mkdir -p sub; cd sub; echo moved to $(basename $PWD)"]);
    claude.pane.wait_for("$(basename $PWD)");
    claude.pane.keys(&["Enter"]);
    claude.pane.wait_for("moved to sub");
    chat.message(&["The turn has ended"]);
    world.write("armed", "");
    claude.play("text-list");
    claude.pane.wait_for("hooks… 1/2");
    world.write("go", "");
    undo(&chat, &chat.card("only copy: late"), "Undo the others too");
    assert_eq!(claude.file("late"), None);
}

#[test]
fn a_session_without_hooks_gets_the_diff_against_head() {
    let (mut world, chat) = prepare(Service::Telegram, "[exclude]\nfolders = ['~/app/private']");
    let token = format!("ghp_{}", "aB3xK9mQ7zT2".repeat(3));
    sh(
        &world,
        "app",
        &format!(
            "echo {token} >> list.txt; mkdir private; echo diary > private/notes; for n in $(seq 25); do seq 45 > new$n; done"
        ),
    );
    world.start();
    world.ask(&format!("cd app; {}", crate::support::questions::confirm("Go?")));
    let prompt = chat.card("Go?");
    chat.tell_beside(&prompt, "/diff");
    let pager = chat.message(&[
        "since the last commit",
        "Files changed: 27",
        "Undo needs the hooks",
        "Page 1 of 54",
    ]);
    let patch = chat.file_with("+‹secret›");
    assert!(!patch.contains("diary"), "{patch}");
    chat.tap(&pager, "1");
    assert_eq!(chat.card("+‹secret›").labels(), ["◀", "▶", "Files", "Note…"]);
    chat.tell_beside(&prompt, "/undo");
    chat.notice("Undo needs the hooks");
}

#[test]
fn an_undo_needs_a_fresh_preview_no_conflict_and_no_running_turn() {
    let (world, chat, thread) = start(Service::Discord, "");
    let reply =
        turn(&chat, &thread, "sed -i s/03/three/ list.txt; head -c 6000000 /dev/zero > big");
    assert!(
        reply.text.contains("Undo leaves out files that are over 5 MB")
            && reply.text.contains(": big"),
        "{}",
        reply.text
    );
    turn(&chat, &thread, "true");

    let preview = chat.after("-line three\n+line 03", || chat.tell_beside(&thread, "/undo"));
    sh(&world, "app", "echo mine >> list.txt");
    chat.tap_as(STRANGER, &preview, preview.data("Undo these changes"));
    chat.tap(&preview, "Undo these changes");
    chat.notice("changed since the preview");

    sh(&world, "app", "sed -i s/three/drei/ list.txt");
    chat.after("line drei\n=======\nline 03", || chat.tap(&reply, "Undo turn"));
    sh(&world, "app", "sed -i s/drei/three/ list.txt");

    let preview = chat.after("Undo the turn", || chat.tap(&reply, "Undo turn"));
    hold(&world, &chat, &thread);
    chat.tap(&preview, "Undo these changes");
    chat.notice("A turn is running");
    assert!(in_app(&world, &["undo", "--yes"]).0.contains("A turn is running"));
    chat.after("held · new", || world.write("go", ""));

    let done = undo(&chat, &reply, "Undo turn");
    assert_eq!(
        sh(&world, "app", "sed -n '3p;$p' list.txt; ls"),
        "line 03\nmine\nbig\nheld\nlist.txt\n"
    );
    undo(&chat, &done, "Take it back");
    assert!(world.read("app/list.txt").contains("three"));
    assert!(turn(&chat, &thread, "true").text.contains("taken back an earlier undo"));
    assert!(!turn(&chat, &thread, "true").text.contains("[panetap]"));
}

#[test]
fn the_commands_act_on_the_last_turn_of_their_folder() {
    let (world, chat, thread) = start(Service::Telegram, "");
    assert!(in_app(&world, &["diff"]).0.contains("no turn is known"));
    turn(&chat, &thread, r"printf 'a\r\n' >> list.txt; echo 안녕 > '새 파일'");
    world.write("patch", in_app(&world, &["diff"]).0);
    sh(&world, "app", "git apply --check --reverse ../patch");

    let (preview, is_done) = in_app(&world, &["undo"]);
    assert!(!is_done && preview.contains("-안녕") && preview.contains("add --yes"), "{preview}");
    assert!(in_app(&world, &["undo", "--yes"]).1);
    assert_eq!(sh(&world, "app", "git status --short"), "");
    assert!(in_app(&world, &["undo", "--yes"]).0.contains("undone already"));

    let pane = world.ask(&format!("cd app; '{}' undo --redo; echo \"got=[$?]\"", binary()));
    chat.tap(&chat.card("Take back the undo"), "Yes");
    assert_eq!((pane.result().as_str(), world.read("app/새 파일").as_str()), ("0", "안녕\n"));
}

/// Runs a shell command ahead of each git command that holds `word`.
fn intercept_git(world: &mut World, word: &str, command: &str) {
    world.wrap("git", &format!("case $* in *{word}*) {command};; esac\nexec git \"$@\""));
}

#[test]
fn a_crash_in_the_middle_of_an_undo_loses_nothing() {
    let (mut world, chat) = prepare(Service::Discord, "");
    intercept_git(
        &mut world,
        "cat-file",
        "if [ $(cat a) = old ] && rm ~/armed; then kill -9 $PPID; fi",
    );
    sh(&world, "app", "echo old | tee a > b; touch ~/armed");
    world.start();
    let reply = turn(&chat, &new_session(&chat), "echo new | tee a b > c");
    assert!(!in_app(&world, &["undo", "--yes"]).1);
    assert_eq!(sh(&world, "app", "cat a b; ls"), "old\nnew\na\nb\nlist.txt\n");

    world.restart(&chat);
    wait_until("the agent to be known as idle", || {
        in_app(&world, &["undo"]).0.contains("add --yes")
    });
    undo(&chat, &chat.card("An undo stopped partway"), "Take it back");
    assert_eq!(sh(&world, "app", "cat a b c"), "new\nnew\nnew\n");
    undo(&chat, &reply, "Undo turn");
    assert_eq!(sh(&world, "app", "cat a b; ls -A"), "old\nold\n.git\n.gitignore\na\nb\nlist.txt\n");
}

#[test]
fn a_checkpoint_that_fails_or_runs_over_does_not_hold_the_agent_up() {
    let (mut world, chat) = prepare(Service::Telegram, "");
    intercept_git(
        &mut world,
        "write-tree",
        "while [ -e ~/slow ]; do sleep 0.1; done; [ ! -e ~/broken ] || exit 1",
    );
    world.start();
    let thread = new_session(&chat);
    for (fault, cause) in
        [("slow", "a checkpoint took over 5 seconds"), ("broken", "git write-tree")]
    {
        world.write(fault, "");
        let reply = turn(&chat, &thread, &format!("touch {fault}; rm ~/{fault}"));
        assert!(
            reply.text.contains(&format!("cannot be undone: {cause}")) && !reply.is_open(),
            "{}",
            reply.text
        );
        chat.tell_beside(&thread, "/undo");
        chat.notice("cannot be undone");
    }
    assert!(turn(&chat, &thread, "touch fine").text.contains("Files changed: 1"));
}

#[test]
fn only_the_latest_turns_are_kept() {
    let (world, chat, thread) = start(Service::Discord, "");
    let replies: Vec<Message> =
        (0..22).map(|number| turn(&chat, &thread, &format!("echo {number} > count"))).collect();
    let count = |command| {
        sh(&world, ".local/state/panetap/checkpoints", &format!("cd *; git {command} | wc -l"))
            .trim()
            .to_owned()
    };
    // Beside 21 versions of `count` and their trees, the two files that have been there all along.
    wait_until("the pruning", || {
        count("for-each-ref") == "40" && count("cat-file --batch-all-objects --batch-check") == "44"
    });
    chat.tap(&replies[1], "Diff");
    chat.notice("no longer kept");
    chat.after("count", || chat.tap(&replies[2], "Diff"));
}
