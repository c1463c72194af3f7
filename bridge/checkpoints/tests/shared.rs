//! These tests cover turns in a checkout that the user works in too, and what an undo must spare.

use engine::command::Part;

use super::*;

fn apart(checkout: &Checkout, turn: &TurnRecord) -> Vec<String> {
    let changes = turn.changes(&checkout.repo, false).unwrap();
    changes.iter().filter(|change| change.is_apart).map(|change| change.path().to_owned()).collect()
}

#[test]
fn what_the_user_saves_during_a_turn_stays_unless_it_is_chosen() {
    let checkout = Checkout::new("seq 40 > list; echo old | tee gone > mine");
    let before = checkout.files();
    let turn = checkout.shared_turn(&[
        (false, "sed -i s/^20$/user/ list; echo new > notes; rm gone"),
        (true, "sed -i s/^3$/agent/ list; echo a | tee made > taken"),
        (false, "sed -i s/^38$/user/ list; echo new > mine; echo user >> taken"),
    ]);
    assert_eq!(apart(&checkout, &turn), ["gone", "list", "mine", "notes", "taken"]);
    let undo = checkout.undo(&turn, Part::AgentChanges).unwrap();
    assert_eq!(
        checkout.sh("sed -n '3p;20p;38p' list; cat mine; ls"),
        "3\nuser\nuser\nnew\nlist\nmine\nnotes\ntaken\n"
    );
    checkout.undo(&undo, Part::AgentChanges).unwrap();
    checkout.undo(&turn, Part::AllChanges).unwrap();
    assert_eq!(checkout.files(), before);
}

#[test]
fn a_turn_that_was_stored_open_without_an_attribution_is_all_the_agents() {
    let checkout = Checkout::new("echo old | tee changed > gone");
    let before = checkout.files();
    let options =
        CheckpointOptions { is_private: &|_| false, watched: &BTreeSet::new(), budget: u64::MAX };
    let start = checkout.repo.checkpoint(&options).unwrap();
    let mut turn = TurnRecord {
        checkout_root: checkout.checkout_root.clone(),
        start,
        ..TurnRecord::default()
    };
    checkout.sh("echo new | tee changed > made; rm gone");
    turn.close(checkout.repo.checkpoint(&options).unwrap(), &checkout.repo).unwrap();
    checkout.undo(&turn, Part::AgentChanges).unwrap();
    assert_eq!(checkout.files(), before);
}

#[test]
fn a_call_is_known_by_its_files_and_its_time_without_a_checkpoint_around_it() {
    let checkout = Checkout::new("mkdir docs; echo old > docs/a");
    let terms =
        CheckpointOptions { is_private: &|_| false, watched: &BTreeSet::new(), budget: u64::MAX };
    let start = checkout.repo.checkpoint(&terms).unwrap();
    let mut attribution = Attribution::new(&start);
    for (script, files) in [
        ("touch early", None),
        ("touch named beside", Some(vec![checkout.checkout_root.join("named")])),
        ("touch any; mv docs moved", Some(Vec::new())),
        ("touch moved/late", None),
    ] {
        // File times are only as fine as the kernel's tick.
        std::thread::sleep(Duration::from_millis(50));
        let from = SystemTime::now();
        checkout.sh(&script.replace("touch", "echo $$ | tee"));
        attribution.runs.extend(files.map(|files| ToolRun { files, from, to: SystemTime::now() }));
    }
    let mut turn = TurnRecord {
        checkout_root: checkout.checkout_root.clone(),
        start,
        attribution: Some(attribution),
        ..TurnRecord::default()
    };
    turn.close(checkout.repo.checkpoint(&terms).unwrap(), &checkout.repo).unwrap();
    checkout.undo(&turn, Part::AgentChanges).unwrap();
    assert_eq!(checkout.sh("find . -type f | sort"), "./beside\n./docs/a\n./early\n./moved/late\n");
}

#[test]
fn an_ignored_file_is_restored_if_the_call_names_it_and_else_is_named() {
    let checkout = Checkout::new(
        "git init -q; printf '.env*\\nbuild\\n*.log\\n' > .gitignore; mkdir build; echo old | tee .env .env.prod build/a a.log > .env.gone",
    );
    let turn = checkout.shared_turn(&[
        (true, "echo new > .env # names .env"),
        (true, "echo new > build/a # names build/a"),
        (true, "rm .env.gone # names .env.gone"),
        (true, "echo newer > .env.prod"),
        (false, "echo more >> a.log"),
    ]);
    assert_eq!(
        (Vec::from_iter(&turn.left_out), turn.vanished.len()),
        (vec![&".env.prod".to_owned()], 0)
    );
    checkout.undo(&turn, Part::AllChanges).unwrap();
    assert_eq!(checkout.sh("cat .env build/a .env.gone .env.prod"), "old\nold\nold\nnewer\n");
}

#[test]
fn what_may_be_the_only_copy_of_a_file_outside_the_checkpoints_stays() {
    let setup = "git init -q; printf 'data\\n.env\\n' > .gitignore; mkdir data; echo a | tee data/one data/two .env > code; head -c 6000000 /dev/zero > big";
    for (script, copy) in [
        ("gzip big", "big.gz"),
        ("base64 .env > saved; rm .env", "saved"),
        ("tar cf one.tar data/one; rm data/one", "one.tar"),
    ] {
        let checkout = Checkout::new(setup);
        let turn = checkout.turn(&format!("{script}; echo b > code"));
        assert_eq!(apart(&checkout, &turn), [copy]);
        checkout.undo(&turn, Part::AgentChanges).unwrap();
        assert_eq!(checkout.sh(&format!("cat code; ls {copy}")), format!("a\n{copy}\n"));
    }
}

#[test]
fn permissions_come_back_as_they_were_unless_the_user_has_changed_them() {
    let checkout = Checkout::new(
        "mkdir team; echo old | tee team/a fixed replaced locked > key; chmod 775 team; chmod 664 team/a replaced; chmod 444 fixed; chmod 600 key; touch -d 2020-01-01 *",
    );
    // Git compares the time of a change of mode in whole seconds.
    std::thread::sleep(Duration::from_millis(1100));
    let turn = checkout.shared_turn(&[
        (
            true,
            "rm -rf team fixed replaced; echo new | tee replaced > locked; chmod 644 key replaced",
        ),
        (false, "sleep 1.1; chmod 600 locked"),
    ]);
    assert_eq!(Vec::from_iter(&turn.left_out), ["key"]);
    checkout.undo(&turn, Part::AgentChanges).unwrap();
    let mode =
        |name| checkout.checkout_root.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        ["team", "team/a", "fixed", "replaced", "locked"].map(mode),
        [0o775, 0o664, 0o444, 0o664, 0o600]
    );
}

#[test]
fn an_undo_is_refused_on_another_branch_and_names_a_new_one() {
    let setup = format!(
        "git init -qb main; echo a > file; {COMMIT}; git checkout -qb ahead; echo b > file; {COMMIT}; git checkout -q main"
    );
    let compared = |script: &str| {
        let checkout = Checkout::new(&setup);
        checkout
            .turn(script)
            .head
            .unwrap()
            .compare(&checkout.checkout_root)
            .map_err(|error| error.to_string())
    };
    assert_eq!(compared(&format!("echo c > file; {COMMIT}")), Ok(None));
    assert!(compared("git checkout -q ahead").unwrap_err().contains("now on ahead"));
    assert!(compared("git checkout -q --detach ahead").is_err());
    assert!(compared("git checkout -qb fresh ahead").is_err());
    assert!(
        compared(&format!("git checkout -qb fix; echo c > file; {COMMIT}"))
            .unwrap()
            .unwrap()
            .contains("files on fix")
    );
}
