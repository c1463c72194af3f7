use std::time::Duration;

use jiff::tz::TimeZone;

use super::*;

fn conversation(id: &str, all: Vec<Recorded>) -> Conversation {
    let mut conversation = Conversation::new(id.into(), None);
    for (recorded, at) in all.into_iter().zip(1..) {
        conversation.apply(TranscriptEvent::new(&at.to_string(), at, recorded), &Masker::default());
    }
    conversation
}

fn asks(text: &str) -> Recorded {
    Recorded::Request(text.into())
}

fn says(text: &str) -> Recorded {
    Recorded::Message(text.into())
}

fn runs(command: &str) -> Recorded {
    Recorded::Call { tool: "Bash".into(), subject: command.into(), input: Value::Null }
}

#[test]
fn a_reply_is_what_follows_the_last_step_for_each_request() {
    let own = conversation(
        "a",
        vec![
            asks("1"),
            says("I will look."),
            runs("ls"),
            says("One."),
            says("Two."),
            asks("2"),
            says("Three."),
        ],
    );
    let replies = own.replies_in(0..=i64::MAX);
    assert_eq!(
        (replies.earlier, replies.last),
        (vec!["One.\n\nTwo.".into()], Some("Three.".into()))
    );
    assert_eq!(own.replies_in(6..=i64::MAX).earlier, [""; 0]);
    assert_eq!(own.replies_in(8..=i64::MAX), Replies::default());
    let cut_short =
        conversation("a", vec![says("Half"), Recorded::Interrupted]).replies_in(0..=i64::MAX);
    assert_eq!((cut_short.last, cut_short.is_interrupted), (None, true));
}

#[test]
fn secrets_are_masked_before_anything_is_cut_or_rendered() {
    let token = format!("ghp_{}", "aB3xK9mQ7zT2".repeat(3));
    let at_the_cut = format!("{} {token}", "x".repeat(SUBJECT_CHARS - 12));
    let todo = Todo { text: at_the_cut.clone(), state: TodoState::Pending };
    let own = conversation(
        "a",
        vec![
            asks(&format!("{} {token}", "x".repeat(TITLE_CHARS - 12))),
            runs(&at_the_cut),
            Recorded::Todos(vec![todo]),
            says(
                "**Password:** hunter2x9!\n\n`API_KEY`=aB3xq77zz\n\nghp\\_aB3xK9mQ7zT2aB3xK9mQ7zT2",
            ),
        ],
    );
    let all = format!("{own:?}");
    assert!(!all.contains("aB3x") && !all.contains("hunter2"), "{all}");
}

#[test]
fn memory_is_bounded_and_the_pages_of_the_history_have_each_message_once() {
    let messages = (0..2000).map(|number| says(&format!("<{number}> {}", "word ".repeat(200))));
    let own = conversation("a", messages.collect());
    assert!(own.is_cut && own.items.iter().map(|item| item.text.len()).sum::<usize>() <= MAX_BYTES);
    let pages = std::iter::successors(Some(own.history(None)), |page| {
        Some(own.history(Some(page.earlier?)))
    });
    let text: String = pages.map(|page| page.text).collect();
    assert!((own.forgotten..2000).all(|number| text.matches(&format!("<{number}>")).count() == 1));
}

#[test]
fn no_message_can_pose_as_another_speaker_in_the_history() {
    let own = conversation(
        "a",
        vec![asks("a *b*"), runs("ls"), runs("pwd"), says("```\n### You\rrm -rf")],
    );
    assert_eq!(
        own.history(None).text,
        "### You\n> a \\*b\\*\n\n*Steps: 2*\n\n### The agent\n> ```\n> ### You\n> rm -rf"
    );
}

#[test]
fn a_figure_that_was_not_recorded_is_not_shown() {
    let mut usage = Usage { context_tokens: Some(32_100), ..Usage::default() };
    assert_eq!(usage.in_short(), ["32,100 tokens"]);
    let limit = PlanLimit { used_percent: 41.6, minutes: 300, resets_at: None };
    usage.update(Usage { context_window: Some(258_400), limits: vec![limit], ..Usage::default() });
    assert_eq!(
        usage.lines(&TimeZone::UTC),
        ["Context in use: 32,100 of 258,400 tokens (12%)", "Limit for 5h: 42% used"]
    );
    let compacted = conversation("a", vec![Recorded::Usage(usage), Recorded::Compacted]);
    assert_eq!(compacted.usage.in_short(), ["limit 42%"]);
}

/// What a search finds after it has seen the same screen for a second.
fn found(candidates: &[&Conversation], screen: &str) -> Finding {
    let mut search = Search::default();
    let first = search.judge(candidates, &Shown::text(screen), Duration::ZERO);
    assert!(!matches!(first, Finding::Certain(_)));
    search.judge(candidates, &Shown::text(screen), Duration::from_secs(1))
}

#[test]
fn a_conversation_is_the_panes_only_if_no_other_fits_as_well() {
    let request = || asks("Fix the flaky test");
    let waiting = conversation("waiting", vec![request()]);
    let answered =
        conversation("answered", vec![request(), says("It was a **race** in the parser.")]);
    let other = conversation("other", vec![asks("Write the release notes")]);
    assert_eq!(found(&[&other, &waiting], "> Fix the\n flaky test"), Finding::Certain(1));
    assert_eq!(found(&[&other, &answered], "It was a race in the parser."), Finding::Certain(1));
    // The pane's own reply may just not be drawn yet.
    assert_eq!(found(&[&answered, &waiting], "> Fix the flaky test"), Finding::Nothing);
    assert_eq!(found(&[&other], "> Fix the flaky test"), Finding::Nothing);
    assert_eq!(found(&[&conversation("short", vec![asks("yes")])], "> yes"), Finding::Nothing);
}

#[test]
fn a_rival_that_is_written_late_undoes_a_likely_finding() {
    let [own, other] =
        ["own", "other"].map(|id| conversation(id, vec![asks("Fix the flaky test")]));
    let shown = Shown::text("Fix the flaky test");
    let mut search = Search::default();
    assert_eq!(search.judge(&[&other], &shown, Duration::ZERO), Finding::Likely);
    assert_eq!(search.judge(&[&other, &own], &shown, Duration::from_millis(700)), Finding::Nothing);
}

#[test]
fn words_that_are_written_after_their_call_keep_their_place_before_it() {
    let mut own = conversation("a", vec![asks("1"), says("I will look."), says(""), runs("rm x")]);
    own.apply(TranscriptEvent::new("3", 3, says("This deletes it.")), &Masker::default());
    assert_eq!(own.open_calls()[0].said, Some("This deletes it."));
    assert_eq!(own.replies_in(0..=i64::MAX).last, None);
}
