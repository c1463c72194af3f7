//! `panetap service` manages a systemd user unit or a launchd agent.

mod definition;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use definition::{Definition, LABEL};
use etcetera::BaseStrategy;
use once_cell::sync::Lazy;

use super::Done;
use crate::config::{ChatService, Config, base_folders};
use crate::runtime::say;
use crate::{programs, protocol, user_file};

const UNIT: &str = "panetap.service";
/// How long to wait for the old service to stop. launchd kills it after 20 seconds.
const STOP_TIMEOUT: Duration = Duration::from_secs(25);
const SERVICE_START_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Install and start the service; after an upgrade, restart it
    Install {
        /// Print the service file for this service manager, and install nothing
        #[arg(long, value_enum, value_name = "MANAGER")]
        print: Option<Manager>,
    },
    /// Stop and remove the service. tmux and running jobs are not stopped.
    Uninstall,
    /// Show whether the service is running, and where the local page and the log are
    Status,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Manager {
    Systemd,
    Launchd,
}

static MANAGER: Lazy<Manager> = Lazy::new(|| match programs::locate("launchctl").is_absolute() {
    true => Manager::Launchd,
    false => Manager::Systemd,
});

pub async fn run(verb: Verb, path: Option<&Path>) -> Result<Done> {
    let text = match verb {
        Verb::Install { print: Some(manager) } => manager.write_out(&Config::load(path)?),
        Verb::Install { print: None } => install(&Config::load(path)?).await,
        Verb::Uninstall => uninstall(),
        Verb::Status => {
            return status(&Config::find_state_dir(path)?)
                .await
                .map(|runs| Done::Status(u8::from(!runs)));
        }
    };
    text.map(Done::Text)
}

pub async fn install(config: &Config) -> Result<String> {
    config.check()?;
    for chat in ChatService::ALL {
        ensure!(
            config.file_has_token(chat) || config.bot(chat).token.is_none(),
            "a service does not get {}: `panetap setup {}` puts it in the configuration",
            chat.token_variable(),
            chat.name()
        );
    }
    let file = MANAGER.file()?;
    let state_dir = config.state_dir()?;
    ensure!(
        MANAGER.is_active() || protocol::health(&state_dir).await.is_none(),
        "a panetap that was started by hand is running: stop it first"
    );
    check_manager()?;
    std::os::unix::fs::DirBuilderExt::mode(std::fs::DirBuilder::new().recursive(true), 0o700)
        .create(&state_dir)?;
    user_file::replace(&file, &MANAGER.write_out(config)?, None)?;
    MANAGER.start(&file)?;
    say(&format!("Installed {}.", file.display()));
    let started = async {
        while protocol::health(&state_dir).await.is_none() {
            tokio::time::sleep(SERVICE_START_TIMEOUT / 100).await;
        }
    };
    _ = tokio::time::timeout(SERVICE_START_TIMEOUT, started).await;
    ensure!(status(&state_dir).await?, "the bridge has not started: its log says why");
    Ok(match *MANAGER {
        Manager::Systemd => {
            "To keep it running while you are logged out: loginctl enable-linger\n".into()
        }
        Manager::Launchd => "macOS may ask whether panetap can use Documents and Desktop. Allow that if your projects are there.\n".into(),
    })
}

pub fn check_manager() -> Result<()> {
    match *MANAGER {
        Manager::Systemd => systemctl(&["show-environment"])
            .context("systemd runs no services for you here, so start `panetap` by hand"),
        Manager::Launchd => Ok(()),
    }
}

fn uninstall() -> Result<String> {
    let file = MANAGER.file()?;
    if !file.exists() {
        return Ok("The service is not installed.\n".into());
    }
    match *MANAGER {
        Manager::Systemd => systemctl(&["disable", "--now", UNIT])?,
        // `bootout` fails if the agent is not loaded.
        Manager::Launchd => _ = launchctl(&["bootout", &agent()]),
    }
    std::fs::remove_file(&file)?;
    if let Manager::Systemd = *MANAGER {
        systemctl(&["daemon-reload"])?;
    }
    Ok(format!("Stopped, and removed {}. tmux and running jobs go on.\n", file.display()))
}

/// Gives whether the service is running a bridge.
async fn status(state_dir: &Path) -> Result<bool> {
    let is_installed = MANAGER.file()?.exists();
    let bridge = protocol::health(state_dir).await;
    let runs = is_installed && MANAGER.is_active() && bridge.is_some();
    say(match (is_installed, runs) {
        (false, _) => "The service is not installed: run `panetap service install`.",
        (true, false) => {
            "The service is installed, but is not running a bridge: `panetap doctor` and its log say why."
        }
        (true, true) => "The service is running.",
    });
    bridge.and_then(|bridge| bridge.page).inspect(|page| say(&format!("Local page: {page}")));
    match *MANAGER {
        _ if !is_installed => {}
        Manager::Systemd => say("Log: journalctl --user -u panetap"),
        Manager::Launchd => say(&format!("Log: {}", state_dir.join(definition::LOG).display())),
    }
    Ok(runs)
}

impl Manager {
    fn file(self) -> Result<PathBuf> {
        let base = base_folders()?;
        Ok(match self {
            Manager::Systemd => base.config_dir().join("systemd/user").join(UNIT),
            Manager::Launchd => base.home_dir().join(format!("Library/LaunchAgents/{LABEL}.plist")),
        })
    }

    fn write_out(self, config: &Config) -> Result<String> {
        let definition = Definition::new(config)?;
        Ok(match self {
            Manager::Systemd => definition.unit(),
            Manager::Launchd => definition.plist(),
        })
    }

    fn is_active(self) -> bool {
        match self {
            Manager::Systemd => systemctl(&["is-active", UNIT]).is_ok(),
            Manager::Launchd => launchctl(&["print", &agent()]).is_ok(),
        }
    }

    fn start(self, file: &Path) -> Result<()> {
        match self {
            Manager::Systemd => [&["daemon-reload"][..], &["enable", UNIT], &["restart", UNIT]]
                .into_iter()
                .try_for_each(systemctl),
            Manager::Launchd => {
                _ = launchctl(&["bootout", &agent()]);
                // `bootout` returns before the old service stops, and `bootstrap` fails until then.
                let start = Instant::now();
                loop {
                    match launchctl(&["bootstrap", &domain(), &file.to_string_lossy()]) {
                        Err(_) if start.elapsed() < STOP_TIMEOUT => {
                            std::thread::sleep(STOP_TIMEOUT / 100)
                        }
                        result => return result,
                    }
                }
            }
        }
    }
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn agent() -> String {
    format!("{}/{LABEL}", domain())
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    manage("systemctl", &[&["--user"], arguments].concat())
}

fn launchctl(arguments: &[&str]) -> Result<()> {
    manage("launchctl", arguments)
}

fn manage(program: &str, arguments: &[&str]) -> Result<()> {
    let output = Command::new(program)
        .args(arguments)
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        bail!(
            "{program} {}: {}",
            arguments.join(" "),
            String::from_utf8_lossy(&output.stderr).trim()
        );
    }
    Ok(())
}
