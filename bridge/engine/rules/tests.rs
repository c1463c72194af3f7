use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Action::{Allow, Ask, Deny};
use super::*;

const APP: &str = "/src/app";

fn rules(tables: &str) -> Vec<Rule> {
    format!("rules = [{tables}]").parse::<toml::Table>().unwrap()["rules"]
        .clone()
        .try_into()
        .unwrap()
}

fn ruling<'a>(rules: &'a [Rule], call: &ToolCall) -> Ruling<'a> {
    decide(
        call,
        CallSite { folder: Path::new(APP), job: Some("nightly"), conversation: "" },
        rules,
        &Irreversible::default(),
    )
}

fn shell(line: &str) -> ToolCall {
    ToolCall { tool: "Bash".into(), command: Some(line.into()), ..ToolCall::default() }
}

fn edit(path: &str) -> ToolCall {
    ToolCall { tool: "Edit".into(), paths: vec![Path::new(APP).join(path)], ..ToolCall::default() }
}

#[test]
fn every_command_of_a_line_must_be_allowed_and_plain() {
    let rules =
        rules("{action='allow', command='cargo test*'}, {action='allow', command='tail *'}");
    let allowed = [
        "cargo test -q",
        " cargo  test\n",
        "cargo test 'a; b > $c' \"한 글\" | tail -5",
        "cargo test $(tail x) && (cargo test)",
        "cargo test `tail x`",
    ];
    let asked = [
        "cargo test; rm x",
        "cargo test\nrm x",
        "cargo test $(rm x)",
        "cargo test \"$(rm x)\"",
        "cargo test `rm x`",
        "cargo test <(rm x)",
        "cargo test > x",
        "cargo test 2>&1",
        "> x cargo test",
        "cargo test <<< x",
        "cargo test <<E\n$(rm x)\nE",
        "cargo test &",
        "cargo test & rm x",
        "cargo test $X",
        "cargo test ${X:=y}",
        "cargo test $((1))",
        "RUSTC=./evil cargo test",
        "cargo test {a,b}",
        "cargo test 'open",
        "cargo test #\nrm x",
        "cargo test \\\n-q",
        "cargo test\\ x",
        "cargo test\r-q",
        "cargo\u{a0}test",
        "$(tail x) test",
        "for a in b; do cargo test; done",
        "cargo() { rm x; }; cargo test",
        "sudo cargo test",
        "./cargo test",
        "",
    ];
    for (lines, action) in [(&allowed[..], Allow), (&asked, Ask)] {
        for line in lines {
            assert_eq!(ruling(&rules, &shell(line)).action, action, "{line:?}");
        }
    }
}

#[test]
fn deny_beats_ask_and_ask_beats_allow() {
    let rules = rules(
        "{action='allow', tool='Bash'}, {action='ask', command='git *'}, {action='deny', command='git push*'},
        {action='deny', command='docker compose down*'}, {action='deny', tool='Bash', command='curl *'}",
    );
    let cases = [
        ("ls", Allow),
        ("ls; git log", Ask),
        ("git log; git push", Deny),
        ("A=1 sudo -u me /usr/bin/git 'push' > x", Deny),
        ("echo git push", Allow),
        ("git -C . --no-pager push", Deny),
        ("git -C . log push", Ask),
        ("bash -lc 'cd x && git push'", Deny),
        ("sudo sh -c \"eval git push\"", Deny),
        ("find . -name x -exec ls ';' -execdir git push ';'", Deny),
        ("stdbuf -oL git +x push", Deny),
        ("docker -D compose -f prod.yml down -v", Deny),
        ("ls | xargs -0 curl", Deny),
        ("bash -c -- 'git push'", Deny),
        ("bash -c 'echo curl x'", Allow),
        ("command -v curl; ls | xargs -0 grep -l curl", Allow),
    ];
    for (line, action) in cases {
        assert_eq!(ruling(&rules, &shell(line)).action, action, "{line}");
    }
    assert_eq!(
        ruling(&rules, &ToolCall { tool: "Monitor".into(), ..shell("curl x") }).action,
        Deny
    );
    let elsewhere = |line| ruling(&rules, &ToolCall { is_elsewhere: true, ..shell(line) }).action;
    assert_eq!(["ls", "git push"].map(elsewhere), [Ask, Deny]);
}

#[test]
fn no_rule_allows_what_is_irreversible() {
    let rules = rules("{action='allow', tool='*'}");
    let marked = [
        "rm -rf x",
        "rm x -f -R",
        "'rm' \"-r\" x",
        "sudo /bin/rm --recursive x",
        "bash -c 'rm -fr x'",
        "git push -f",
        "git -C a push origin +main",
        "git push --force-with-lease",
        "git reset HEAD~ --hard",
        "git clean -fdx",
        "psql -c 'Drop Table users'",
        "find . -delete",
        "find . -name 'R&D' -delete",
        "rm 'a|b' -rf",
        "git push -o 'a;b' --force",
        "git push origin +@",
        "git push origin '+*:*'",
        "git push -4f",
        "git push --dele origin x",
        "git push --mirr",
        "git reset --h",
        "psql -c 'truncate users'",
        "find . -exec /bin/rm -f '{}' +",
        "find . -exec sudo rm '{}' +",
        "find . -print0 | xargs -0 rm",
        "ssh host 'cd app; git push -f; exit'",
        "ssh host '(git push -f)'",
        "ssh host 'git push origin \"+main\"'",
        "psql -c 'TRUNCATE \"User\" CASCADE'",
        "mysql -e 'truncate `users`'",
        "echo 'truncate users' | psql",
        r"printf 'BEGIN;\nDROP TABLE users;\n' | psql",
    ];
    for line in marked {
        let ruling = ruling(&rules, &shell(line));
        assert_eq!(
            (ruling.action, ruling.obstacle, ruling.suggested),
            (Ask, Some(Obstacle::Irreversible), vec![]),
            "{line}"
        );
    }
    for line in [
        "rm x; ls -R",
        "rm x\nls -R",
        "git push --follow-tags origin fix-f",
        "git reset --soft",
        "firm -r",
        "git reset --help",
        "truncate -s 0 log",
        "git commit -m 'fix: truncate output'",
        "ls | xargs grep -w rm",
    ] {
        assert_eq!(ruling(&rules, &shell(line)).action, Allow, "{line}");
    }
    for detail in
        ["sql: DROP TABLE users", "sql: truncate users", r#"all: ["-- go\nDROP TABLE a"]"#]
    {
        let query = ToolCall {
            tool: "mcp__db__query".into(),
            detail: detail.into(),
            ..ToolCall::default()
        };
        assert_eq!(ruling(&rules, &query).action, Ask, "{detail}");
    }
    assert!(Irreversible::default().is_in("Run git push -f? [y/N]"));
}

#[test]
fn the_tools_of_developers_are_known_in_a_call_and_on_a_screen() {
    let marked = [
        "terraform destroy",
        "terraform -chdir=prod apply -destroy",
        "tofu state rm aws_db.main",
        "pulumi destroy -y",
        "kubectl delete namespace prod",
        "kubectl -n prod --context eu delete pvc data",
        "helm uninstall app",
        "docker volume rm data",
        "docker compose -f prod.yml down -v",
        "docker-compose down --volumes",
        "docker system prune -af",
        "dd if=image of=/dev/sdb bs=4M",
        "sudo mkfs.ext4 /dev/sdb1",
        "cat image > /dev/nvme0n1",
        "zfs destroy tank/home",
        "git restore .",
        "git restore src/a.rs",
        "git checkout src/main.rs",
        "git checkout main src/lib",
        "git checkout HEAD src",
        "sudo cp x.iso /dev/sdb",
        "pv x.iso | sudo tee /dev/sdb",
        "git checkout -- .",
        "git checkout .",
        "git stash clear",
        "git branch -D old",
        "npx prisma@6 migrate reset --force",
        "bundle exec rails db:drop",
        "python manage.py flush",
        "redis-cli -n 2 FLUSHALL",
        "mongosh --eval 'db.dropDatabase()'",
        "psql -c 'DELETE FROM users;'",
        "aws s3 rm s3://logs --recursive",
        "aws --profile prod ec2 terminate-instances --instance-ids i-1",
        "gcloud sql instances delete main",
        "az group delete -n prod",
        "gh repo delete me/app",
        "rsync -a --delete a/ b/",
        "docker exec db sh -c 'rm -rf /data'",
        "kubectl exec db -- dropdb app",
        "ssh build 'cd infra && terraform destroy'",
        "echo 'kubectl delete ns prod' | sh",
        "TF_LOG=1 timeout 60 terraform destroy 2>&1",
        "curl -X DELETE localhost:9200/logs",
    ];
    let plain = [
        "docker run --rm img ls -R",
        "docker compose down",
        "docker volume ls",
        "terraform plan",
        "terraform plan -destroy",
        "kubectl get pods",
        "helm list",
        "dd if=/dev/zero of=/dev/null count=1",
        "dd if=/dev/sda of=image",
        "git restore --staged .",
        "git stash list",
        "git checkout main",
        "git checkout -b fix",
        "git checkout -b fix origin/main",
        "git checkout v1.2.0 2>&1",
        "git checkout main && git pull",
        "git branch -d merged",
        "git clean -nfd",
        "prisma migrate dev",
        "aws s3 ls",
        "aws ec2 describe-instances",
        "psql -c 'DELETE FROM users WHERE id = 1'",
        "rsync -a a/ b/",
        "ls -R",
        "rm one",
    ];
    let quoted = [
        "git commit -m 'Guard terraform destroy'",
        "grep -rn 'DROP TABLE' .",
        "echo git stash clear",
        "git rm -r --cached build",
        "man mkfs.ext4 | head",
    ];
    let list = Irreversible::default();
    for (lines, is_marked) in [(&marked[..], true), (&plain, false)] {
        for line in lines {
            let screen = format!("Bash command\n\n│ {line}\n\nDo you want to proceed?");
            assert_eq!(
                (list.is_call(&shell(line)), list.is_in(&screen)),
                (is_marked, is_marked),
                "{line}"
            );
        }
    }
    quoted.iter().for_each(|line| assert!(!list.is_call(&shell(line)), "{line}"));
    assert!(list.is_in("│ cd infra/production && terra\n│ form destroy"));
}

#[test]
fn no_rule_allows_a_call_that_widens_its_rights_and_none_is_offered() {
    let call = ToolCall { widens_rights: true, ..shell("cargo test") };
    assert_eq!(ruling(&rules("{action='allow', command='cargo test*'}"), &call).action, Ask);
    assert_eq!(ruling(&rules("{action='deny', command='cargo test*'}"), &call).action, Deny);
    assert_eq!(ruling(&[], &call).suggested, []);
}

#[test]
fn tools_paths_folders_and_jobs_narrow_a_rule() {
    let note = ToolCall { tool: "mcp__notes__save".into(), ..ToolCall::default() };
    let cases = [
        ("tool='mcp__notes__*'", note.clone(), true),
        ("tool='mcp__notes'", note.clone(), false),
        ("job='night*'", note.clone(), true),
        ("job='daily'", note.clone(), false),
        ("dir='/src', tool='*'", note.clone(), true),
        ("dir='/src/ap', tool='*'", note.clone(), false),
        ("dir='/src'", note.clone(), false),
        ("dir='/src'", shell("ls"), false),
        ("path='**'", note, false),
        ("command='*'", edit("a"), false),
        ("path='**'", shell("ls"), false),
        ("path='docs/*.md'", edit("docs/a.md"), true),
        ("path='docs/*.md'", edit("docs/deep/a.md"), false),
        ("path='*.md'", edit("docs/deep/a.md"), true),
        ("path='*.md'", edit("/etc/a.md"), false),
        ("path='/etc/**'", edit("/etc/a/b"), true),
        ("dir='/src/app'", edit("lib/a.rs"), true),
        ("dir='/src/app'", edit("/etc/hosts"), false),
        ("dir='/src/app'", edit(".git/hooks/pre-commit"), false),
    ];
    for (keys, call, is_allowed) in cases {
        assert_eq!(
            ruling(&rules(&format!("{{action='allow', {keys}}}")), &call).action == Allow,
            is_allowed,
            "{keys} {call:?}"
        );
    }
}

#[test]
fn a_file_is_denied_from_any_folder_and_by_any_of_its_names() {
    let rules = rules(
        "{action='allow', tool='*'}, {action='deny', tool='Edit', path='keys/*'}, {action='deny', path='.env*'}",
    );
    let linked = ToolCall { aliases: vec![Path::new(APP).join(".env")], ..edit("dev.conf") };
    for call in [
        edit("keys/a"),
        edit("/src/keys/a"),
        edit("lib/keys/a"),
        linked,
        ToolCall { tool: "Delete".into(), ..edit("keys/a") },
    ] {
        assert_eq!(ruling(&rules, &call).action, Deny, "{call:?}");
    }
    assert_eq!(ruling(&rules, &edit("monkeys/a")).action, Allow);
}

#[test]
fn a_folders_rule_allows_a_session_in_a_worktree_the_same_files_of_its_own() {
    let rules = rules("{action='allow', tool='Edit', dir='/src/app'}");
    let folder = Path::new("/src/app/.panetap/worktrees/own");
    let action = |name: &str| {
        let call = edit(&format!(".panetap/worktrees/{name}"));
        decide(
            &call,
            CallSite { folder, job: None, conversation: "" },
            &rules,
            &Irreversible::default(),
        )
        .action
    };
    assert_eq!(["own/a.rs", "own/.git", "other/a.rs"].map(action), [Allow, Ask, Ask]);
    assert_eq!(ruling(&rules, &edit(".panetap/worktrees/own/a.rs")).action, Ask);
}

#[test]
fn a_suggested_rule_allows_its_call_and_no_more() {
    let cases = [
        (shell("ls *.rs '\\*' | wc -l"), shell("ls x.rs '\\*' | wc -l")),
        (shell("rm 'a b'"), shell("rm a b")),
        (edit("src/a.rs"), edit(".claude/settings.json")),
        (edit("/etc/[a]*"), edit("/etc/ab")),
    ];
    for (call, other) in cases {
        let suggested = ruling(&[], &call).suggested;
        assert_eq!(
            (ruling(&suggested, &call).action, ruling(&suggested, &other).action),
            (Allow, Ask),
            "{suggested:?}"
        );
        assert_eq!(rules(&suggested[0].to_string()), suggested[..1]);
    }
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn bash_runs_nothing_else_in_a_line_that_is_allowed(pieces in prop::collection::vec(prop::sample::select(vec![
        " ", " ", "echo", "echo ", "other", " other ", "'", "\"", "`", "$(", ")", "(", "\\", "\n", ";", "&", "|", "#", "$", "{", "}", "<", "=", "!", "[", "]", "*", "~", "-",
    ]), 1..9)) {
        let line = format!("echo {}", pieces.concat());
        if ruling(&rules("{action='allow', command='echo'}, {action='allow', command='echo *'}"), &shell(&line)).action == Allow {
            let folder = tempfile::tempdir().unwrap();
            let script = format!("PATH=/nowhere\n{line}");
            let output = std::process::Command::new("bash").args(["-c", &script]).env("LC_ALL", "C").current_dir(&folder).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            prop_assert!(errors.is_empty() || errors.contains("syntax error") || errors.contains("unexpected EOF"), "{line:?}: {errors}");
        }
    }
}
