//! Fields and the lines of editors and pagers: what they hold is cleared, and they get no key too many.

use crate::support::{Service, World, has, runs};

#[test]
fn a_field_whose_caret_blinks_gets_a_card() {
    let (world, chat) = World::with(Service::Telegram);
    let frames = [7, 0].map(|style| format!("= \x1b[{style}ms\x1b[0mkip/overwrite"));
    let pane = world.ask_with_frames("\x1b[?25lRemove the file?\n", &frames, 0.5);
    chat.tap(&chat.card("= skip/overwrite"), "n");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_field_with_a_hidden_cursor_shows_its_placeholder_and_takes_text() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask(
        r#"stty -icanon -echo; printf '\e[?25lRelease name?\n> \e[2mv1.0\e[0m'
        while read -rsn1 key && [ "$key" ]; do name+=$key; printf '\r\e[K> %s' "$name"; done
        echo " got=[$name]""#,
    );
    chat.reply(&chat.card_offering("Shown with the field: v1.0", "Type an answer…"), "v2");
    assert_eq!(pane.result(), "v2");
}

#[test]
fn a_label_in_a_line_editor_takes_text() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(r#"python3 -c 'import readline; print("got=[" + input("Size: ") + "]")'"#);
    chat.reply(&chat.card_offering("Size:", "Type an answer…"), "two words");
    assert_eq!(pane.result(), "two words");
}

#[test]
fn an_editors_own_question_gets_a_card_and_its_text_gets_none() {
    if !has("nano", runs(&["nano", "--version"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask("nano --ignorercfiles notes.txt; echo \"got=[$(cat notes.txt)]\"");
    pane.wait_for("notes.txt");
    pane.keys(&["Delete it? [y/N]"]);
    pane.wait_for("[y/N]");
    world.wait_for_state(&pane, "idle");
    pane.keys(&["C-x"]);
    let card = chat.card("Save modified buffer?");
    assert!(
        card.text.contains("notes.txt") && card.labels() == ["Yes", "No", "Cancel"],
        "{card:?}"
    );
    chat.tap(&card, "Cancel");
    pane.wait_for("Cancelled");
    world.wait_for_state(&pane, "idle");
    pane.keys(&["C-x"]);
    chat.tap(&chat.card("Save modified buffer?"), "Yes");
    chat.tap(&chat.card("File Name to Write"), "Just Enter");
    assert_eq!((pane.result().as_str(), chat.prompts()), ("Delete it? [y/N]", 3));
}

#[test]
fn an_answer_that_touches_its_question_is_still_entered() {
    let (world, chat) = World::with(Service::Telegram);
    let editor = "python3 -c 'import readline, sys; print(\"got=[%s]\" % input(sys.argv[1]))'";
    let pane = world.ask(&format!("{editor} '[y/n] Are you done? [y]'; {editor} 'Which folder?'"));
    chat.tap(&chat.card_offering("Are you done?", "No"), "No");
    chat.reply(&chat.card_offering("Which folder?", "Type an answer…"), "logs");
    assert_eq!(pane.result(), "n|logs");
}

#[test]
fn a_pagers_own_line_takes_text() {
    if !has("less", runs(&["less", "-V"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask("seq 100 > first; echo the other file > second; LESS= less first");
    pane.wait_for("first");
    pane.keys(&[":e"]);
    let card = chat.card_offering("Examine:", "Type an answer…");
    chat.reply(&card, "second");
    chat.closed(&card, "Answered");
    pane.wait_for("the other file");
}

#[test]
fn a_full_screen_line_that_takes_one_key_gets_no_more_of_a_text() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(
        r"printf '\e[?1049h\e[24;1HSort by: '; read -rsn1 key; printf '\e[?1049l'; echo got=[$key]",
    );
    let card = chat.card_offering("Sort by:", "Type an answer…");
    chat.reply(&card, "name");
    chat.closed(&card, "Unconfirmed");
    assert_eq!(pane.result(), "n");
}

#[test]
fn an_answer_is_not_added_to_text_that_the_program_has_already() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.ask("read -r -p 'Branch name: ' name; echo got=[$name]");
    pane.wait_for("Branch name:");
    pane.keys(&["old", "C-d"]);
    let card = chat.card("Already typed: old");
    chat.write(&card, "Type an answer…", "new");
    chat.closed(&card, "Unconfirmed");
    pane.keys(&["Enter"]);
    assert_eq!(pane.result(), "old");
}

/// A field that starts with its default, and knows Backspace but not Ctrl-U.
const FIELD_WITH_DEFAULT: &str = r#"
import sys, tty

tty.setcbreak(0)
text, key = "My 앱", ""
while key != "\n":
    text = text[:-1] if key == "\x7f" else text + key * key.isprintable()
    print(f"\r\033[KWindow name: {text}", end="", flush=True)
    key = sys.stdin.read(1)
print(f"\ngot=[{text}]")
"#;

#[test]
fn a_default_that_ctrl_u_leaves_is_erased_key_by_key() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("field.py", FIELD_WITH_DEFAULT);
    let pane = world.ask("python3 field.py");
    chat.write(&chat.card("Already typed: My 앱"), "Type an answer…", "Notes");
    assert_eq!(pane.result(), "Notes");
}

#[test]
fn an_editors_default_is_replaced_without_ctrl_u() {
    if !has("nano", runs(&["nano", "--version"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    world.write("old name", "cut\nkept\n");
    let pane = world.ask(r#"nano -I 'old name'; echo "got=[$(cat new)]""#);
    pane.wait_for("kept");
    // Ctrl-U would paste the line that is cut here.
    pane.keys(&["C-k", "C-o"]);
    chat.write(&chat.card("Already typed: old name"), "Type an answer…", "new");
    chat.tap(&chat.card("DIFFERENT NAME"), "Yes");
    pane.wait_for("Wrote 1 line");
    pane.keys(&["C-x"]);
    assert_eq!(pane.result(), "kept");
}

#[test]
fn an_editor_on_the_normal_screen_gets_its_whole_answer_and_an_enter() {
    if !has("joe", runs(&["sh", "-c", "command -v joe"])) {
        return;
    }
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(r#"joe -nonotice; echo "got=[$(cat notes)]""#);
    pane.wait_for("Unnamed");
    pane.keys(&["b", "Enter", "c", "C-k", "l"]);
    chat.reply(&chat.card("Go to line"), "1");
    pane.wait_for("Row 1 ");
    pane.keys(&["C-y", "C-k", "x"]);
    chat.reply(&chat.card("Name of file to save"), "notes");
    assert_eq!(pane.result(), "c");
}

#[test]
fn a_full_screen_program_that_echoes_its_one_key_and_works_gets_no_more() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(
        r"printf '\e[?1049h\e[24;1HSave? (yes/no) '; read -rsn1 key; stty -icanon -echo; printf $key
          until [ -e go-on ]; do sleep 0.1; done; printf '\e[?1049l'; echo got=[$key]",
    );
    let card = chat.card_with("Yes");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Unconfirmed");
    world.write("go-on", "");
    assert_eq!(pane.result(), "y");
}

/// Wants a whole word, and waits in `select`, so that nothing shows whether it reads.
const WORD_PROMPT: &str = r#"
import os, select, tty

tty.setcbreak(0)
os.write(1, b"\x1b[?1049h\x1b[24;1HExit anyway? (yes or no) ")
word = b""
while select.select([0], [], []) and (key := os.read(0, 1)) != b"\n":
    word += key
    os.write(1, key)
os.write(1, b"\x1b[?1049lgot=[" + word + b"]\n")
"#;

#[test]
fn a_second_tap_completes_a_word_whose_first_letter_was_left_standing() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("ask.py", WORD_PROMPT);
    let pane = world.ask("python3 ask.py");
    let card = chat.card_with("Yes");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Unconfirmed");
    chat.tap(&chat.card_with("Yes"), "Yes");
    assert_eq!(pane.result(), "yes");
}
