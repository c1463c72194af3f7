use super::*;

const NOW: Duration = Duration::from_secs(1);

fn card(key: &str, open: bool) -> Card {
    Card { key: key.into(), open, ..Card::default() }
}

fn masked(card: Card) -> Masked<Card> {
    Masked::new(card, &crate::secrets::Masker::default())
}

fn send(outbox: &mut Outbox, result: Result<&str, Failure>) -> String {
    let request = outbox.next(Lane::Cards, NOW).expect("a request");
    let key = request.card.key.clone();
    outbox.done(request, &result.map(|message| MessageRef(message.into())), NOW);
    key
}

#[test]
fn a_new_prompt_goes_ahead_of_an_outcome() {
    let mut outbox = Outbox::default();
    outbox.set_prompt(masked(card("old", true)));
    send(&mut outbox, Ok("1"));
    outbox.set_prompt(masked(card("old", false)));
    outbox.set_prompt(masked(card("new", true)));
    assert_eq!([send(&mut outbox, Ok("2")), send(&mut outbox, Ok("1"))], ["new", "old"]);
    assert_eq!(outbox.next(Lane::Cards, NOW).err(), Some(None));
}

#[test]
fn a_refused_card_holds_up_no_other() {
    let mut outbox = Outbox::default();
    outbox.set_prompt(masked(card("bad", true)));
    outbox.set_prompt(masked(card("good", true)));
    send(&mut outbox, Err(Failure::Refused("no".into())));
    assert_eq!(send(&mut outbox, Ok("1")), "good");
    assert_eq!(outbox.next(Lane::Cards, NOW).err(), Some(Some(NOW + FIRST_PAUSE)));
}

#[test]
fn a_rate_limit_holds_up_every_card_for_its_delay() {
    let mut outbox = Outbox::default();
    outbox.set_prompt(masked(card("a", true)));
    outbox.set_prompt(masked(card("b", true)));
    send(&mut outbox, Err(Failure::RetryAfter(Duration::from_secs(7))));
    assert_eq!(outbox.next(Lane::Cards, NOW).err(), Some(Some(Duration::from_secs(8))));
}

#[test]
fn a_prompt_that_closes_during_its_post_still_loses_its_buttons() {
    let mut outbox = Outbox::default();
    outbox.set_prompt(masked(card("a", true)));
    let request = outbox.next(Lane::Cards, NOW).unwrap();
    outbox.begin(&request, NOW);
    outbox.set_prompt(masked(card("a", false)));
    assert!(outbox.next(Lane::Uploads, NOW).is_err());
    outbox.done(request, &Ok(MessageRef("1".into())), NOW);
    assert!(!outbox.next(Lane::Cards, NOW).unwrap().card.open);
}

#[test]
fn a_long_prompt_waits_for_no_file_and_loses_its_approval_if_it_cannot_be_sent() {
    let mut outbox = Outbox::default();
    let long = |key| Card { body: "한".repeat(LARGE_CARD_BYTES), ..card(key, true) };
    outbox.set_notice(masked(long("file")), Place::Own, None);
    let upload = outbox.next(Lane::Uploads, NOW).unwrap();
    outbox.begin(&upload, NOW);
    outbox.set_prompt(masked(Card { buttons: vec![bots::Button::default()], ..long("prompt") }));
    for round in 0..UPLOAD_TRIES {
        let now = NOW + UPLOAD_PAUSE * round;
        let request = outbox.next(Lane::LongPrompts, now).unwrap();
        outbox.done(request, &Err(Failure::Temporary("slow".into())), now);
    }
    let short = outbox.next(Lane::Cards, NOW).unwrap().card;
    assert!(short.buttons.is_empty() && short.notes == [t!("file.not_uploaded")]);
}

fn progress(key: &str, step: usize, open: bool) -> Masked<Card> {
    let card = Card {
        key: key.into(),
        purpose: Purpose::Progress,
        body: step.to_string(),
        open,
        ..Card::default()
    };
    Masked::new(card, &Default::default())
}

#[test]
fn progress_cards_take_turns_in_a_lane_of_their_own() {
    let mut outbox = Outbox::default();
    let mut sent = Vec::new();
    for step in 1..=4 {
        let now = NOW + Duration::from_secs(step as u64);
        ["a", "b"]
            .iter()
            .for_each(|key| outbox.set_notice(progress(key, step, true), Place::Own, None));
        assert!(outbox.next(Lane::Cards, now).is_err());
        let request = outbox.next(Lane::Progress, now).unwrap();
        sent.push(request.key.clone());
        outbox.done(request, &Ok(MessageRef::default()), now);
    }
    assert_eq!(sent, ["a", "b", "a", "b"]);

    outbox.set_notice(progress("a", 5, false), Place::Own, None);
    outbox.set_notice(progress("never posted", 5, false), Place::Own, None);
    assert_eq!(outbox.drop_late_progress(), ["never posted"]);
}
