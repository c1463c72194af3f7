//! `panetap doctor`: a line for each check, and the fix for each fault. It changes nothing.

mod round_trip;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bots::{Audience, visible};
use futures_util::future::join_all;
use pane_parser::Screen;

use crate::agents::hook::Agent;
use crate::agents::install;
use crate::config::{Bot, Chat, Config};
use crate::runtime::health::Report;
use crate::runtime::{control, is_strangers_chat, say};
use crate::screenshot;
use crate::secrets::Masker;
use crate::store::{DATABASE, Pairings, Store};
use crate::tmux::{self, Fault, Server};

enum Finding {
    Fine(String),
    /// It works, and could do more.
    Note(String),
    Fault(String),
}

struct Doctor {
    masker: Masker,
    is_well: bool,
}

/// Gives whether it has found no fault.
pub async fn run(path: Option<&Path>) -> bool {
    let config = Config::load(path).and_then(|config| config.check().map(|()| config));
    let mut doctor =
        Doctor { masker: config.as_ref().map(Config::masker).unwrap_or_default(), is_well: true };
    let has_tmux = tmux::check_installed();
    let can_type = has_tmux.is_ok();
    doctor.tell("tmux", has_tmux.map(|()| Finding::Fine("3.3 or newer".into())));
    if can_type {
        doctor.tell(
            "round trip",
            round_trip::run()
                .await
                .map(|()| Finding::Fine("a prompt in a scratch pane was read and answered".into())),
        );
    }
    doctor.tell("git", Ok(check_git()));
    doctor.tell("fonts", check_fonts());
    for agent in install::present() {
        doctor.tell(&format!("hooks of {}", agent.name()), check_hooks(agent));
    }
    match config.and_then(|config| Ok((config.state_dir()?, config))) {
        Ok((state_dir, config)) => doctor.check_configured(&config, &state_dir).await,
        Err(error) => doctor
            .tell("configuration", Err(error.context("mend this, and the other checks can run"))),
    }
    doctor.is_well
}

impl Doctor {
    async fn check_configured(&mut self, config: &Config, state_dir: &Path) {
        self.tell("configuration", check_file(config));
        let store = open_store(state_dir).await;
        self.tell(
            "database",
            Ok(match &store {
                Ok(store) => Finding::Fine(if store.is_some() {
                    state_dir.join(DATABASE).display().to_string()
                } else {
                    "none yet".into()
                }),
                Err(error) => Finding::Fault(format!("{error:#}")),
            }),
        );
        let bridge = control::health(state_dir).await;
        self.tell("bridge", Ok(check_bridge(bridge.as_ref())));

        let store = store.unwrap_or_default();
        for bot in Chat::ALL.map(|chat| config.bot(chat)) {
            match check_chat(&bot, store.as_ref(), bridge.as_ref()).await {
                Ok(findings) => findings
                    .into_iter()
                    .for_each(|finding| self.tell(&bot.service.title(), Ok(finding))),
                Err(error) => self.tell(&bot.service.title(), Err(error)),
            }
        }
        let servers = Server::all(config).unwrap_or_default();
        for (server, listed) in servers.iter().zip(join_all(servers.iter().map(tmux::list)).await) {
            self.tell(
                server.id.name(),
                match listed {
                    Ok(panes) => Ok(Finding::Fine(format!("panes: {}", panes.len()))),
                    Err(Fault::Absent) => Ok(Finding::Note(
                        "no tmux server runs there yet; panetap waits for one".into(),
                    )),
                    Err(fault) => Err(fault).context("unreachable"),
                },
            );
        }
    }

    fn tell(&mut self, subject: &str, finding: Result<Finding>) {
        let (mark, text) =
            match finding.unwrap_or_else(|error| Finding::Fault(format!("{error:#}"))) {
                Finding::Fine(text) => ("ok", text),
                Finding::Note(text) => ("note", text),
                Finding::Fault(text) => {
                    self.is_well = false;
                    ("FAULT", text)
                }
            };
        say(&visible(
            &self.masker.mask(&format!("{mark:5} {subject}: {}", text.replace('\n', " "))),
        ));
    }
}

fn check_file(config: &Config) -> Result<Finding> {
    let Ok(data) = config.file.metadata() else {
        return Ok(Finding::Fine("the defaults; `panetap setup` writes a file".into()));
    };
    let has_token = Chat::ALL.into_iter().any(|chat| config.file_has_token(chat));
    let file = config.file.display().to_string();
    ensure!(
        !has_token || data.permissions().mode() & 0o077 == 0,
        "others can read its token: run `chmod 600 {}`",
        shell_words::quote(&file)
    );
    Ok(Finding::Fine(file))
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
    open.await.with_context(|| format!("stop panetap and move {} aside, which forgets pairings and history, or use the version that wrote it", file.display()))
}

fn check_bridge(bridge: Option<&Report>) -> Finding {
    match bridge {
        None => {
            Finding::Note("not running: start `panetap`, or run `panetap service install`".into())
        }
        Some(Report { version, .. }) if version != env!("CARGO_PKG_VERSION") => {
            Finding::Note(format!(
                "version {version} is still running: restart it, as with `panetap service install`"
            ))
        }
        Some(Report { page: Some(page), .. }) => {
            Finding::Fine(format!("running; the local page is {page}"))
        }
        Some(_) => Finding::Fault("its page is off: choose another `listen` under [web]".into()),
    }
}

async fn check_chat(
    bot: &Bot,
    store: Option<&Store>,
    bridge: Option<&Report>,
) -> Result<Vec<Finding>> {
    let Some(connector) = bot.connector()? else {
        return Ok(bot.lacks_token().map(Finding::Fault).into_iter().collect());
    };
    let paired = match store {
        Some(store) => store.pairings(bot.service.name()).await?,
        None => Pairings::default(),
    };
    let users =
        bot.allow.iter().map(|(user, _)| *user).chain(paired.users.iter().copied()).collect();
    let audience = Audience { users, chat: bot.chat.or(paired.chat), ..Audience::default() };
    let mut found = connector.inspect(&audience).await.map_err(with_fix)?;
    // A running bridge is a poller itself, and knows of any other.
    let deafness = match bridge {
        _ if !found.faults.is_empty() => None,
        Some(bridge) => bridge.trouble(bot.service.name()).map(str::to_owned),
        None => connector.find_rival().await.err().map(|failure| failure.to_string()),
    };
    found.faults.extend(deafness);
    let stranger =
        audience.chat.filter(|chat| is_strangers_chat(bot.service.name(), *chat, &audience.users));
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
    let token = Finding::Fine(format!("the token is that of {}", found.name));
    Ok([token]
        .into_iter()
        .chain(found.faults.into_iter().map(Finding::Fault))
        .chain(found.hints.into_iter().map(Finding::Note))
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

fn check_hooks(agent: Agent) -> Result<Finding> {
    let fix = format!("run `panetap hook install {}`", agent.name());
    let commands = install::installed(agent).with_context(|| {
        format!("mend {}", install::settings_file(agent).unwrap_or_default().display())
    })?;
    if commands.iter().all(Option::is_none) {
        return Ok(Finding::Note(format!(
            "not installed; for whole commands, rules and undo, {fix}"
        )));
    }
    for command in commands {
        let words =
            shell_words::split(&command.with_context(|| format!("some are missing: {fix}"))?)?;
        if let Some(gone) =
            words.iter().find(|word| word.starts_with('/') && !Path::new(word).exists())
        {
            anyhow::bail!("they name {gone}, which is gone: {fix}");
        }
    }
    Ok(Finding::Fine("installed".into()))
}

fn check_git() -> Finding {
    match std::process::Command::new("git").arg("--version").output() {
        Ok(output) if output.status.success() => {
            Finding::Fine(String::from_utf8_lossy(&output.stdout).trim().into())
        }
        _ => Finding::Note("install git for diffs, undo and worktrees".into()),
    }
}

fn check_fonts() -> Result<Finding> {
    let can_draw = |text: &str| {
        anyhow::Ok(
            screenshot::draw(&Screen::decode(text.as_bytes())?, 10, &Masker::default()).is_some(),
        )
    };
    Ok(match (can_draw("text")?, can_draw("한글")?) {
        (true, true) => Finding::Fine("/screen can draw Latin and Korean letters".into()),
        (true, false) => Finding::Note(
            "a screen with Korean comes as text: install a CJK font, such as fonts-noto-cjk".into(),
        ),
        (false, _) => Finding::Note(
            "/screen comes as text: install a fixed-width font, such as fonts-dejavu-core".into(),
        ),
    })
}
