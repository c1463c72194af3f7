//! A session on the page: its conversation, its screen and its diffs.

use serde_json::json;

use super::{DRAFT, opened, start_session, started, with_shell_agent};
use crate::support::agents::Agent;
use crate::support::browser::Browser;
use crate::support::long_conversation::add_agent_with;
use crate::support::{World, wait_until};

#[test]
fn a_diff_is_read_noted_and_undone_and_the_undo_is_taken_back_after_a_restart() {
    let (mut world, url) = with_shell_agent();
    let Some(browser) = Browser::open(&world, &url) else { return };
    start_session(&browser);
    browser.say("sed -i.old 's/line 03/three/; s/line 37/thirty-seven/' list.txt; rm list.txt.old");
    browser.wait_for("Files changed: 1");
    browser.click_in("//main", "Diff");
    browser.click_in("//dialog", "list.txt");
    browser.wait_in_sight("+three");
    let coloured = "[...document.querySelectorAll('dialog :is(.removed, .added)')].map((own) => own.textContent)";
    assert_eq!(browser.evaluate(coloured), json!(["-line 03", "+three"]));
    browser.check_layouts("diff");

    browser.press("Note");
    browser.type_in("why three");
    browser.press("▶");
    browser.wait_in_sight("+thirty-seven");
    assert_eq!(browser.evaluate("!document.querySelector('dialog input')"), true);
    browser.press("Undo hunk");
    browser.click_in("//dialog", "Undo these changes");
    browser.wait_in_sight("Take it back");
    let list = |world: &World| {
        ["three", "thirty-seven"].map(|word| world.read("app/list.txt").contains(word))
    };
    assert_eq!(list(&world), [true, false]);
    browser.press("Back");
    browser.press("◀");
    browser.wait_until("document.querySelector('dialog input')?.value == 'why three'");
    browser.press("Send");
    browser.press("Close");
    browser.wait_for("lines 1-6: why three");
    browser.wait_until("document.body.innerText.split('The turn has ended').length == 3");

    world.crash();
    browser.wait_for("not connected");
    world.start();
    browser.evaluate("(window.isOld = true, location.reload())");
    browser.wait_until("!window.isOld && document.body.innerText.includes('Ran: sed -i.old')");
    // The session counts as running until its driver has found the new bridge.
    browser.wait_for("⚪ idle");
    browser.click_in("//main", "Take it back");
    browser.click_in("//dialog", "Undo these changes");
    wait_until("the redo", || list(&world) == [true, true]);
}

#[test]
fn the_screen_is_live_in_colour_without_its_secrets_and_takes_keys() {
    let Some((world, browser)) = opened() else { return };
    let pane = world.ask(
        r#"read -p 'Start? [y/N] '; printf '\e[31m<b>red</b>\e[0m 한글 ghp_aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3 \e[8mhidden\e[0m\n'
        stty -icanon; a=$(head -c 1); echo " got=[$a]""#,
    );
    browser.click("bash");
    browser.click("Yes");
    browser.press("Screen");
    browser.wait_in_sight("<b>red</b>");
    let red = "[...document.querySelectorAll('#screen span')].find((own) => own.innerText == '<b>red</b>').style.color";
    assert_eq!(browser.evaluate(red), "rgb(229, 83, 75)");
    let text = browser.text();
    assert!(
        text.contains("한글") && !text.contains("aB3aB3") && !text.contains("hidden"),
        "{text}"
    );
    browser.press("Keypad");
    browser.wait_for("Ctrl-C");
    assert_eq!(browser.evaluate("document.title"), "panetap");
    browser.check_layouts("screen");
    browser.click("2");
    assert_eq!(pane.result(), "2");
    browser.wait_until("document.getElementById('screen').innerText.includes('got=[2]')");
}

#[test]
fn the_enter_that_ends_a_hangul_syllable_sends_nothing() {
    let (world, url) = with_shell_agent();
    let Some(browser) = Browser::open(&world, &url) else { return };
    start_session(&browser);
    browser.fill("text", "echo ");
    for text in ["ㅎ", "하", "한"] {
        browser.devtools(
            "Input.imeSetComposition",
            json!({ "text": text, "selectionStart": 1, "selectionEnd": 1 }),
        );
        // The page is drawn again in the middle of the syllable.
        browser.evaluate("import('./state.js').then((own) => own.update())");
    }
    browser.devtools(
        "Input.dispatchKeyEvent",
        json!({ "type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13 }),
    );
    browser.devtools("Input.insertText", json!({ "text": "한" }));
    assert_eq!(browser.evaluate(DRAFT), "echo 한");
    browser.fill("text", "글 >> said\n");
    wait_until("the turn", || world.read("app/said") == "한글\n");
    browser.wait_for("The turn has ended");
    assert_eq!(browser.text().matches("Ran: ").count(), 1);
}

#[test]
fn a_long_conversation_opens_at_its_end_and_can_be_read_back_to_its_start() {
    let Some((world, browser)) = opened() else { return };
    add_agent_with(&world, 1000);
    browser.press("Sessions");
    browser.click_in("//main", "Request");
    browser.wait_in_sight("Reply 249 ");
    for rows in [120, 240, 480, 960] {
        browser.press("Earlier");
        browser.wait_for(&format!("Request {}\n", (1000 - rows) / 4));
        // What was at the top stays there.
        browser.wait_in_sight(&format!("Request {}", (1000 - rows / 2) / 4));
    }
    browser.press("Earlier");
    browser.wait_for("Request 0\n");
    let text = browser.text();
    assert_eq!((text.matches("Reply ").count(), text.matches("2 steps").count()), (250, 250));
    assert!(!text.contains("Earlier"));
}

#[test]
fn a_session_is_started_and_steered_from_the_page_in_korean() {
    let mut world = World::new();
    world.config = "language = 'ko'\n".into();
    let Some(claude) = Agent::claude_for_new(&mut world) else { return };
    world.start();
    let Some(browser) = Browser::open(&world, &world.wait_for_log("Local page: ")) else { return };
    browser.press("세션");
    browser.press("새 세션");
    browser.click_in("//dialog", "app");
    browser.click_in("//main", "Claude Code");
    // Shift and Enter make a new line.
    browser.say("Run the bash-korean task\u{e008}\n\u{e000}부탁해요;");
    browser.wait_in_sight("인사 파일 만들기");
    browser.check_layouts("prompt");
    browser.click("Yes");
    browser.wait_for("턴이 끝났습니다");
    assert!(claude.messages().contains(&"Run the bash-korean task\n부탁해요;".to_owned()));
    let conversation = "document.querySelector('.timeline').innerText";
    browser.wait_until(&format!("/^[^]*부탁해요;[^]*1단계[^]*Done\\.[^]*$/.test({conversation})"));
    for once in ["부탁해요;", "Done."] {
        browser.wait_until(&format!("{conversation}.split('{once}').length == 2"));
    }

    world.write("계획.txt", "the plan");
    browser.fill("file", &world.path("계획.txt").display().to_string());
    claude.received("-계획.txt`");
    browser.press("모드");
    browser.click_in("//dialog", "계획");
    browser.wait_for("현재 모드: 계획");
    browser.check_layouts("session");
    world.write("app/메모.txt", "안녕하세요");
    browser.press("파일 받기");
    browser.say("메모.txt");
    let download = "fetch(document.querySelector('dialog a[download]')?.href ?? 'time').then((own) => own.text())";
    browser.wait_until(&format!("{download}.then((text) => text.includes('안녕하세요'))"));
    browser.press("닫기");
    browser.wait_until(&format!("{DRAFT} == ''"));
    browser.say("/screen");
    browser.wait_until("document.querySelector('dialog img')?.naturalWidth > 1000");
    browser.press("닫기");
    world.confirm("배포할까요?");
    browser.evaluate("location.hash = 'board'");
    browser.wait_for("입력 필요");
    browser.check_layouts("board");
}

#[test]
#[ignore = "with PANETAP_PICTURES, it takes the README's pictures"]
fn take_pictures() {
    let (world, url) = started();
    let claude = Agent::claude(&world, &["--project", "/tmp/shop"], &[]).unwrap();
    claude.pane.command(&["rename-session", "shop"]);
    let browser = Browser::open(&world, &url).unwrap();
    world.wait_for_agent(&claude.pane);
    browser.press("Sessions");
    browser.click_in("//main", "Claude Code");
    browser.say("Clean up staging");
    browser.click("Yes");
    browser.click("Confirm");
    browser.wait_for("The turn has ended");
    browser.wait_until("!document.querySelector('#toast div')");
    browser.check_layouts("readme-conversation");
    claude.play("edit");
    browser.wait_for("make this edit");
    browser.press("Screen");
    browser.check_layouts("readme-screen");
    crate::alarms::sync(&world, &[], "echo 'rsync: connection refused'; exit 1");
    browser.evaluate("location.hash = 'inbox'");
    browser.wait_for("connection refused");
    browser.wait_until("document.querySelector('.line .excerpt')?.textContent == 'What I did'");
    browser.wait_until("!document.querySelector('#toast div')");
    browser.check_layouts("readme-inbox");
}
