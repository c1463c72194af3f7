//! cron and a service give a program hardly any environment.

use std::process::Command;

use crate::support::questions::confirm;
use crate::support::tmux::Tmux;
use crate::support::{Service, World, binary, has, runs, wait_until};

#[test]
fn the_manuals_crontab_line_works_under_crons_path_and_leaves_the_users_server_alone() {
    let mut world = World::new();
    world.config = "[tmux]\n".into();
    let chat = world.add(Service::Telegram);
    world.start();
    let socket = |name| format!("tmux-{}/{name}", rustix::process::getuid().as_raw());
    world.tmux = Tmux::new(&world.path(""), &socket("panetap"));
    std::fs::create_dir_all(world.path(".cargo/bin")).unwrap();
    std::os::unix::fs::symlink(binary(), world.path(".cargo/bin/panetap")).unwrap();
    world.write_script("backup.sh", "printf 'Back up? [y/N] '; read a; echo $a > answer");

    let manual = include_str!("../../docs/jobs.md");
    let line = manual.lines().find_map(|line| line.strip_prefix("0 3 * * *  ")).unwrap();
    let mut cron = Command::new("/bin/sh");
    cron.args(["-c", &line.replace("/usr/local/bin/", "./")])
        .current_dir(world.path(""))
        .env_clear();
    cron.env("PATH", "/usr/bin:/bin")
        .env("HOME", world.path(""))
        .env("TMUX_TMPDIR", world.path(""));
    let mut job = cron.stdin(std::process::Stdio::null()).spawn().unwrap();
    let card = chat.card("Back up?");
    assert!(!world.path(&socket("default")).exists());
    chat.tap(&card, "Yes");
    assert!(job.wait().unwrap().success());
    assert_eq!(world.read("answer"), "y\n");
}

#[test]
fn a_named_server_that_a_job_has_started_gives_later_sessions_their_own_environment() {
    let mut world = World::new();
    world.env.push(("SHELL", "/bin/false".into()));
    world.start();
    let mut exec = world.panetap(&["exec", "--", "bash", "-c", &confirm("Back up?")]);
    let _job = crate::support::Stopped(exec.spawn().unwrap());
    world.prompt("Back up?");
    let session = r#"tmux -S tmux.sock new-session -d 'echo "$TMPDIR $XDG_RUNTIME_DIR $DBUS_SESSION_BUS_ADDRESS" > ~/seen'"#;
    let mut user =
        world.shell(&format!("TMPDIR=a XDG_RUNTIME_DIR=b DBUS_SESSION_BUS_ADDRESS=c {session}"));
    assert!(user.status().unwrap().success());
    wait_until("the session", || world.read("seen").ends_with('\n'));
    assert_eq!(world.read("seen"), "a b c\n");
}

#[test]
fn a_job_and_a_new_agent_get_what_the_login_shell_exports() {
    let mut world = World::new();
    world.write(".bash_profile", "echo Welcome; PATH=~/tools:/usr/bin:/bin; . ~/.bashrc");
    world.write(
        ".bashrc",
        "case $- in *i*) ;; *) return ;; esac\nexport KEY='a\nb' TELEGRAM_BOT_TOKEN=x\nsleep 5 &",
    );
    world.write_script(
        "tools/agent",
        r#"echo "$KEY/$TELEGRAM_BOT_TOKEN/$(pwd)" > ~/$1; exec sleep 600"#,
    );
    world.write("app/file", "");
    world.env.push(("SHELL", "/bin/bash".into()));
    world.config =
        "[sessions]\nroots = ['~/app']\n[[agent]]\nname = 'mine'\ncommand = 'agent new'\n\
        [[job]]\nname = 'job'\nschedule = '@yearly'\ndir = '~/app'\ncommand = 'agent job'\n"
            .into();
    let chat = world.add(Service::Telegram);
    world.start();
    world.output(&["jobs", "run", "job"]);
    chat.tell("/new mine app");
    for file in ["job", "new"] {
        wait_until(file, || world.read(file).ends_with("app\n"));
        assert_eq!(world.read(file), format!("a\nb//{}\n", world.path("app").display()));
    }
}

#[test]
fn a_package_managers_tmux_is_found_although_it_is_not_on_the_path() {
    if !cfg!(target_os = "linux") || !has("root, for mounts", runs(&["unshare", "-m", "true"])) {
        return;
    }
    let mut world = World::new();
    world.configure();
    let hidden = r#"mkdir own && ln -s "$(realpath "$(command -v tmux)")" own && mount --bind own /usr/local/bin && PATH=/nowhere exec "$0" "$@""#;
    world.wrapper = ["unshare", "-m", "sh", "-c", hidden].map(String::from).into();
    assert_eq!(world.output(&["exec", "--", "/bin/echo", "done"]), "done\n");
}

#[test]
fn a_run_gets_a_tall_pane() {
    let world = World::new();
    world.configure();
    assert_eq!(world.output(&["exec", "--", "sh", "-c", "stty size < /dev/tty"]), "200 100\n");
}
