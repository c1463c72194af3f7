//! Whole pipelines with the real agents, which first claim to be done while their check fails.

use super::{pass, wait_for_state};
use crate::support::World;
use crate::support::agents::Agent;
use crate::support::github::GitHub;
use crate::turns::{REPOSITORY, sh};

fn merge_with(world: &mut World, agent: &Agent, keys: &str, permission: &str) {
    sh(world, "rig/project", REPOSITORY);
    let Some(github) = GitHub::start(world, "rig/project") else { return };
    world.config = format!("[focus]\npoll = '1s'\n[[agent]]\nname = 'real'\n{keys}");
    world.start();
    let started = world
        .panetap(&["focus", "start", "Greet people"])
        .current_dir(world.path("rig/project"))
        .status();
    assert!(started.unwrap().success());
    pass(world, "$ grep -q hello greeting.txt", &["Approve"]);
    pass(world, "echo hello > greeting.txt", &[permission]);
    pass(world, "It has no name", &["Dismiss"]);
    pass(world, "Add a greeting", &["Approve"]);
    pass(world, "Merge commit", &["Approve"]);
    wait_for_state(world, "merged");
    agent.received("greeting.txt: No such file");
    let head = github.repository().merges[0].clone();
    assert_eq!(sh(world, "remote.git", &format!("git show {head}:greeting.txt")), "hello\n");
    assert!(!world.path("rig/project/greeting.txt").exists());
}

#[test]
fn claude_code_in_a_pane_takes_a_goal_to_its_merge_and_asks_as_ever() {
    let mut world = World::new();
    let project = world.path("rig/project").display().to_string();
    let Some(claude) = Agent::claude_rig(&world, &["--project", &project]) else { return };
    let keys = format!("command = '{}'", claude.command_line());
    merge_with(&mut world, &claude, &keys, "Yes");
}

#[test]
fn opencode_does_so_headless() {
    let mut world = World::new();
    let Some(opencode) = Agent::other_rig(&world, "opencode") else { return };
    let keys = format!("protocol = 'acp'\ncommand = '{} acp'", opencode.command_line());
    merge_with(&mut world, &opencode, &keys, "Allow");
}
