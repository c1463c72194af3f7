//! Ten hosts of fifty panes, one of which is cut off in the middle of an answer.

use std::time::{Duration, Instant};

use crate::support::ssh::Host;
use crate::support::wait_until;
use crate::{add_quiet_panes, cpu, latency, resident, world_of};

const HOSTS: usize = 10;
const PANES: usize = 50;

pub fn run() {
    let (mut world, [chat, _telegram]) = world_of(1);
    let hosts: Option<Vec<Host>> =
        (0..HOSTS).map(|number| Host::add(&mut world, &format!("host{number}"))).collect();
    let Some(hosts) = hosts else { return };
    hosts.iter().for_each(|host| add_quiet_panes(&world, &host.tmux, PANES));
    let start = Instant::now();
    world.start();
    wait_until("every pane", || world.list()["sessions"].as_array().unwrap().len() > HOSTS * PANES);
    println!(
        "Ten hosts, start until all 500 panes have been read: {:.1} s",
        start.elapsed().as_secs_f64()
    );

    std::thread::sleep(Duration::from_secs(15));
    let clients = cpu::living_children(world.pid());
    let clients: Vec<u32> = clients
        .into_iter()
        .filter(|pid| {
            std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name == "ssh\n")
        })
        .collect();
    assert_eq!(clients.len(), HOSTS);
    let seconds = || {
        cpu::own(world.pid())
            + cpu::children(world.pid())
            + clients.iter().copied().map(cpu::own).sum::<f64>()
    };
    let used = cpu::rate(seconds, || std::thread::sleep(cpu::LONG / 2));
    println!(
        "Idle, the bridge and its ssh clients: {used:.2}% of a core; the bridge has {:.1} MB",
        resident(&world)
    );
    latency::lively("On a host", &world, &hosts[0].tmux, &chat);

    let pane = hosts[1].ask(
        "for n in 1 2; do read -r -n 1 -p \"Step $n? [y/n] \" a; echo; echo \"got=[$a]\"; done",
    );
    let card = chat.card("Step 1?");
    std::fs::write(&hosts[1].armed, "").unwrap();
    chat.read_first(&card);
    let tapped = Instant::now();
    chat.tap(&card, "Yes");
    std::thread::scope(|scope| {
        scope.spawn(|| latency::lively("While another is cut off", &world, &hosts[0].tmux, &chat));
        chat.closed(&card, "⚠");
        println!(
            "The answer that was cut off is reported as unconfirmed after {:.1} s",
            tapped.elapsed().as_secs_f64()
        );
    });
    std::fs::remove_file(&hosts[1].cut).unwrap();
    let back = Instant::now();
    chat.tap(&chat.card("Step 2?"), "No");
    println!("Its next prompt has a card {:.1} s after its return", back.elapsed().as_secs_f64());
    assert_eq!(pane.result(), "y|n");
}
