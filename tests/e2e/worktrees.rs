//! Several agents in one checkout.

use crate::support::chat::Message;
use crate::support::{Service, wait_until};
use crate::turns::{hold, new_session, sh, start, turn, undo};

#[test]
fn whatever_starts_during_a_turn_gets_a_worktree_that_goes_only_once_it_is_merged() {
    let job = "[[job]]\nschedule = '@yearly'\ndir = '~/app'\ncommand = 'pwd > ~/where'\nname";
    let (world, chat, first) =
        start(Service::Discord, &format!("{job} = 'moves'\n{job} = 'stays'\nworktree = false"));
    sh(&world, "app", "echo KEY=1 > .env; mkdir -p node_modules/a; ln -s a node_modules/b");
    hold(&world, &chat, &first);
    let worktrees = || {
        sh(&world, "app", "git worktree list; git branch --list 'panetap/*'").lines().count() - 1
    };
    for (job, folder) in [("moves", "app/.panetap/worktrees/moves-"), ("stays", "app\n")] {
        world.output(&["jobs", "run", job]);
        wait_until("the job, and its worktree to go", || {
            world.read("where").contains(folder) && worktrees() == 0
        });
    }

    let close = |thread: &Message| {
        chat.tap(&chat.after("Close this session?", || chat.tell_beside(thread, "/close")), "Close")
    };
    let mut folders = Vec::new();
    for work in [
        "touch dirty",
        "touch work; git add work; git commit -qm work",
        "echo KEY=2 > .env",
        "touch node_modules/a/work",
    ] {
        let second = new_session(&chat);
        assert!(second.text.contains("on the branch panetap/app-"), "{}", second.text);
        turn(
            &chat,
            &second,
            &format!(
                "cat .env > ~/seen; readlink node_modules/b >> ~/seen; ls >> ~/seen; pwd > ~/where; {work}"
            ),
        );
        assert_eq!(world.read("seen"), "KEY=1\na\nlist.txt\nnode_modules\n");
        chat.after("holds work that is not merged", || close(&second));
        folders.push(world.read("where").trim().to_owned());
    }
    assert!(!chat.after("Files changed: 1", || world.write("go", "")).text.contains("⚠"));

    sh(&world, "app", &format!("git merge -q $(git -C '{}' branch --show-current)", folders[1]));
    close(&first);
    wait_until("the merged one to go", || worktrees() == 6);
    assert_eq!(
        folders.iter().map(|folder| world.path(folder).exists()).collect::<Vec<_>>(),
        [true, false, true, true]
    );
}

#[test]
fn without_its_worktree_nothing_starts() {
    let (world, chat, first) = start(
        Service::Telegram,
        "[[job]]\nname = 'nightly'\nschedule = '@yearly'\ndir = '~/app'\nprompt = 'touch ran'\nAGENT",
    );
    hold(&world, &chat, &first);
    sh(&world, "app", "mkdir fresh");
    chat.tell("/new fresh");
    chat.notice("fresh is in no commit");
    sh(&world, "app", "git branch panetap");
    assert!(!world.run(&["jobs", "run", "nightly"]).status.success());
    chat.message(&["nightly", "no worktree could be made"]);
    assert_eq!(
        (
            world.tmux.run(&["list-panes", "-a"]).lines().count(),
            sh(&world, "app", "git worktree list").lines().count()
        ),
        (1, 1)
    );
    chat.after("held · new", || world.write("go", ""));

    world.output(&["jobs", "run", "nightly"]);
    let report = chat.card("ran · new");
    wait_until("the job to end", || world.list()["sessions"].as_array().unwrap().len() == 1);
    undo(&chat, &report, "Undo turn");
    assert!(!world.path("app/ran").exists());
}

#[test]
fn two_sessions_in_one_checkout_are_warned_and_their_undo_names_the_other() {
    let (world, chat, first) = start(Service::Discord, "");
    let second = new_session(&chat);
    hold(&world, &chat, &first);
    let other =
        chat.message(&["shares its checkout"]).text.split_once("app-").unwrap().1[..4].to_owned();
    turn(&chat, &second, "touch theirs");
    let reply = chat.after("held · new", || world.write("go", ""));
    let preview = chat.after("Undo the turn", || chat.tap(&reply, "Undo turn"));
    assert!(
        preview.text.contains("theirs · deleted")
            && preview.text.split_once("may hold changes by").unwrap().1.contains(&other),
        "{}",
        preview.text
    );
    assert_eq!(
        chat.messages()
            .iter()
            .filter(|message| message.text.contains("shares its checkout"))
            .count(),
        1
    );
}
