use super::*;

fn note(path: &str, body: &str) -> Note {
    Note::new(path, "", body.to_owned())
}

#[test]
fn a_path_has_one_spelling_and_stays_within_its_folder() {
    let decomposed: String = "회의/금요일".nfd().collect();
    for (written, path) in
        [(" a/b.md ", "a/b.md"), (&decomposed, "회의/금요일.md"), ("Memory/User", "memory/user.md")]
    {
        assert_eq!(checked_path(written).as_deref(), Ok(path));
    }
    for written in
        ["", "/etc/a.md", "../a.md", "a/../b", "a//b", ".git/x", "a\\b", "a.md/b", "a\nb"]
    {
        assert_eq!(checked_path(written).unwrap_err().code, ErrorCode::BadRequest, "{written}");
    }
}

#[test]
fn a_note_comes_back_from_its_file_as_it_was() {
    for (title, body) in [
        ("", "# Plan\n\nText"),
        ("", "Text"),
        ("A \"title\": x", "# Plan"),
        ("", "---\ntitle: \"Not mine\"\n---\nText"),
        ("", "---\ntags: [a]\n---\nText"),
    ] {
        let own = Note::new("a/plan.md", title, body.to_owned());
        assert_eq!(file::from_text(&own.path, &file::to_text(&own)), own);
    }
    assert_eq!(note("a.md", "---\ntags: [a]\ntitle: My plan\n---\n# Other").title, "My plan");
    assert_eq!(file::to_text(&note("plan.md", "# Plan\nText")), "# Plan\nText");
    assert_eq!(file::from_text("a.md", "\u{feff}# Plan\r\nText"), note("a.md", "# Plan\nText"));
}

#[test]
fn a_whole_line_is_found_even_where_another_contains_it() {
    let body = "# Mine\n- Uses pnpm\n* uses pnpm at work\nLikes tea\n";
    assert_eq!(memory::find(body, "uses PNPM"), Ok(Some("Uses pnpm")));
    assert_eq!(memory::find(body, "tea"), Ok(Some("Likes tea")));
    assert_eq!(memory::find(body, "Mine"), Ok(None));
    let lines = &memory::find(body, "pnpm").unwrap_err().details["lines"];
    assert_eq!(*lines, serde_json::json!(["Uses pnpm", "uses pnpm at work"]));
    let rest = memory::without(&note(memory::USERS_PATH, body), "Uses pnpm").body;
    assert_eq!(rest, "# Mine\n* uses pnpm at work\nLikes tea\n");
}

#[test]
fn a_briefing_keeps_the_newest_lines_of_each_note_within_its_size() {
    let many: String = (0..400).map(|number| format!("- 사실 🙂 {number}\n")).collect();
    let notes = [note(memory::USERS_PATH, &many), note(&memory::path_of("codex"), "- Mine")];
    let text = memory::briefing(&notes).unwrap();
    assert!(text.encode_utf16().count() <= memory::MAX_BRIEFING_CHARS);
    assert!(text.contains("🙂 398\n- 사실 🙂 399\n") && !text.contains("🙂 0\n"), "{text}");
    assert!(text.contains("- Mine\nOlder lines are left out"), "{text}");
    assert_eq!(memory::briefing(&[note(memory::USERS_PATH, "# Nothing\n")]), None);
}

#[test]
fn a_secret_in_a_sentence_is_not_remembered_and_talk_of_one_is() {
    let is_refused = |text| memory::line_of(text, &Masker::default()).is_err();
    for text in [
        "The database password is Xk29fjq8Zp1w",
        "비밀번호는 hunter2-Xy9! 이다",
        "His API key for staging is `a8f3k29dk1`",
    ] {
        assert!(is_refused(text), "{text}");
    }
    for text in [
        "The password is in 1Password",
        "The token is refreshed hourly",
        "비밀번호는 1Password에 있다",
        "The SSH key is ~/.ssh/id_ed25519",
    ] {
        assert!(!is_refused(text), "{text}");
    }
}
