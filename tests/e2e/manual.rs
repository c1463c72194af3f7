//! The manual says what the binary does.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use crate::configuration::failure;
use crate::support::{Service, World, runs};

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

fn all(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn the_reference_has_every_key_and_no_other() {
    let (world, manual) = (World::new(), page("docs/configuration.md"));
    let example = manual.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    // The error for an unknown key lists the known ones.
    let check = |header: String, keys: &toml::Table| {
        world.write("probe.toml", format!("{header}\nunheard_of = 1"));
        let known = all(
            r"`(\w+)`",
            failure(&world, &["--config", "probe.toml"]).split_once("expected").unwrap().1,
        );
        assert_eq!(keys.keys().cloned().collect::<BTreeSet<_>>(), known, "{header}");
    };
    let top: toml::Table = example.parse().unwrap();
    check(String::new(), &top);
    for (name, value) in &top {
        match value {
            toml::Value::Table(keys) => check(format!("[{name}]"), keys),
            toml::Value::Array(tables) => check(
                format!("[[{name}]]"),
                &tables.iter().flat_map(|table| table.as_table().unwrap().clone()).collect(),
            ),
            _ => {}
        }
    }
    world.write("example.toml", example);
    world.output(&["--config", "example.toml", "rules"]);
}

/// Each command that has no commands of its own, and each that has flags, with its flags.
fn commands(world: &World, words: &[&str], found: &mut BTreeSet<(String, BTreeSet<String>)>) {
    let help = world.output(&[words, &["-h"]].concat());
    let mut flags = all(r"(?m)^ +(?:-\w, )?(--[\w-]+)", &help);
    flags.retain(|flag| !["--help", "--config", "--version"].contains(&flag.as_str()));
    let listed =
        help.split_once("Commands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    if !words.is_empty() && (listed.is_empty() || help.contains("[COMMAND]")) {
        found.insert((words.join(" "), flags));
    }
    for name in all(r"(?m)^  (\w+)", listed).iter().filter(|name| *name != "help") {
        commands(world, &[words, &[name]].concat(), found);
    }
}

#[test]
fn the_command_list_has_every_command_and_flag_and_no_other() {
    let ((world, chat), manual) = (World::with(Service::Telegram), page("docs/commands.md"));
    let mut real = BTreeSet::new();
    commands(&world, &[], &mut real);
    let rows = Regex::new(r"(?m)^\| `panetap((?: [a-z]+)+)([^`]*)`").unwrap();
    assert_eq!(
        rows.captures_iter(&manual)
            .map(|row| (row[1].trim().to_owned(), all(r"(--[\w-]+)", &row[2])))
            .collect::<BTreeSet<_>>(),
        real
    );

    chat.command("help", None);
    assert_eq!(all(r"`/(\w+)", &manual), chat.state().commands.iter().cloned().collect());
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for file in docs
        .chain(["README.md", "README.ko.md"].map(|name| root.join(name)))
        .filter(|file| file.extension().is_some_and(|end| end == "md"))
    {
        for link in all(r"\]\(([^):]+)\)", &std::fs::read_to_string(&file).unwrap()) {
            let (path, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let slug = |heading: &String| {
                heading.to_lowercase().replace([',', '`', ':'], "").replace(' ', "-")
            };
            let has_anchor = || {
                all(r"(?m)^#+ (.*)", &std::fs::read_to_string(&target).unwrap())
                    .iter()
                    .any(|heading| slug(heading) == anchor)
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {link}",
                file.display()
            );
        }
    }
}

#[test]
fn completions_manual_pages_and_the_version_need_no_configuration() {
    let world = World::new();
    world.write(".config/panetap/config.toml", "broken");
    world.write("complete", world.output(&["completions", "bash"]));
    let script = r#". "$0"; COMP_WORDS=(panetap serv); COMP_CWORD=1; _panetap panetap serv panetap; [ "$COMPREPLY" = service ]"#;
    assert!(runs(&["bash", "-c", script, &world.path("complete").display().to_string()]));
    assert!(world.output(&["man"]).contains(".TH panetap 1"));
    world.output(&["man", "man1"]);
    assert!(world.read("man1/panetap-undo.1").contains(r"\-\-redo"));
    assert_eq!(world.output(&["--version"]), format!("panetap {}\n", env!("CARGO_PKG_VERSION")));
}
