//! A popup in the middle of a full screen is answered, however its frame is drawn.

use crate::support::{Service, World};

/// Draws `rows` in a popup that has only its background for a frame.
const POPUP: &str = r#"
import curses

def draw(screen, rows, side=" "):
    curses.init_pair(1, curses.COLOR_WHITE, curses.COLOR_BLUE)
    height, width = screen.getmaxyx()
    screen.addstr(0, 0, "release 1.4 of 3 services")
    screen.addstr(height - 1, 0, "F1 Help")
    left = width // 2 - 20
    for at, text in enumerate(["", *rows, ""]):
        screen.addstr(5 + at, left, side + f" {text}".ljust(38) + side, curses.color_pair(1))
    return left + 2
"#;

fn program(ask: &str) -> String {
    format!("{POPUP}{ask}\nprint(f'got=[{{curses.wrapper(ask)}}]')\n")
}

#[test]
fn keys_that_a_popup_explains_are_its_buttons() {
    let (world, chat) = World::with(Service::Telegram);
    let ask = r#"
def ask(screen):
    curses.curs_set(0)
    draw(screen, ["Save the merge?", "Y = save it", "N = discard it", "Q = go back"])
    return screen.getkey()"#;
    world.write("popup.py", program(ask));
    let pane = world.ask("python3 popup.py");
    let card = chat.card("Save the merge?");
    assert_eq!(card.labels(), ["save it", "discard it", "go back"]);
    chat.tap(&card, "go back");
    assert_eq!(pane.result(), "Q");
}

#[test]
fn buttons_between_sides_of_blocks_are_reached_with_tab() {
    let (world, chat) = World::with(Service::Discord);
    let ask = r#"
def ask(screen):
    curses.curs_set(0)
    labels, at = ["Yes", "No", "Cancel"], 0
    while True:
        left = draw(screen, ["Clear the history?", "", ""], "█")
        for index, label in enumerate(labels):
            look = curses.color_pair(1) | curses.A_REVERSE * (index == at)
            screen.addstr(8, left + 10 * index, label, look)
        key = screen.getkey()
        if key == "\n":
            return labels[at]
        at += key == "\t""#;
    world.write("popup.py", program(ask));
    let pane = world.ask("python3 popup.py");
    chat.tap(&chat.card_offering("Clear the history?", "Cancel"), "Cancel");
    assert_eq!(pane.result(), "Cancel");
}

#[test]
fn a_letter_that_a_box_echoes_gets_its_enter_only_from_a_second_tap() {
    let (world, chat) = World::with(Service::Telegram);
    let ask = r#"
def ask(screen):
    curses.curs_set(0)
    curses.echo()
    screen.addstr(0, 0, "release 1.4 of 3 services")
    screen.refresh()
    box = curses.newwin(7, 38, 8, 21)
    box.border()
    box.addstr(2, 2, "Stop the worker?")
    box.addstr(4, 2, "Confirm ([y]es/[n]o): ")
    return box.getstr().decode()"#;
    world.write("popup.py", program(ask));
    let pane = world.ask("python3 popup.py");
    let first = chat.card_offering("Stop the worker?", "Yes");
    chat.tap(&first, "Yes");
    // The program may as well have taken the letter, and wait for a key to its next message.
    chat.closed(&first, "Unconfirmed");
    chat.tap(&chat.card("Already typed: y"), "Yes");
    assert_eq!(pane.result(), "y");
}

/// Takes text in a lit field. With an argument, it takes one key and does not echo it.
const FIELD: &str = r#"
import sys

def ask(screen):
    text = ""
    while True:
        left = draw(screen, ["Host name", "", ""])
        screen.addstr(8, left, text.ljust(30), curses.A_REVERSE)
        screen.move(8, left + len(text))
        key = screen.getkey()
        if key == "\n" or sys.argv[1:]:
            return text or key
        text += key"#;

#[test]
fn a_popups_field_takes_text_only_once_it_has_echoed_the_first_character() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("popup.py", program(FIELD));
    for (argument, outcome, got) in [("", "Answered", "web 1"), ("once", "Unconfirmed", "w")] {
        let pane = world.ask(&format!("python3 popup.py {argument}"));
        let card = chat.card_offering("Host name", "Type an answer…");
        chat.reply(&card, "web 1");
        chat.closed(&card, outcome);
        assert_eq!(pane.result(), got);
    }
}
