//! The board, the keypad, muting, pictures of the screen, `/new`, and quiet at the keyboard.

use crate::support::questions::confirm;
use crate::support::{Service, World, has, wait_until};

on_both_services!(
    the_board_is_kept_up_to_date_in_place,
    the_screen_comes_as_a_picture,
    an_unknown_command_or_session_gets_a_hint,
);

fn the_board_is_kept_up_to_date_in_place(service: Service) {
    let (mut world, chat) = World::with(service);
    let git = "git init -qb main shop; cd shop; git -c user.name=a -c user.email=a@b commit -qm 1 --allow-empty
               git worktree add -qb 장바구니 ../cart; mkdir src; cd src\n";
    let first = world.ask(&format!("{git}{}", confirm("One?")));
    chat.card("One?");
    world.ask(&format!("cd cart; {}", confirm("Two?")));
    world.ask("");
    chat.card("Two?");
    chat.command("board", None);
    let board = chat.card("Sessions: 2");
    let shown = board.text.split_once("shop\n").unwrap().1;
    assert!(
        shown.contains("needs input · main\n")
            && shown.contains("needs input · 장바구니")
            && !shown.contains("cart"),
        "{shown}"
    );

    // Messages go out in order, so the board's is stored by the time that this one is there.
    chat.tell("/help");
    chat.message(&["Commands"]);
    world.restart(&chat);
    first.keys(&["y", "Enter"]);
    let board =
        chat.once(&board, "the board to follow", |board| board.text.contains("Sessions: 1"));
    chat.tap(&board, "1");
    chat.tap(&chat.card_with("Show the prompt"), "Show the prompt");
    chat.message(&["moved further down", "Two?"]);
    chat.command("board", None);
    chat.closed(&board, "moved further down");
}

fn the_screen_comes_as_a_picture(service: Service) {
    let mut world = World::new();
    let chat = world.add(service);
    let pane = world.ask(r"printf '\e[48;2;1;200;3m 안녕 \e[0m┌─┐\n'");
    pane.wait_for("recording");
    world.start();
    chat.wait_connected();
    wait_until("the pane", || world.list()["sessions"][0]["state"].is_string());
    chat.command("screen", Some(&pane.id));
    if !has("a CJK font", !chat.message(&["The screen"]).text.contains("lacks a font")) {
        return;
    }
    let mut reader = png::Decoder::new(std::io::Cursor::new(chat.state().last_file.clone()))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let green = pixels.chunks(3).filter(|pixel| *pixel == [1, 200, 3]).count();
    assert!((6 * 12 * 12..6 * 12 * 23 - 50).contains(&green), "{green} green pixels");
}

#[test]
fn without_fonts_the_screen_comes_as_masked_text() {
    let mut world = World::new();
    world.write("fonts.conf", "<fontconfig><dir>/nowhere</dir></fontconfig>");
    world.env.push(("FONTCONFIG_FILE", world.path("fonts.conf").display().to_string()));
    let chat = world.add(Service::Telegram);
    world.ask("echo 안녕 PGPASSWORD=swordfish").wait_for("recording");
    world.start();
    chat.tell("/screen");
    assert!(chat.message(&["lacks a font"]).text.contains("안녕 PGPASSWORD=‹secret›"));
}

fn an_unknown_command_or_session_gets_a_hint(service: Service) {
    let (_world, chat) = World::with(service);
    for (text, hint) in [
        ("/dance", "no command /dance"),
        ("/screen nowhere", "no session named nowhere"),
        ("/clear", "/new starts one"),
        ("/get", "after the command"),
        ("/new", "`roots` under [sessions]"),
    ] {
        chat.tell(text);
        chat.notice(hint);
    }
    chat.command("help", None);
    // On Discord, the list takes two messages.
    chat.message(&["Commands"]);
    let commands = chat.state().commands.clone();
    assert!(!commands.is_empty());
    commands.iter().for_each(|name| _ = chat.message(&["Commands", &format!("/{name} ")]));
}

#[test]
fn the_keypad_sends_one_key_a_tap_and_can_be_put_away() {
    let (world, chat) = World::with(Service::Discord);
    let pane =
        world.ask("stty -icanon; for n in 1 2; do echo got=[$(dd bs=1 count=1 2>/dev/null)]; done");
    wait_until("the pane", || world.list()["sessions"][0]["state"].is_string());
    chat.tell("/keys");
    let first = chat.card("Keypad");
    chat.tap(&first, "2");
    let second = chat.card("got=[2]");
    chat.tap(&first, "3");
    chat.notice("no longer open");
    chat.tap(&second, "y");
    chat.insist(&chat.card("got=[y]"), "Put away", "put away");
    chat.closed(&first, "put away");
    assert_eq!(pane.result(), "2|y");
}

#[test]
fn the_keypad_says_why_a_restless_screen_gets_no_key() {
    let (world, chat) = World::with(Service::Telegram);
    world.ask("while :; do tr -dc a-z < /dev/urandom | head -c 40; echo; sleep 0.02; done");
    wait_until("the pane", || world.list()["sessions"][0]["state"].is_string());
    chat.tell("/keys");
    chat.message(&["keeps changing"]);
}

#[test]
fn a_keypad_that_has_given_up_stays_away_from_a_screen_that_waits() {
    let (world, chat) = World::with(Service::Telegram);
    world.ask(
        r"clear; printf '

Press any key to continue'
          while :; do printf '7[H%s8' $(tr -dc a-z < /dev/urandom | head -c 40); sleep 0.02; done &
          read -rsn1",
    );
    wait_until("the pane", || world.list()["sessions"][0]["state"].is_string());
    chat.tell("/keys");
    let keypad = chat.message(&["keeps changing"]);
    world.confirm("Later?");
    chat.card("Later?");
    let keypads = chat.messages().into_iter().filter(|own| own.text.contains("Keypad"));
    assert_eq!(keypads.map(|own| own.id).collect::<Vec<_>>(), [keypad.id]);
}

#[test]
fn a_muted_sessions_prompts_make_no_sound() {
    let (mut world, chat) = World::with(Service::Telegram);
    world.ask(&["One?", "Two?", "Three?"].map(confirm).concat());
    let first = chat.card("One?");
    chat.reply(&first, "/mute");
    chat.notice("Muted");
    world.wait_until_stored(&first);
    world.restart(&chat);
    chat.tap(&chat.card("One?"), "Yes");
    let second = chat.card("Two?");
    chat.reply(&first, "/unmute");
    chat.notice("rings again");
    chat.tap(&second, "Yes");
    assert_eq!(
        [first, second, chat.card("Three?")].map(|card| card.is_silent),
        [false, true, false]
    );
}

#[test]
fn a_prompt_that_is_answered_at_the_keyboard_rings_no_phone_unless_away() {
    let (world, chat) = World::with_threads(Service::Telegram, "[sessions]\ngrace = '10m'");
    let wait = "dd bs=1 count=1 >/dev/null 2>&1\n";
    let pane = world.ask(&format!("{wait}{}", ["One?", "Two?"].map(confirm).concat()));
    let keyboard = world.attach();
    keyboard.keys(&["Enter"]);
    world.prompt("One?");
    keyboard.keys(&["n", "Enter"]);
    world.prompt("Two?");
    chat.tell("/pending");
    chat.card("Waiting for you: 1");
    assert_eq!((chat.messages().len(), chat.state().threads.len()), (1, 0));

    chat.tell("/away");
    chat.tap(&chat.card_with("Yes"), "Yes");
    assert_eq!(pane.result(), "n|y");
    assert_eq!(chat.messages().len(), 2);
}

#[test]
fn new_starts_only_under_a_root_and_keeps_the_bots_token_from_the_agent() {
    let mut world = World::new();
    world.config = "[sessions]\nroots = ['~/src']\n[exclude]\nfolders = ['~/src/private']
        [[agent]]\nname = 'one'\ncommand = 'echo \"$PWD $OWN_KEY [$DISCORD_BOT_TOKEN]\" > ~/started; exec sleep 600'
        [[agent]]\nname = 'broken'\ncommand = 'false'\n".into();
    let chat = world.add(Service::Discord);
    world.env.extend([("OWN_KEY", "kept".into()), ("DISCORD_BOT_TOKEN", chat.token().into())]);
    for folder in ["src/my 앱; $(x)", "src/private", "outside"] {
        world.write(&format!("{folder}/file"), "");
    }
    std::os::unix::fs::symlink(world.path("outside"), world.path("src/link")).unwrap();
    world.start();
    chat.wait_connected();
    for folder in ["../outside", "link", "link/new", "~", "/etc", "private"] {
        chat.tell(&format!("/new one {folder}"));
        chat.notice("There is no folder");
    }
    chat.tell("/new broken src");
    chat.notice("ended as soon as it had started");
    chat.tell("/new");
    chat.tap(&chat.card("Which agent?"), "one");
    let folders = chat.card("in which folder?");
    assert_eq!(folders.labels().len(), 3, "{:?}", folders.labels());
    chat.tap(&folders, "src/my");
    chat.message(&["one has started", "attach -t", "one · "]);
    assert_eq!(
        world.read("started"),
        format!("{} kept []\n", world.path("src/my 앱; $(x)").display())
    );
    assert_eq!(std::fs::read_dir(world.path(".local/state/panetap/starts")).unwrap().count(), 0);
}
