//! With no token and no configuration: the page, `list` and `answer`.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::secrets::stored_bytes;
use crate::support::agents::Agent;
use crate::support::browser::{Browser, request};
use crate::support::tmux::Tmux;
use crate::support::world::{confirm, signal};
use crate::support::{World, wait_until};
use crate::text::{MARKUP, dialog, long_command};
use crate::turns::sh;

fn started() -> (World, String) {
    let mut world = World::new();
    world.start();
    let url = world.wait_for_log("Local page: ");
    (world, url)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[test]
fn with_no_configuration_the_users_own_server_is_watched_and_answered() {
    let mut world = World::new();
    // The world's TMUX_TMPDIR makes this the default server.
    let folder = format!("tmux-{}", rustix::process::getuid().as_raw());
    std::fs::create_dir(world.path(&folder)).unwrap();
    world.tmux = Tmux::new(&world.path(""), &format!("{folder}/default"));
    world.start_as_configured();
    let pane =
        world.ask(r#"echo 'Deploy where?'; select a in dev prod; do echo "got=[$a]"; break; done"#);
    let prompt = world.prompt("Deploy where?");
    let id = prompt["id"].as_str().unwrap();
    assert_eq!(
        (&prompt["kind"], &prompt["options"][1]["label"]),
        (&json!("single"), &json!("prod"))
    );
    assert!(text(&world.run(&["list"]).stdout).contains("  2. prod\n"));

    let wrong = world.run(&["answer", id, "3"]);
    assert!(!wrong.status.success() && text(&wrong.stderr).contains("no such option"));
    assert!(
        text(&world.run(&["answer", id, "prod"]).stdout)
            .contains("Answered: prod — by the command line")
    );
    assert!(!world.run(&["answer", id, "1"]).status.success());
    assert_eq!(pane.result(), "prod");
}

#[test]
fn a_lasting_grant_needs_confirm_on_the_command_line() {
    let (world, _) = started();
    let pane = dialog(&world, "rm x", "Proceed?", &["Yes", "Yes, and don't ask again", "No"]);
    let prompt = world.prompt("rm x");
    let id = prompt["id"].as_str().unwrap();
    assert!(text(&world.run(&["answer", id, "2"]).stderr).contains("--confirm"));
    assert!(world.run(&["answer", id, "2", "--confirm"]).status.success());
    assert_eq!(pane.result(), "2");
}

#[test]
fn the_page_updates_live_fits_a_phone_and_answers() {
    let (mut world, url) = started();
    let Some(browser) = Browser::open(&world, &url) else { return };
    browser.wait_for("Nothing is waiting");
    let markup = format!("<img src=x onerror=\"document.title='run'\"> {MARKUP}");
    let command = format!("{markup}\nrm safe\u{202e}txt\n{}", long_command());
    let pane = dialog(&world, &command, "Proceed?", &["Yes", "Yes, and don't ask again", "No"]);
    for shown in [markup.as_str(), "rm safe‹U+202E›txt", "rm -rf ~/thesis"] {
        browser.wait_for(shown);
    }
    assert_eq!(
        browser.evaluate("[document.documentElement.scrollWidth, document.images.length]"),
        json!([375, 0])
    );
    browser.click("Yes, and");
    browser.click("Confirm");
    browser.wait_for("Answered: Yes, and don't ask again — by the local page");
    wait_until("the audit trail", || world.output(&["log"]).contains("— by the local page; sent"));
    assert_eq!(pane.result(), "2");

    let pane = world.confirm("Still there?");
    browser.wait_for("Still there?");
    world.crash();
    browser.wait_for("not connected");
    world.config = format!("[web]\nlisten = '{}'", url.split('/').nth(2).unwrap());
    world.start();
    browser.click("No");
    assert_eq!(pane.result(), "n");
}

/// Taps the button with this label as soon as it is drawn, as the second half of a double tap would.
fn tap_at_once(browser: &Browser, card: &str, label: &str) {
    browser.evaluate(&format!(
        "(window.isTapped = false, new MutationObserver((_, observer) => {{
            const buttons = [...document.querySelectorAll('#open button')];
            const button = buttons.find((own) => own.innerText.startsWith('{label}') && own.closest('article').innerText.includes('{card}'));
            if (!button) return;
            observer.disconnect();
            button.scrollIntoView({{ block: 'center' }});
            const {{ x, y, width, height }} = button.getBoundingClientRect();
            document.elementFromPoint(x + width / 2, y + height / 2).click();
            window.isTapped = true;
        }}).observe(document.body, {{ childList: true, subtree: true }}))"
    ));
}

#[test]
fn a_double_tap_on_the_page_answers_one_thing() {
    let (world, url) = started();
    let Some(browser) = Browser::open(&world, &url) else { return };
    let wait_for_tap = || wait_until("the tap", || browser.evaluate("window.isTapped") == true);
    let pane = world.ask(&["Test?", "Deploy?"].map(confirm).concat());
    tap_at_once(&browser, "Deploy?", "Yes");
    browser.click("Yes");
    wait_for_tap();
    browser.click("No");
    assert_eq!(pane.result(), "y|n");

    let pane = dialog(&world, "touch x", "Proceed?", &["Yes", "Yes, and don't ask again", "No"]);
    tap_at_once(&browser, "Proceed?", "Confirm");
    browser.click("Yes, and");
    wait_for_tap();
    browser.click("Back");
    browser.click("No");
    assert_eq!(pane.result(), "3");
}

#[test]
fn the_page_loses_no_text_that_was_typed_or_told() {
    let (mut world, url) = started();
    let Some(browser) = Browser::open(&world, &url) else { return };
    let pane = world.ask(r#"read -r -p 'Enter a name: ' a; echo "got=[$a]""#);
    let draft = || browser.evaluate("document.getElementById('text')?.value");
    browser.click("Type an answer");
    browser.type_in("half");
    pane.command(&["rename-session", "renamed"]);
    pane.command(&["resize-window", "-x", "70"]);
    browser.wait_for("renamed:0.0");
    // Meanwhile the card has no buttons.
    let server = world.tmux.pid();
    signal(server, Signal::STOP);
    let stalled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        wait_until("the outage", || {
            browser.evaluate("!document.querySelector('#open input')") == true
        })
    }));
    signal(server, Signal::CONT);
    stalled.unwrap();
    browser.type_in(" and half");
    browser.click("Send");
    assert_eq!(pane.result(), "half and half");

    // The picker is out of view by the time of the refusal.
    world.confirm("Other?");
    browser.wait_for("Other?");
    browser.fill("text", "/get nothing\n");
    browser.wait_for("which session");
    browser.evaluate("document.querySelector('#closed .choice').click()");
    wait_until("the refusal", || {
        browser.evaluate("document.getElementById('told').innerText.includes('nothing')") == true
    });

    browser.evaluate("location.hash = ''");
    browser.wait_for("Sessions: ");
    browser.fill("text", "/tmp is full\n");
    browser.wait_for("/agent tmp");
    assert_eq!(draft(), "/tmp is full");
    browser.evaluate("(window.isOld = true, location.reload())");
    wait_until("the reload", || {
        browser.evaluate("!window.isOld") == true && draft() == "/tmp is full"
    });

    world.config = "language = 'ko'\n".into();
    world.configure();
    wait_until("the new words", || browser.evaluate("document.documentElement.lang") == "ko");
}

#[test]
fn a_refusal_and_a_note_stay_where_they_belong_on_the_page() {
    let (world, url) = started();
    let Some(browser) = Browser::open(&world, &url) else { return };
    sh(
        &world,
        "app",
        "git init -q; git commit -q --allow-empty -m start; echo 1 > one; echo 2 > two",
    );
    for _ in 0..2 {
        world.ask("cd app; sleep 600");
    }
    wait_until("the panes", || {
        let listed = world.list();
        (0..2).all(|index| listed["sessions"][index]["folder"].to_string().contains("/app"))
    });
    browser.fill("text", "/get nothing\n");
    browser.wait_for("which session");
    browser.evaluate("document.querySelector('#closed .choice').click()");
    // The session's own card comes after the refusal.
    browser.wait_for("Mute");
    browser.wait_for("There is no file nothing");

    browser.fill("text", "/diff");
    browser.press("Send");
    browser.press("one");
    browser.press("Note");
    browser.type_in("about one");
    let note = || browser.evaluate("document.querySelector('article form input')?.value");
    browser.press("▶");
    browser.wait_for("+2");
    assert_eq!(note(), Value::Null);
    browser.press("◀");
    wait_until("the note", || note() == "about one");
}

#[test]
fn a_password_from_the_page_reaches_the_program_and_nothing_else() {
    let (world, url) = started();
    let Some(browser) = Browser::open(&world, &url) else { return };
    let pane = world.ask(r#"read -rs -p 'Password: ' a; echo "got=[$(echo "$a" | tr a-z A-Z)]""#);
    browser.click("Enter the password");
    browser.type_in("hunter2 $x;");
    browser.click("Send");
    browser.wait_for("Answered: a password");
    assert_eq!(pane.result(), "HUNTER2 $X;");
    world.attach();
    let log = world.tmux.run(&["show-messages"]);
    assert!(log.contains("paste-buffer"), "{log}");
    let traces = [stored_bytes(&world), world.read("log"), log, world.tmux.run(&["list-buffers"])];
    assert!(!traces.concat().contains("hunter2"));
}

#[test]
fn the_page_refuses_other_hosts_other_origins_and_guesses() {
    let (world, url) = started();
    let pane = world.confirm("Deploy?");
    let press = |action| json!({ "id": world.prompt("Deploy?")["id"], "action": action });
    let post = |url: &str, headers, action| {
        request(Method::POST, &format!("{url}press"), headers, &press(action)).0
    };
    let guess = format!("http://{}/guess/", url.split('/').nth(2).unwrap());
    assert_eq!(post(&url, &[("host", "evil.example")], "pick.0"), 403);
    assert_eq!(post(&url, &[("origin", "http://evil.example")], "pick.0"), 403);
    assert_eq!(post(&guess, &[], "pick.0"), 404);
    assert_eq!(
        request(Method::POST, &format!("{url}press"), &[], &json!({ "id": "x".repeat(70_000) })).0,
        413
    );
    assert_eq!(post(&url, &[], "pick.1"), 200);
    assert_eq!(pane.result(), "n");
    assert!((0..30).any(|_| request(Method::GET, &guess, &[], &Value::Null).0 == 429));
}

#[test]
fn a_session_is_started_and_steered_from_the_page_in_korean() {
    let mut world = World::new();
    world.config = "language = 'ko'\n".into();
    let Some(claude) = Agent::claude_for_new(&mut world) else { return };
    world.start();
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    browser.press("새 세션");
    browser.press("app");
    browser.wait_for("시작했습니다");
    browser.press("Claude Code");
    browser.fill("text", "Run the bash-korean task\n부탁해요;");
    browser.press("보내기");
    browser.wait_for("인사 파일 만들기");
    browser.check_layouts("prompt");
    browser.click("Yes");
    browser.wait_for("턴이 끝났습니다");
    assert!(claude.messages().contains(&"Run the bash-korean task\n부탁해요;".to_owned()));

    world.write("계획.txt", "the plan");
    browser.fill("file", &world.path("계획.txt").display().to_string());
    claude.received("-계획.txt`");
    browser.press("모드");
    browser.press("계획");
    browser.wait_for("현재 모드: 계획");
    browser.press("화면");
    wait_until("the picture", || {
        browser.evaluate("document.images[0]?.naturalWidth > 1000") == true
    });
    browser.check_layouts("session");
    world.confirm("배포할까요?");
    browser.evaluate("location.hash = ''");
    browser.wait_for("세션: 2개");
    browser.check_layouts("home");
}

#[test]
#[ignore = "with PANETAP_PICTURES, it takes the README's picture"]
fn take_picture() {
    let (world, url) = started();
    let claude = Agent::claude(&world, &["--project", "/tmp/shop"], &[]).unwrap();
    claude.pane.command(&["rename-session", "shop"]);
    claude.play("edit");
    let browser = Browser::open(&world, &url).unwrap();
    browser.wait_for("make this edit");
    browser.wait_for("needs input");
    browser.check_layouts("readme");
}
