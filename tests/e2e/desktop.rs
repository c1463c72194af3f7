//! The desktop's notifications and tray icon, on a private D-Bus with dunst.

use std::process::Stdio;

use crate::support::{Stopped, World, has, runs, wait_for, wait_until};
use crate::text::dialog;

/// dunst shows a notification's actions in a menu. This one notes them, and picks what `pick` names.
const MENU: &str = "tee ~/menu | grep -F \"$(cat ~/pick)\" | head -n 1";

fn spawn(world: &World, line: &str) -> Stopped {
    Stopped(world.shell(&format!("exec {line}")).stderr(Stdio::null()).spawn().unwrap())
}

fn output(world: &World, line: &str) -> String {
    String::from_utf8(world.shell(line).output().unwrap().stdout).unwrap()
}

fn call(world: &World, service: &str, method: &str) -> String {
    output(world, &format!("dbus-send --session --print-reply --dest={service} {method}"))
}

fn names(world: &World) -> String {
    call(world, "org.freedesktop.DBus", "/ org.freedesktop.DBus.ListNames")
}

fn start_desktop(world: &mut World) -> Option<[Stopped; 3]> {
    has(
        "dunst, D-Bus and Xvfb",
        runs(&["sh", "-c", "command -v dunst && command -v dbus-daemon && command -v Xvfb"]),
    )
    .then_some(())?;
    let screen = spawn(world, "Xvfb -nolisten tcp -displayfd 1 > display");
    let display = wait_for("Xvfb", || Some(world.read("display").strip_suffix('\n')?.to_owned()));
    let address = format!("unix:path={}", world.path("bus").display());
    let bus = spawn(world, &format!("dbus-daemon --session --nofork --address={address}"));
    wait_until("the bus", || world.path("bus").exists());
    world.env.extend([("DISPLAY", format!(":{display}")), ("DBUS_SESSION_BUS_ADDRESS", address)]);
    world.write_script("choose", MENU);
    world.write(
        "dunstrc",
        format!("[global]\nmarkup = full\ndmenu = {}\n", world.path("choose").display()),
    );
    let dunst = spawn(world, "dunst -config dunstrc -print > shown");
    wait_until("dunst", || names(world).contains("org.freedesktop.Notifications"));
    world.wrap("xdg-open", "echo \"$1\" > ~/opened");
    Some([dunst, bus, screen])
}

fn wait_for_notifications(world: &World, count: usize) {
    wait_until("the notifications", || {
        output(world, "dunstctl count displayed").trim() == count.to_string()
    });
}

fn pick(world: &World, label: &str) {
    world.write("pick", format!("#{label} "));
    output(world, "dunstctl context");
}

#[test]
fn a_notification_answers_a_plain_prompt_and_a_click_on_it_only_opens_the_page() {
    let mut world = World::new();
    let Some(_desktop) = start_desktop(&mut world) else { return };
    world.config = "[sessions]\ngrace = '10m'".into();
    world.start();
    let _keyboard = crate::desk::at_work(&world);
    let pane = world.confirm("Ship <b>it</b> & go?");
    wait_for_notifications(&world, 1);
    assert!(
        world.read("shown").contains("Ship &lt;b&gt;it&lt;/b&gt; &amp; go?"),
        "{}",
        world.read("shown")
    );
    pick(&world, "Yes");
    assert_eq!(pane.result(), "y");
    assert!(world.read("menu").contains("#No "));
    wait_until("the audit trail", || world.output(&["log"]).contains("by the desktop"));

    wait_for_notifications(&world, 0);
    let pane = world.confirm("Restart?");
    wait_for_notifications(&world, 1);
    output(&world, "dunstctl action 0");
    wait_until("the page", || world.read("opened").contains("/#card/"));
    world.output(&["answer", world.prompt("Restart?")["id"].as_str().unwrap(), "no"]);
    assert_eq!(pane.result(), "n");

    wait_for_notifications(&world, 0);
    let pane = dialog(&world, "git push --force", "Proceed?", &["Yes", "No"]);
    wait_for_notifications(&world, 1);
    world.write("menu", "");
    pick(&world, "Yes");
    wait_until("the menu", || world.read("menu").contains("#Open the page"));
    assert_eq!(world.read("menu").lines().count(), 1);
    pane.keys(&["2"]);
    wait_for_notifications(&world, 0);
}

#[test]
fn the_tray_lists_what_waits_and_nobody_who_is_away_is_notified() {
    let mut world = World::new();
    let Some(_desktop) = start_desktop(&mut world) else { return };
    world.start();
    let tray = wait_for("the tray", || {
        names(&world).split('"').find(|own| own.contains("StatusNotifierItem")).map(str::to_owned)
    });
    let title = "/StatusNotifierItem org.freedesktop.DBus.Properties.Get string:org.kde.StatusNotifierItem string:Title";
    world.confirm("Drop the_table?");
    world.confirm("Restart?");
    crate::alarms::sync(&world, &[], "exit 1");
    wait_until("the count", || call(&world, &tray, title).contains("Waiting: 3"));
    let menu = call(
        &world,
        &tray,
        "/MenuBar com.canonical.dbusmenu.GetLayout int32:0 int32:-1 array:string:label",
    );
    assert!(menu.contains("Drop the__table? — bash") && menu.contains("Open the page"), "{menu}");
    call(&world, &tray, "/StatusNotifierItem org.kde.StatusNotifierItem.Activate int32:0 int32:0");
    wait_until("the page", || world.read("opened").starts_with("http://127.0.0.1"));
    assert!(!world.read("shown").contains("Restart?"));
    world.crash();
    wait_until("the tray to go", || !names(&world).contains(&tray));
}

#[test]
fn a_server_starts_no_process_for_a_desktop() {
    let (world, _) = crate::page::started();
    world.confirm("Deploy?");
    world.prompt("Deploy?");
    let children = output(&world, &format!("ps -o args= --ppid {}", world.pid()));
    assert!(!children.contains(" desktop") && !world.read("log").contains("tray"), "{children}");
}
