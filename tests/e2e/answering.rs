//! Taps, typed replies and the fallback card.

use crate::support::chat::{OWNER, unix_time};
use crate::support::{Service, World, wait_until};

on_both_services!(an_unclear_reply_gets_a_question_and_sends_no_key, a_double_tap_sends_one_answer);

fn an_unclear_reply_gets_a_question_and_sends_no_key(service: Service) {
    let (world, chat) = World::with(service);
    let pane = world.confirm("Drop the table?");
    let card = chat.card("Drop the table?");
    for text in ["no, don't", "yes?", "3", "maybe y"] {
        chat.reply(&card, text);
        chat.notice("Which option do you mean?");
    }
    chat.say(OWNER, "yes", None, unix_time());
    chat.notice("reply to its card");
    chat.reply(&card, "No.");
    assert_eq!(pane.result(), "n");
    chat.closed(&card, "Answered: No");
    chat.reply(&card, "yes");
    chat.notice("never typed into a shell");
}

fn a_double_tap_sends_one_answer(service: Service) {
    let (world, chat) = World::with(service);
    let pane = world.confirm("Push?");
    let card = chat.card("Push?");
    chat.tap(&card, "Yes");
    chat.tap(&card, "Yes");
    chat.notice("Nothing");
    assert_eq!(pane.result(), "y");
}

#[test]
fn with_both_services_the_first_answer_wins_and_both_cards_close() {
    let mut world = World::new();
    let (discord, telegram) = (world.add(Service::Discord), world.add(Service::Telegram));
    world.start();
    discord.wait_connected();
    let pane = world.confirm("Deploy?");
    let cards = [(&discord, discord.card("Deploy?")), (&telegram, telegram.card("Deploy?"))];
    discord.tap(&cards[0].1, "Yes");
    telegram.tap(&cards[1].1, "No");
    let (outcome, loser) = match pane.result().as_str() {
        "y" => ("Answered: Yes — by Owner (Discord)", &telegram),
        "n" => ("Answered: No — by Owner (Telegram)", &discord),
        other => panic!("{other}"),
    };
    loser.notice("Nothing");
    for (chat, card) in &cards {
        chat.closed(card, outcome);
    }
}

#[test]
fn an_answer_at_the_keyboard_closes_the_card() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    pane.keys(&["n", "Enter"]);
    chat.closed(&card, "No answer was sent from here");
}

#[test]
fn the_fallback_card_is_bound_to_its_screen_and_good_for_one_key() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(
        r#"printf '\033]2;Action Required\033\\'; stty -icanon -echo
        echo 'level ... 1'; until [ -e go ]; do sleep 0.05; done
        printf '\033[Hlevel ... 2\n'; read -sn1 a; printf '\033]2;done\033\\'; echo "got=[$a]""#,
    );
    let first = chat.card("level ... 1");
    assert_eq!(first.labels()[..2], ["Approve", "Deny"]);
    chat.reply(&first, "yes");
    chat.notice("Which key do you mean?");

    world.write("go", "");
    let second = chat.card("level ... 2");
    chat.tap(&first, "Approve");
    chat.notice("Nothing was sent");
    chat.tap(&second, "n");
    chat.tap(&second, "n");
    chat.closed(&second, "Pressed n");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("n", 1));
}

#[test]
fn a_bell_on_an_unreadable_screen_gets_the_fallback_card() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(r#"stty -icanon -echo; printf '~~ odd widget ~~\a\n'; a=$(dd bs=1 count=1 2>/dev/null | od -An -c | tr -d ' '); echo got=[$a]"#);
    chat.tap(&chat.card("odd widget"), "Deny");
    assert_eq!(pane.result(), "033");
}

#[test]
fn a_half_drawn_frame_gets_no_card_of_its_own() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(
        r#"stty -icanon -echo; printf '\033[?25l'; printf '─%.0s' {1..80}
        printf '\n Do you want to proceed?\n ❯ 1. Yes\n   2. Yes, always\n'; read -sn1
        printf '   3. No\n\n Esc to cancel · Tab to amend'; read -sn1 a; printf '\033[2J'; echo "got=[$a]""#,
    );
    pane.wait_for("Yes, always");
    pane.keys(&["x"]);
    let card = chat.card("Do you want to proceed?");
    assert_eq!(card.labels()[..3], ["Yes", "Yes, always", "No"]);
    chat.tap(&card, "No");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("3", 1));
}

#[test]
fn servers_come_and_go() {
    let mut world = World::new();
    let second = crate::support::tmux::Tmux::new(&world.path(""), "second.sock");
    world.config = format!(
        "[tmux]\nsockets = [{:?}, {:?}, '~/./tmux.sock']\n",
        world.tmux.socket, second.socket
    );
    let chat = world.add(Service::Telegram);
    world.start();
    world.wait_for_log("waiting for tmux");
    let pane = world.confirm("First?");
    second.spawn(&["new-session"], "read -p 'Second? [y/N] '");
    let card = chat.card("Second?");
    // The server ends with its only pane.
    chat.tap(&card, "Yes");
    chat.closed(&card, "Answered: Yes");
    wait_until("the second server to end", || second.try_run(&["has-session"]).is_none());
    chat.tap(&chat.card("First?"), "No");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("n", 2));
}

#[test]
fn a_look_that_tmux_breaks_off_is_taken_again() {
    let mut world = World::new();
    world.wrap(
        "tmux",
        r#"[ "$5" = source-file ] || exec tmux "$@"
commands=$(cat)
case $commands in
*copy-mode*) touch break ;;
*) rm break 2>/dev/null && { touch broken; echo 'server exited unexpectedly' >&2; exit 1; } ;;
esac
printf '%s\n' "$commands" | tmux "$@""#,
    );
    let chat = world.add(Service::Telegram);
    world.start();
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Answered: Yes");
    assert_eq!((pane.result().as_str(), world.path("broken").exists()), ("y", true));
}

#[test]
fn cards_and_replies_can_be_in_korean() {
    let mut world = World::new();
    world.config = "language = 'ko'\n".into();
    let chat = world.add(Service::Telegram);
    world.start();
    let pane = world.confirm("배포할까요?");
    let card = chat.card("배포할까요?");
    chat.reply(&card, "글쎄요");
    chat.notice("어느 선택지인가요?");
    chat.reply(&card, "네");
    chat.closed(&card, "답변 완료");
    assert_eq!(pane.result(), "y");
}
