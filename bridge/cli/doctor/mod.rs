//! `panetap doctor` prints a line for each check, and the fix for each fault. It changes nothing.

mod crontab;
mod hooks;
mod phone;
mod round_trip;

use std::collections::BTreeMap;
use std::io::{ErrorKind, IsTerminal};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bots::{Audience, visible};
use engine::secrets::Masker;
use futures_util::future::join_all;
use pane_parser::Screen;
use tokio::net::UnixStream;

use crate::agents::install;
use crate::apps::Catalog;
use crate::config::{Bot, ChatService, Config};
use crate::protocol::{self, HealthReport, SOCKET};
use crate::runtime::pairing::qr_code;
use crate::runtime::say;
use crate::screenshot;
use crate::store::{DATABASE, OlderFormat, Pairings, Store};
use crate::tmux::{self, PaneEntry, Server, ServerFault};

enum CheckResult {
    Fine(String),
    /// The checked part works, but could do more.
    Note(String),
    Fault(String),
}

struct Doctor {
    masker: Masker,
    is_healthy: bool,
}

/// Gives true if no check has found a fault.
pub async fn run(path: Option<&Path>) -> bool {
    let config = Config::load(path).and_then(|config| config.check().map(|()| config));
    let mut doctor = Doctor {
        masker: config.as_ref().map(Config::masker).unwrap_or_default(),
        is_healthy: true,
    };
    let has_tmux = tmux::check_installed();
    let can_type = has_tmux.is_ok();
    doctor.print("tmux", has_tmux.map(|()| CheckResult::Fine("3.2 or newer".into())));
    if can_type {
        doctor.print(
            "round trip",
            round_trip::run().await.map(|()| {
                CheckResult::Fine("a prompt in a scratch pane was read and answered".into())
            }),
        );
    }
    doctor.print("git", Ok(check_git()));
    doctor.print("fonts", check_fonts());
    for agent in install::present() {
        doctor.print(&format!("hooks of {}", agent.name()), hooks::check(agent, path));
    }
    if let Some(finding) = crontab::check() {
        doctor.print("crontab", Ok(finding));
    }
    match config.and_then(|config| Ok((config.state_dir()?, config))) {
        Ok((state_dir, config)) => doctor.check_configured(&config, &state_dir).await,
        Err(error) => doctor
            .print("configuration", Err(error.context("mend this, and the other checks can run"))),
    }
    doctor.is_healthy
}

impl Doctor {
    async fn check_configured(&mut self, config: &Config, state_dir: &Path) {
        self.print("configuration", check_file(config));
        for fault in Catalog::load(Some(&config.apps_folder())).faults {
            self.print("app", Ok(CheckResult::Fault(fault)));
        }
        let store = open_store(state_dir).await;
        self.print(
            "database",
            Ok(match &store {
                Ok(store) => CheckResult::Fine(if store.is_some() {
                    state_dir.join(DATABASE).display().to_string()
                } else {
                    "none yet".into()
                }),
                Err(error) => CheckResult::Fault(format!("{error:#}")),
            }),
        );
        let bridge = protocol::health(state_dir).await;
        let finding = match &bridge {
            Some(report) => check_bridge(report),
            None => explain_silence(state_dir).await,
        };
        self.print("bridge", Ok(finding));
        if let Some(page) = bridge.as_ref().and_then(|report| report.page.as_ref()) {
            let (finding, address) = phone::check(config, page).await;
            self.print("page on a phone", Ok(finding));
            // Output that goes to a file or a pipe is of no use to a camera.
            address.filter(|_| std::io::stdout().is_terminal()).inspect(|own| say(&qr_code(own)));
        }
        for name in bridge.iter().flat_map(|report| &report.closed_folders) {
            let fix = "answer the dialog on the Mac, or allow panetap under Privacy & Security, Files & Folders";
            let text =
                format!("the service may not use it, so undo, /get and /new fail there: {fix}");
            self.print(&format!("~/{name}"), Ok(CheckResult::Note(text)));
        }
        for (agent, fault) in bridge.iter().flat_map(|report| &report.transcript_faults) {
            let text = format!(
                "{fault}, so its screen serves alone. Its format may have changed: look for a newer panetap"
            );
            self.print(&format!("transcripts of {agent}"), Ok(CheckResult::Note(text)));
        }

        let store = store.unwrap_or_default();
        for bot in ChatService::ALL.map(|chat| config.bot(chat)) {
            match check_chat(&bot, store.as_ref(), bridge.as_ref()).await {
                Ok(findings) => findings
                    .into_iter()
                    .for_each(|finding| self.print(&bot.service.title(), Ok(finding))),
                Err(error) => self.print(&bot.service.title(), Err(error)),
            }
        }
        self.check_servers(config, bridge.as_ref()).await;
    }

    async fn check_servers(&mut self, config: &Config, bridge: Option<&HealthReport>) {
        let servers = Server::all(config).unwrap_or_default();
        let mut known = BTreeMap::new();
        for (server, listed) in servers.iter().zip(join_all(servers.iter().map(tmux::list)).await) {
            let name = server.id.name();
            let first_pane = listed.as_ref().ok().and_then(|panes| panes.first());
            let twin = first_pane.and_then(|PaneEntry { id, .. }| {
                known.insert((id.server_pid, id.server_started, id.pid), name)
            });
            let outage = bridge.and_then(|bridge| bridge.outages.get(name));
            let finding = match (listed, twin, outage) {
                (Err(ServerFault::Unreachable(cause)), ..) => {
                    CheckResult::Fault(format!("unreachable: {cause}"))
                }
                (_, Some(twin), _) => CheckResult::Fault(format!(
                    "this is the same server as {twin}, so each prompt gets two cards: remove either"
                )),
                (.., Some(cause)) => CheckResult::Fault(format!(
                    "this shell reaches it and the running bridge does not yet. That tries again within five minutes, or when you restart it. If a host stays out, give the bridge the same SSH_AUTH_SOCK. It says: {cause}"
                )),
                (Ok(panes), ..) => CheckResult::Fine(format!("panes: {}", panes.len())),
                (Err(ServerFault::Absent), ..)
                    if config.spare_socket().as_deref() == Some(name) =>
                {
                    continue;
                }
                (Err(ServerFault::Absent), ..) => {
                    CheckResult::Note("no tmux server runs there yet; panetap waits for one".into())
                }
            };
            self.print(name, Ok(finding));
        }
    }

    fn print(&mut self, check: &str, finding: Result<CheckResult>) {
        let (mark, text) =
            match finding.unwrap_or_else(|error| CheckResult::Fault(format!("{error:#}"))) {
                CheckResult::Fine(text) => ("ok", text),
                CheckResult::Note(text) => ("note", text),
                CheckResult::Fault(text) => {
                    self.is_healthy = false;
                    ("FAULT", text)
                }
            };
        say(&visible(&self.masker.mask(&format!("{mark:5} {check}: {}", text.replace('\n', " ")))));
    }
}

fn check_file(config: &Config) -> Result<CheckResult> {
    let Ok(data) = config.file.metadata() else {
        return Ok(CheckResult::Fine("the defaults; `panetap setup` writes a file".into()));
    };
    let has_token = ChatService::ALL.into_iter().any(|chat| config.file_has_token(chat));
    let file = config.file.display().to_string();
    ensure!(
        !has_token || data.permissions().mode() & 0o077 == 0,
        "others can read its token: run `chmod 600 {}`",
        shell_words::quote(&file)
    );
    Ok(CheckResult::Fine(file))
}

async fn open_store(state_dir: &Path) -> Result<Option<Store>> {
    let nearest = state_dir.ancestors().find(|folder| folder.exists()).unwrap_or(state_dir);
    tempfile::tempfile_in(nearest).with_context(|| {
        format!("cannot write to {}: make room, or choose another `state_dir`", nearest.display())
    })?;
    let open = async {
        let Some(store) = Store::open_beside(state_dir).await? else { return Ok(None) };
        store.check().await.map(|()| Some(store))
    };
    let file = state_dir.join(DATABASE);
    match open.await {
        Err(error) if !error.is::<OlderFormat>() => Err(error.context(format!(
            "stop panetap and move {} aside, which forgets pairings and history, or use the version that wrote it",
            file.display()
        ))),
        opened => opened,
    }
}

fn check_bridge(bridge: &HealthReport) -> CheckResult {
    match bridge {
        HealthReport { version, .. } if version != env!("CARGO_PKG_VERSION") => {
            CheckResult::Note(format!(
                "version {version} is still running: restart it, as with `panetap service install`"
            ))
        }
        HealthReport { refused: Some(cause), .. } => {
            CheckResult::Fault(format!("it has kept its old configuration: {cause}"))
        }
        HealthReport { page: Some(page), .. } => {
            CheckResult::Fine(format!("running; the local page is {page}"))
        }
        _ => CheckResult::Fault("its page is off: choose another `listen` under [web]".into()),
    }
}

async fn explain_silence(state_dir: &Path) -> CheckResult {
    match UnixStream::connect(state_dir.join(SOCKET)).await.map_err(|error| error.kind()) {
        Ok(_) => CheckResult::Fault("it is running, and does not respond: restart it".into()),
        Err(ErrorKind::InvalidInput) => CheckResult::Fault(
            "the path of its socket is too long: choose a shorter `state_dir`".into(),
        ),
        Err(_) => CheckResult::Note(
            "not running: start `panetap`, or run `panetap service install`".into(),
        ),
    }
}

async fn check_chat(
    bot: &Bot,
    store: Option<&Store>,
    bridge: Option<&HealthReport>,
) -> Result<Vec<CheckResult>> {
    let Some(connector) = bot.connector()? else {
        return Ok(bot.lacks_token().map(CheckResult::Fault).into_iter().collect());
    };
    let paired = match store {
        Some(store) => store.pairings(bot.service.name()).await?,
        None => Pairings::default(),
    };
    let users = bot.allow.iter().map(|(user, _)| user).chain(&paired.users).cloned().collect();
    let audience =
        Audience { users, chat: bot.chat.clone().or(paired.chat), ..Audience::default() };
    let mut found = connector.inspect(&audience).await.map_err(with_fix)?;
    // A running bridge polls the bot itself, so it knows of any other program that does.
    let polling_fault = match bridge {
        _ if !found.faults.is_empty() => None,
        Some(bridge) => bridge.trouble(bot.service.name()).map(str::to_owned),
        None => connector.find_other_poller().await.err().map(|failure| failure.to_string()),
    };
    found.faults.extend(polling_fault);
    let stranger =
        audience.chat.as_ref().filter(|chat| bot.service.is_strangers_chat(chat, &audience.users));
    found.faults.extend(stranger.map(|chat| {
        format!("`chat` is that of user {chat}, who is not in `allow`: change either")
    }));
    found.hints.extend(paired.users.iter().map(|user| {
        format!("user {user} is paired, and may do everything; `panetap unpair` undoes that")
    }));
    found.faults.extend(
        audience
            .users
            .is_empty()
            .then(|| "nobody may answer yet: pair with `panetap setup`".into()),
    );
    let token = CheckResult::Fine(format!("the token is that of {}", found.name));
    Ok([token]
        .into_iter()
        .chain(found.faults.into_iter().map(CheckResult::Fault))
        .chain(found.hints.into_iter().map(CheckResult::Note))
        .collect())
}

pub(super) fn with_fix(failure: bots::Failure) -> anyhow::Error {
    match failure {
        bots::Failure::Temporary(cause) => {
            anyhow::anyhow!("{cause}: check this machine's network, and `api_url` if it is set")
        }
        other => other.into(),
    }
}

fn check_git() -> CheckResult {
    match std::process::Command::new("git").arg("--version").output() {
        Ok(output) if output.status.success() => {
            CheckResult::Fine(String::from_utf8_lossy(&output.stdout).trim().into())
        }
        _ => CheckResult::Note("install git for diffs, undo and worktrees".into()),
    }
}

fn check_fonts() -> Result<CheckResult> {
    let can_draw = |text: &str| {
        anyhow::Ok(
            screenshot::draw(&Screen::decode(text.as_bytes())?, 10, &Masker::default()).is_some(),
        )
    };
    Ok(match (can_draw("text")?, can_draw("한글")?) {
        (true, true) => CheckResult::Fine("/screen can draw Latin and Korean letters".into()),
        (true, false) => CheckResult::Note(
            "a screen with Korean comes as text: install a CJK font, such as fonts-noto-cjk".into(),
        ),
        (false, _) => CheckResult::Note(
            "/screen comes as text: install a fixed-width font, such as fonts-dejavu-core".into(),
        ),
    })
}
