//! Real agents, run offline by the rigs in `tests/rigs`.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{Pane, World, has, runs, wait_for};

/// One agent in one pane. It is stopped when this is dropped.
pub struct Agent {
    pub pane: Pane,
    /// The rig's command, up to its verb.
    rig: Vec<String>,
    project: PathBuf,
    is_claude: bool,
}

/// Where `scripts/test` installs `tests/rigs/package.json`.
pub fn node_modules() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/agents/node_modules")
}

fn installed(program: &str) -> Option<String> {
    let crush = node_modules().join("../../crush/bin/crush");
    if program == "crush" && !crush.exists() {
        eprintln!("skipped: scripts/test installs Crush only where micromamba is");
        return None;
    }
    let binary = if program == "crush" { crush } else { node_modules().join(".bin").join(program) };
    let is_usable = has(
        "Linux with user namespaces, and `ip`",
        runs(&["unshare", "-rnm", "ip", "link", "set", "lo", "up"]),
    ) && has(&format!("{program}, which scripts/test installs"), binary.exists());
    is_usable.then(|| text(&binary))
}

fn text(path: &Path) -> String {
    path.display().to_string()
}

impl Agent {
    /// `up` are options for the rig, and `arguments` for Claude Code.
    pub fn claude(world: &World, up: &[&str], arguments: &[&str]) -> Option<Agent> {
        let mut agent = Agent::claude_rig(world, up)?;
        agent.pane.id = agent
            .rig(&[&["launch", "--socket", &text(&world.tmux.socket), "--"], arguments].concat());
        Some(agent)
    }

    /// The rig alone, for a test that starts Claude Code itself.
    pub fn claude_rig(world: &World, up: &[&str]) -> Option<Agent> {
        let binary = installed("claude")?;
        let agent = Agent::new(world, "claude", &[]);
        agent.rig(
            &[&["up", "--claude", &binary, "--project", &text(&world.path("app"))], up].concat(),
        );
        Some(agent)
    }

    /// The rig alone, and a bridge whose `/new` starts Claude Code in it.
    pub fn claude_for_new(world: &mut World) -> Option<Agent> {
        let claude = Agent::claude_rig(world, &[])?;
        let command = format!("exec python3 {} exec", claude.rig_command());
        world.config += &format!(
            "[sessions]\nroots = ['~/app']\n[[agent]]\nname = 'claude'\ncommand = '{command}'\n"
        );
        Some(claude)
    }

    /// What the rig's `report` would print. That starts Python, which is too slow for polling.
    fn records(&self) -> Vec<Value> {
        let read = |name| std::fs::read(self.project.with_file_name(name)).unwrap_or_default();
        let log = read(if self.is_claude { "log/received.jsonl" } else { "received.jsonl" });
        let records = serde_json::Deserializer::from_slice(&log).into_iter::<Value>();
        // The last line may be half written, and the first ones are from earlier scenarios.
        let records = records.map_while(Result::ok);
        if !self.is_claude {
            return records.skip_while(|record| record["event"] != "user").collect();
        }
        let state: Value = serde_json::from_slice(&read("rig.json")).unwrap();
        records.skip(state["mark"].as_u64().unwrap_or(0) as usize).collect()
    }

    /// The messages that the model has been sent, as they arrived.
    pub fn messages(&self) -> Vec<String> {
        let text = |record: &Value| Some(record["text"].as_str()?.trim().to_owned());
        self.records().iter().filter_map(text).collect()
    }

    pub fn rig_command(&self) -> String {
        self.rig.iter().map(|word| format!("\"{word}\" ")).collect()
    }

    /// Any agent but Claude Code.
    pub fn other(world: &World, program: &str) -> Option<Agent> {
        let mut agent = Agent::other_rig(world, program)?;
        agent.launch();
        Some(agent)
    }

    /// Its home is `rig/home`. Nothing runs yet.
    pub fn other_rig(world: &World, program: &str) -> Option<Agent> {
        let binary = installed(program)?;
        let node =
            Command::new("node").args(["-p", "path.dirname(process.execPath)"]).output().unwrap();
        let node = String::from_utf8_lossy(&node.stdout);
        let agent = Agent::new(world, "agents", &["--work"]);
        agent.rig(&[
            "up",
            program,
            "--socket",
            &text(&world.tmux.socket),
            "--bin",
            &binary,
            "--path",
            node.trim(),
        ]);
        Some(agent)
    }

    pub fn launch(&mut self) {
        let socket = text(&self.pane.tmux.socket);
        let place = if self.is_claude { &["--socket", &socket][..] } else { &[] };
        self.pane.id = self.rig(&[&["launch"], place].concat());
    }

    /// Any of the four, in a pane, with or without panetap's hooks.
    pub fn start(world: &World, program: &str, has_hooks: bool, up: &[&str]) -> Option<Agent> {
        let mut agent = Agent::any_rig(world, program, up)?;
        if has_hooks {
            Agent::install_hooks(world, program);
        }
        agent.launch();
        Some(agent)
    }

    /// Only Claude Code's rig takes options.
    pub fn any_rig(world: &World, program: &str, up: &[&str]) -> Option<Agent> {
        if program == "claude" {
            Agent::claude_rig(world, up)
        } else {
            Agent::other_rig(world, program)
        }
    }

    /// Starts the agent once more, with the same home and folder.
    pub fn second_pane(&self) -> Pane {
        match self.is_claude {
            true => {
                self.pane.tmux.spawn(&["new-session", "-x", "80", "-y", "40"], &self.command_line())
            }
            false => Pane { tmux: self.pane.tmux.clone(), id: self.rig(&["split"]) },
        }
    }

    /// A shell's command that runs the agent in its rig, with any arguments that follow.
    pub fn command_line(&self) -> String {
        format!("exec python3 {} exec --", self.rig_command())
    }

    /// As its user would, from its own home.
    pub fn install_hooks(world: &World, program: &str) {
        let mut install =
            world.panetap(&["hook", "install", program, "--config", ".config/panetap/config.toml"]);
        assert!(install.env("HOME", world.path("rig/home")).output().unwrap().status.success());
    }

    fn new(world: &World, kind: &str, flags: &[&str]) -> Agent {
        let script = format!("{}/tests/rigs/{kind}/rig.py", env!("CARGO_MANIFEST_DIR"));
        let rig = [&[script.as_str()], flags, &[&text(&world.path("rig"))]]
            .concat()
            .into_iter()
            .map(str::to_owned)
            .collect();
        let pane = Pane { tmux: world.tmux.clone(), id: String::new() };
        Agent { pane, rig, project: world.path("rig/project"), is_claude: kind == "claude" }
    }

    #[track_caller]
    pub fn rig(&self, arguments: &[&str]) -> String {
        let output = Command::new("python3").args(&self.rig).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Returns once the scenario's prompt is on the screen.
    pub fn play(&self, scenario: &str) {
        self.rig(&[if self.is_claude { "goto" } else { "scenario" }, scenario]);
    }

    /// Waits until the model has been sent `text`, and gives all that it has been sent.
    #[track_caller]
    pub fn received(&self, text: &str) -> String {
        let report = || Value::from(self.records()).to_string().replace('\\', "");
        wait_for(&format!("the model to receive {text:?}"), || {
            Some(report()).filter(|report| report.contains(text))
        })
    }

    /// Waits until a request holds `text`, in a part of any role.
    #[track_caller]
    pub fn was_told(&self, text: &str) -> String {
        let request = self.project.with_file_name(if self.is_claude {
            "log/last_request.json"
        } else {
            "last_request.json"
        });
        wait_for(&format!("a request with {text:?}"), || {
            std::fs::read_to_string(&request).ok().filter(|request| request.contains(text))
        })
    }

    pub fn file(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.project.join(name)).ok()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("--- the agent's pane\n{}", self.pane.screen());
        }
        _ = Command::new("python3")
            .args(&self.rig)
            .arg(if self.is_claude { "down" } else { "stop" })
            .output();
    }
}
