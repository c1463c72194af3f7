//! Decoding, and its limits.

use pane_parser::{Colour, MAX_BYTES, MAX_ROWS, Screen};

fn decode(capture: &str) -> Screen {
    Screen::decode(capture.as_bytes()).unwrap()
}

#[test]
fn one_row_past_the_limit_is_refused() {
    let full = "row\n".repeat(MAX_ROWS);
    assert_eq!(decode(&full).height(), 10_000);
    for extra in ["\n", "no newline"] {
        let error = Screen::decode(format!("{full}{extra}").as_bytes()).unwrap_err();
        assert!(error.to_string().contains("10,000 rows and 8 MB"));
    }
}

#[test]
fn one_byte_past_the_limit_is_refused() {
    assert_eq!(Screen::decode(&vec![b'x'; MAX_BYTES]).unwrap().row(0).len(), 8 << 20);
    assert!(Screen::decode(&vec![b'x'; MAX_BYTES + 1]).is_err());
}

#[test]
fn style_carries_over_to_the_next_row() {
    let screen = decode("\x1b[1;38;5;153ma\nb\x1b[0mc\n");
    let styles: Vec<_> = screen.cells(1).map(|c| (c.style.bold, c.style.foreground)).collect();
    assert_eq!(styles, [(true, Colour::Palette(153)), (false, Colour::Default)]);
}

#[test]
fn wide_characters_and_tabs_take_their_columns() {
    let screen = decode("한a\tb");
    let columns: Vec<_> =
        screen.cells(0).filter(|c| c.character != ' ').map(|c| c.column).collect();
    assert_eq!(columns, [0, 2, 8]);
}

#[test]
fn bom_crlf_and_links_leave_no_trace() {
    let screen = decode("\u{feff}a\r\n\x1b]8;;https://example.com\x1b\\b\x1b]8;;\x1b\\\r\n");
    assert_eq!(screen.text(), "a\nb");
}

#[test]
fn line_drawing_set_becomes_box_characters() {
    assert_eq!(decode("\x0elqk\x0f lqk").text(), "┌─┐ lqk");
}

#[test]
fn broken_utf8_spoils_only_itself() {
    assert_eq!(Screen::decode(b"a\xe2\x94\nb\xffc").unwrap().text(), "a\u{fffd}\nb\u{fffd}c");
}

#[test]
fn a_spinner_at_either_end_of_a_row_is_no_change() {
    for [one, other] in [["◜ Removing", "◝ Removing"], ["node@20  ◟", "node@20  ◠"]] {
        assert_eq!(pane_parser::without_animation(one), pane_parser::without_animation(other));
    }
    assert_ne!(pane_parser::without_animation("a  ◟"), pane_parser::without_animation("b  ◟"));
}
