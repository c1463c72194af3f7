//! The labelled screens of `fixtures/screens`. Its README describes the format.

#![allow(dead_code, reason = "each test uses a part")]

use std::fs;
use std::path::{Path, PathBuf};

use pane_parser::{Facts, Profiles, Reading, Screen, State};
use serde::Deserialize;

pub struct Fixture {
    /// `program/screen`
    pub name: String,
    pub capture: Vec<u8>,
    pub label: Label,
}

#[derive(Deserialize)]
pub struct Label {
    pub program: String,
    #[serde(default)]
    pub facts: Facts,
    pub state: String,
    pub kind: Option<String>,
    pub question: Option<String>,
    #[serde(default)]
    pub context_contains: Vec<String>,
    #[serde(default)]
    pub options: Vec<Row>,
    pub highlighted: Option<usize>,
    pub complete: Option<bool>,
    #[serde(default)]
    pub lettered: bool,
    pub known_fault: Option<String>,
}

#[derive(Deserialize)]
pub struct Row {
    pub label: String,
    pub checked: Option<bool>,
}

impl Fixture {
    pub fn read(&self) -> State {
        read(&self.capture, &self.label.facts).state
    }
}

pub fn read(capture: &[u8], facts: &Facts) -> Reading {
    pane_parser::read(&Screen::decode(capture).unwrap(), facts, Profiles::built_in())
}

pub fn all() -> Vec<Fixture> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/screens");
    let files = entries(&root).into_iter().filter(|path| path.is_dir()).flat_map(|d| entries(&d));
    let load = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        let capture = fs::read(path.with_extension("ansi"))
            .or_else(|_| fs::read(path.with_extension("txt")))
            .unwrap_or_else(|error| panic!("{name} has no screen: {error}"));
        let label = serde_json::from_slice(&fs::read(&path).unwrap())
            .unwrap_or_else(|error| panic!("{name} has a faulty label: {error}"));
        Fixture { name, capture, label }
    };
    let all: Vec<Fixture> =
        files.filter(|path| path.extension().is_some_and(|e| e == "json")).map(load).collect();
    assert!(!all.is_empty(), "no fixtures in {}", root.display());
    all
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    paths.sort();
    paths
}
