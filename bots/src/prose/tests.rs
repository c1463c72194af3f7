use super::*;
use crate::{Button, discord, telegram};

fn reply(text: &str) -> Card {
    Card {
        key: "key".into(),
        question: "Done".into(),
        heading: "app".into(),
        text: text.into(),
        is_markdown: true,
        ..Card::default()
    }
}

/// What Discord and Telegram get for a text, without the card's own first lines.
fn drawn(text: &str) -> (String, String) {
    let card = reply(text);
    let on_discord = discord::render::content(&card, "").text;
    let on_telegram = telegram::render::text(&card).text;
    (
        on_discord.strip_prefix("**Done**\n-# app\n").unwrap().to_owned(),
        on_telegram.strip_prefix("<i>app</i>\n<b>Done</b>\n\n").unwrap().to_owned(),
    )
}

#[test]
fn headings_styles_lists_and_code_get_each_services_markup() {
    let text = "## Plan\n\nUse **two** *new* `a<b`, ~~old~~.\n\n3. one\n4. two\n   - [x] in\n\n```sh\nls *\n```";
    let (on_discord, on_telegram) = drawn(text);
    assert_eq!(
        on_discord,
        "**Plan**\n\nUse **two** *new* `a<b`, ~~old~~.\n\n3. one\n4. two\n\u{2003}• ☑ in\n```\nls *\n```"
    );
    assert_eq!(
        on_telegram,
        "<b>Plan</b>\n\nUse <b>two</b> <i>new</i> <code>a&lt;b</code>, <s>old</s>.\n\n3. one\n4. two\n\u{2003}• ☑ in\n<pre>ls *</pre>"
    );
}

#[test]
fn a_link_shows_where_it_leads() {
    let text = "[https://bank.example][1] <https://a.example>\n\n[1]: https://evil.example";
    assert_eq!(
        drawn(text).0,
        r"https\://bank.example (`https://evil.example`) `https://a.example`"
    );
}

#[test]
fn a_text_mentions_nobody_and_imitates_no_line_of_a_card() {
    let text = "@everyone <@42> `` `@here` `` &#x202e;\n\n-# app\n\n> ✅ Answered\n> twice\n\n\\> too\n\n<b>x</b> /stop";
    let (on_discord, on_telegram) = drawn(text);
    assert_eq!(
        on_discord,
        "\\@everyone \\<\\@42\\> \\`\\@here\\` ‹U+202E›\n\n-\\# app\n\n▎✅ Answered\n▎twice\n\n\\> too\n\n\\<b\\>x\\</b\\> /stop"
    );
    assert!(on_telegram.starts_with("<code>@everyone</code>"), "{on_telegram}");
    assert!(on_telegram.ends_with("<code>/stop</code>") && !on_telegram.contains("<b>"));
}

#[test]
fn a_narrow_table_has_columns_and_a_wide_one_a_line_for_each_cell() {
    assert_eq!(
        drawn("| 이름 | n |\n|--|--|\n| a | 10 |").0,
        "```\n이름  n\n────  ──\na     10\n```"
    );
    let wide = "| File | Why |\n|--|--|\n| a | It had a reason that is far too long |\n| b | |";
    assert_eq!(
        drawn(wide).0,
        "File: **a**\nWhy: It had a reason that is far too long\n\nFile: **b**"
    );
}

#[test]
fn a_long_reply_is_split_between_blocks_and_loses_nothing() {
    let paragraphs: Vec<String> = (1..=90)
        .map(|n| format!("Paragraph {n} says one_thing, 한 가지, in a sentence."))
        .collect();
    let code: String = (1..=300).map(|n| format!("line {n};\n")).collect();
    let text = format!("{}\n\n```\n{code}```\n\n{}", paragraphs.join("\n\n"), "x".repeat(2500));
    let card =
        Card { notes: vec!["note".into()], buttons: vec![Button::default()], ..reply(&text) };
    for parts in [discord::render::split(&card), telegram::render::split(&card)] {
        let blocks: Vec<String> = parts.iter().flat_map(Card::blocks).map(|b| b.text()).collect();
        assert_eq!(blocks[..90], paragraphs);
        assert_eq!(blocks[90..].concat(), code.trim_end().to_owned() + &"x".repeat(2500));
        let ringing = parts.iter().filter(|part| !part.is_silent);
        assert_eq!(ringing.map(|part| &*part.key).collect::<Vec<_>>(), ["key"]);
        let (last, earlier) = parts.split_last().unwrap();
        assert!(last.buttons.len() == 1 && earlier.iter().all(|part| part.buttons.is_empty()));
    }
    assert!(discord::render::split(&card).iter().all(|part| !discord::render::may_cut(part)));
    assert!(telegram::render::split(&card).iter().all(|part| !telegram::render::cuts(part)));
}

#[test]
fn telegram_gets_no_more_styles_in_a_message_than_it_heeds() {
    let parts = telegram::render::split(&reply(&"- **a** @someone\n".repeat(100)));
    let styles = |part: &Card| telegram::render::text(part).text.matches("</").count();
    assert!(parts.len() > 1 && parts.iter().all(|part| styles(part) <= 100));
}

#[test]
fn only_a_very_long_reply_is_attached() {
    let card = reply(&"A sentence of a report.\n\n".repeat(1000));
    assert_eq!(discord::render::split(&card), std::slice::from_ref(&card));
    assert!(discord::render::content(&card, "").attachment.unwrap().contains(&card.text));
}

#[test]
fn deep_nesting_is_flattened() {
    let blocks = reply(&format!("{} deep", "> - ".repeat(5000))).blocks();
    assert!(matches!(&blocks[..], [block] if block.text() == "deep" && block.prefix.len() < 30));
}
