//! The rules of `docs/architecture.md` that the compiler does not keep by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

/// A module's path from the root of its crate.
type Module = Vec<String>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The source of each module of a crate, without its comments and its tests.
fn modules(folder: &Path, parent: &[String]) -> BTreeMap<Module, String> {
    let comments = Regex::new(r"(?m)^\s*//.*|(?s)#\[cfg\(test\)\]\nmod tests \{.*").unwrap();
    let mut found = BTreeMap::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let is_test = ["tests", "simulation", "stories"].contains(&name.as_str());
        let is_parent = ["mod", "lib", "main"].contains(&name.as_str());
        let module = if is_parent { parent.to_vec() } else { [parent, &[name]].concat() };
        if is_test || path.join("Cargo.toml").exists() {
            continue;
        } else if path.is_dir() {
            found.extend(modules(&path, &module));
        } else if path.extension().is_some_and(|end| end == "rs") {
            let source = std::fs::read_to_string(&path).unwrap();
            found.insert(module, comments.replace_all(&source, "").into_owned());
        }
    }
    found
}

/// Each path in the source that starts with one of these words. A group in braces is spelt out.
fn paths(source: &str, starts: &str) -> Vec<Module> {
    let path = Regex::new(&format!(r"[^:\w]((?:{starts})(?:::\w+)*::)(\w+|\{{[^}}]*\}})")).unwrap();
    let mut found = Vec::new();
    for parts in path.captures_iter(source) {
        for end in parts[2].trim_matches(['{', '}']).split(',').map(str::trim) {
            found.push(format!("{}{end}", &parts[1]).split("::").map(str::to_owned).collect());
        }
    }
    found
}

/// The modules that a module imports from. A name that is re-exported counts for where it is from.
fn imports(module: &Module, all: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let resolve = |path: Module| {
        let mut at = module.clone();
        for step in path {
            let child = [&at[..], std::slice::from_ref(&step)].concat();
            match step.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                _ if all.contains_key(&child) => at = child,
                _ => {
                    let from = paths(&all[&at], r"[a-z_]+")
                        .into_iter()
                        .find(|path| path.ends_with(&child[at.len()..]));
                    let from = from.map(|path| [&at[..], &path[..1]].concat());
                    return from.filter(|from| all.contains_key(from)).unwrap_or(at);
                }
            }
        }
        at
    };
    paths(&all[module], "crate|super").into_iter().map(resolve).collect()
}

/// The folders that can be reached from themselves, through the imports among their siblings.
fn folders_in_cycles(all: &BTreeMap<Module, String>) -> Vec<String> {
    let mut arrows: BTreeMap<Module, BTreeSet<Module>> = BTreeMap::new();
    for from in all.keys() {
        for to in imports(from, all) {
            if let Some(depth) = from.iter().zip(&to).position(|(one, other)| one != other) {
                arrows.entry(from[..=depth].to_vec()).or_default().insert(to[..=depth].to_vec());
            }
        }
    }
    let is_in_cycle = |start: &&Module| {
        let mut reached = BTreeSet::new();
        let mut next: Vec<&Module> = arrows[*start].iter().collect();
        while let Some(module) = next.pop() {
            if reached.insert(module) {
                next.extend(arrows.get(module).into_iter().flatten());
            }
        }
        reached.contains(*start)
    };
    let is_folder = |module: &&Module| {
        all.keys().any(|other| other.len() > module.len() && other.starts_with(module))
    };
    arrows.keys().filter(is_folder).filter(is_in_cycle).map(|module| module.join("/")).collect()
}

#[test]
fn no_import_cycle_runs_through_a_folder() {
    for folder in ["bridge", "bridge/engine", "bots/src"] {
        assert_eq!(folders_in_cycles(&modules(&root().join(folder), &[])), [""; 0], "{folder}");
    }
}

#[test]
fn a_cycle_through_a_re_export_is_found() {
    let sources = [
        ("", " pub use c::Thing;"),
        ("a", ""),
        ("a/x", " use crate::{Other, Thing};"),
        ("b", " super::a::x::f()"),
        ("c", " use crate::b::G;"),
    ];
    let module = |path: &str| path.split_terminator('/').map(str::to_owned).collect();
    let all = sources.map(|(path, source)| (module(path), source.to_owned()));
    assert_eq!(folders_in_cycles(&all.into()), ["a"]);
}

#[test]
fn the_engine_depends_on_nothing_that_does_io() {
    let arguments = "tree --locked --package panetap-engine --edges normal --prefix none";
    let cargo = std::env::var_os("CARGO").map_or(PathBuf::from("cargo"), PathBuf::from);
    let tree = Command::new(cargo).args(arguments.split(' ')).current_dir(root()).output().unwrap();
    assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let tree = String::from_utf8(tree.stdout).unwrap();
    assert!(tree.contains("panetap-bots"), "{tree}");
    for name in ["tokio", "sqlx", "reqwest", "serenity", "teloxide"] {
        assert!(!tree.lines().any(|line| line.starts_with(name)), "the engine depends on {name}");
    }
}

#[test]
fn the_engine_reads_no_file_and_no_clock() {
    let io = Regex::new(r"std::(fs|net|process|env|thread)\b|SystemTime|Instant|Timestamp::now")
        .unwrap();
    let all = modules(&root().join("bridge/engine"), &[]);
    assert!(all.contains_key(&vec!["dispatch".to_owned()]));
    for (module, source) in all {
        assert_eq!(io.find(&source).map(|found| found.as_str()), None, "{module:?}");
    }
}
