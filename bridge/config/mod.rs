//! This module reads the configuration file, and the profiles beside it.

mod chat;
mod checkpoints;
mod file;
mod focus;
mod host;
mod job;
mod permissions;
mod schedule;
mod sessions;
mod values;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub use chat::{Bot, ChatService};
use engine::secrets::Masker;
use engine::terminal::PaneId;
use etcetera::BaseStrategy;
use file::parse;
pub use file::{line_at, load_profiles, parse_toml, profile_files, read_text};
pub use host::Host;
pub use job::Job;
use job::JobKeys;
use pane_parser::Profiles;
use permissions::CheckedRule;
use regex::Regex;
pub use schedule::{MAX_MISSED, period};
use secrecy::ExposeSecret;
use serde::Deserialize;
use sessions::Sessions;
pub use sessions::{AgentConfig, Protocol};
pub use values::{ApiUrl, Token, seconds};
use values::{ConfigPath, Hours, Listen, Pattern, Seconds, TimeOfDay};

const AWAKE_SECONDS: i64 = 2 * 3600;
const SPARE_SOCKET: &str = "panetap";
const TRANSCRIPTION_SECONDS: i64 = 120;
const FIRST_REMINDER_SECONDS: i64 = 600;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    state_dir: Option<ConfigPath>,
    pub language: Language,
    tmux: Tmux,
    host: Vec<host::HostKeys>,
    telegram: chat::TelegramKeys,
    discord: chat::DiscordKeys,
    pub web: Web,
    pub desktop: Desktop,
    exclude: ExcludeKeys,
    secrets: Patterns,
    rule: Vec<CheckedRule>,
    irreversible: Patterns,
    job: Vec<JobKeys>,
    sessions: Sessions,
    agent: Vec<AgentConfig>,
    pub checkpoints: checkpoints::Checkpoints,
    pub worktrees: checkpoints::Worktrees,
    pub remind: Remind,
    pub heartbeat: Heartbeat,
    awake: Awake,
    pub voice: Voice,
    pub focus: focus::Focus,
    /// The path of the configuration file, which need not exist.
    #[serde(skip)]
    pub file: PathBuf,
    /// The file's folder. Relative paths start there.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Ko,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tmux {
    sockets: Option<Vec<ConfigPath>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    pub listen: Option<Listen>,
    pub hosts: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Desktop {
    /// Without this, it is on wherever the bridge runs within a desktop.
    pub enabled: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ExcludeKeys {
    panes: Vec<String>,
    sessions: Vec<String>,
    folders: Vec<ConfigPath>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Patterns {
    patterns: Vec<Pattern>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Remind {
    enabled: Option<bool>,
    after: Option<Seconds>,
    quiet: Option<Hours>,
    pub digest: Option<TimeOfDay>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Heartbeat {
    pub url: Option<ApiUrl>,
    pub every: Option<Seconds>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Awake {
    enabled: Option<bool>,
    limit: Option<Seconds>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Voice {
    command: Option<String>,
    timeout: Option<Seconds>,
}

/// The panes that are never captured.
#[derive(Clone)]
pub struct Exclude {
    panes: Vec<String>,
    sessions: Vec<String>,
    folders: Vec<PathBuf>,
}

impl Config {
    /// Loads the file at `path`, which must exist, or else the default one, which need not.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let file = Config::locate(path)?;
        if path.is_some() || file.exists() {
            parse(&file)?.placed_at(&file)
        } else {
            Config::defaults_at(&file)
        }
    }

    pub fn defaults_at(file: &Path) -> Result<Self> {
        Config::default().placed_at(file)
    }

    pub fn locate(path: Option<&Path>) -> Result<PathBuf> {
        Ok(match path {
            Some(path) => ConfigPath::expand(&path.to_string_lossy()).0,
            None => base_folders()?.config_dir().join("panetap/config.toml"),
        })
    }

    /// Gives the state folder even if the file has a fault elsewhere. The bridge keeps its old
    /// settings in that case, and must still be found.
    pub fn find_state_dir(path: Option<&Path>) -> Result<PathBuf> {
        Config::valid_parts(path)?.state_dir()
    }

    /// Loads the state folder, the language and the tmux servers, as far as the file has them
    /// right.
    pub fn valid_parts(path: Option<&Path>) -> Result<Self> {
        let file = std::path::absolute(Config::locate(path)?)?;
        let config = parse(&file).unwrap_or_else(|_| file::salvage(&file));
        Ok(Config { folder: file.parent().unwrap_or(Path::new("/")).to_owned(), file, ..config })
    }

    /// Records the file's path, and takes any missing token from the environment.
    fn placed_at(mut self, file: &Path) -> Result<Self> {
        self.telegram.token.or_from(ChatService::Telegram.token_variable())?;
        self.discord.token.or_from(ChatService::Discord.token_variable())?;
        let file = std::path::absolute(file)?;
        Ok(Config { folder: file.parent().unwrap_or(Path::new("/")).to_owned(), file, ..self })
    }

    /// Finds the faults that lie beyond one line, and those of the profiles.
    pub fn check(&self) -> Result<()> {
        self.jobs()?;
        for Host { name, .. } in self.hosts()? {
            let is_in_home = |folder: &ConfigPath| folder.0.starts_with(format!("{name}:~"));
            ensure!(
                !self.exclude.folders.iter().any(is_in_home),
                "[exclude]: a host's `~` is not known: write the whole path, as in \"{name}:/home/me/private\""
            );
        }
        self.profiles().map(drop)
    }

    pub fn state_dir(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.state_dir {
            return Ok(self.folder.join(&folder.0));
        }
        let base = base_folders()?;
        Ok(base.state_dir().unwrap_or_else(|| base.data_dir()).join("panetap"))
    }

    /// Gives the socket that runs use while the user's default server is not running. If a job
    /// started that server, every later pane would have the job's poor environment, and on macOS no
    /// Keychain.
    pub fn spare_socket(&self) -> Option<String> {
        let first = self.named_sockets().into_iter().next()?;
        let spare = resolve(&first.with_file_name(SPARE_SOCKET)).to_string_lossy().into_owned();
        // Any other server's environment can be mended later, but not its lack of a Keychain.
        let is_default = self.tmux.sockets.is_none() || first.ends_with("default");
        (is_default || cfg!(target_os = "macos")).then_some(spare)
    }

    fn named_sockets(&self) -> Vec<PathBuf> {
        match &self.tmux.sockets {
            Some(sockets) => sockets.iter().map(|socket| self.folder.join(&socket.0)).collect(),
            None => own_sockets(),
        }
    }

    /// Gives each server's socket once, however it is spelled: a second watcher would send a second
    /// card.
    pub fn sockets(&self) -> Vec<String> {
        let paths = self.named_sockets();
        let mut sockets: Vec<String> =
            paths.iter().map(|path| resolve(path).to_string_lossy().into_owned()).collect();
        sockets.extend(self.spare_socket());
        let mut seen = std::collections::HashSet::new();
        sockets.retain(|socket| seen.insert(socket.clone()));
        sockets
    }

    pub fn jobs(&self) -> Result<Vec<Job>> {
        let mut jobs: Vec<Job> = Vec::new();
        for keys in &self.job {
            let job = keys
                .check(&self.folder, &self.file)
                .with_context(|| format!("job {:?}", keys.name))?;
            if jobs.iter().any(|other| other.name == job.name) {
                bail!("job {:?}: another job has the same name", job.name);
            }
            jobs.push(job);
        }
        Ok(jobs)
    }

    pub fn first_reminder(&self) -> Option<i64> {
        let after = self.remind.after.map_or(FIRST_REMINDER_SECONDS, |after| after.0);
        (self.remind.enabled != Some(false)).then_some(after)
    }

    pub fn is_quiet(&self, now: i64) -> bool {
        self.remind.quiet.is_some_and(|hours| hours.cover(now))
    }

    /// Gives how long one card, or one stretch of work, holds off idle sleep.
    pub fn time_awake(&self) -> Option<std::time::Duration> {
        let seconds = self.awake.limit.map_or(AWAKE_SECONDS, |limit| limit.0) as u64;
        (self.awake.enabled != Some(false)).then(|| std::time::Duration::from_secs(seconds))
    }

    pub fn exclude(&self) -> Exclude {
        let ExcludeKeys { panes, sessions, folders } = &self.exclude;
        // A folder also counts as it is written: a host does not share this machine's links, and
        // its name may be in front.
        let spellings = |ConfigPath(written): &ConfigPath| {
            let full = self.folder.join(written);
            [resolve(&full), full, written.clone()]
        };
        let folders = folders.iter().flat_map(spellings).collect();
        Exclude { panes: panes.clone(), sessions: sessions.clone(), folders }
    }

    /// Gives a function that says whether a file must not leave the machine.
    pub fn privacy(&self) -> Result<impl Fn(&Path) -> bool + Send + Sync + use<>> {
        let mut folders = self.exclude().folders;
        folders.push(resolve(&self.state_dir()?));
        Ok(move |path: &Path| folders.iter().any(|folder| path.starts_with(folder)))
    }

    /// Gives the bots' tokens. A short value is no real token, and would match ordinary words.
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        let tokens = [&self.telegram.token.0, &self.discord.token.0].into_iter().flatten();
        tokens.map(ExposeSecret::expose_secret).filter(|token| token.len() >= 12)
    }

    pub fn masker(&self) -> Masker {
        let tokens = self.tokens().filter_map(|token| Regex::new(&regex::escape(token)).ok());
        Masker::new(
            self.secrets.patterns.iter().map(|pattern| pattern.0.clone()).chain(tokens).collect(),
        )
    }

    pub fn apps_folder(&self) -> PathBuf {
        self.folder.join("apps")
    }

    /// Gives the `tools` of the `[[agent]]` and of the `[[job]]` with these names.
    pub fn tool_lists(&self, agent: &str, job: Option<&str>) -> Vec<Vec<String>> {
        let of_agent = self.agent.iter().filter(|own| own.name() == agent).map(|own| &own.tools);
        let of_job =
            self.job.iter().filter(|own| Some(own.name.trim()) == job).map(|own| &own.tools);
        of_agent.chain(of_job).flatten().cloned().collect()
    }

    pub fn profiles_folder(&self) -> PathBuf {
        self.folder.join("profiles")
    }

    pub fn profiles(&self) -> Result<Profiles> {
        load_profiles(&self.profiles_folder())
    }
}

impl Voice {
    pub fn command(&self) -> Option<&str> {
        self.command.as_deref().filter(|line| !line.trim().is_empty())
    }

    /// Gives how many seconds the command may take.
    pub fn timeout(&self) -> i64 {
        self.timeout.map_or(TRANSCRIPTION_SECONDS, |timeout| timeout.0)
    }
}

impl Language {
    pub fn code(self) -> &'static str {
        match self {
            Language::En => "en",
            Language::Ko => "ko",
        }
    }
}

impl Exclude {
    /// Gives whether the pane is excluded. It goes by the names and paths that the pane's own
    /// machine has for it, with or without that machine's name in front.
    pub fn covers(&self, pane: &PaneId, name: &str, session: &str, folder: &str) -> bool {
        let is_among = |names: &[String], own: &str| {
            names.iter().any(|name| name == own || *name == pane.on_host('/', own))
        };
        let is_in =
            |own: &str| self.folders.iter().any(|folder| Path::new(own).starts_with(folder));
        is_among(&self.panes, name)
            || is_among(&self.panes, &format!("%{}", pane.number))
            || is_among(&self.sessions, session)
            || is_in(folder)
            || is_in(&pane.on_host(':', folder))
            || pane.host.is_none() && self.covers_folder(Path::new(folder))
    }

    pub fn has_folders(&self) -> bool {
        !self.folders.is_empty()
    }

    pub fn covers_folder(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| resolve(path).starts_with(folder))
    }
}

pub fn base_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy().context("there is no home folder: set HOME")
}

/// Gives the sockets of the default server, and of the one that panetap was started in.
fn own_sockets() -> Vec<PathBuf> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let base = variable("TMUX_TMPDIR").unwrap_or_else(|| "/tmp".into());
    let default = format!("{base}/tmux-{}/default", rustix::process::getuid().as_raw());
    [default].into_iter().chain(crate::programs::current_socket()).map(PathBuf::from).collect()
}

/// Follows links as far as the path exists.
pub fn resolve(path: &Path) -> PathBuf {
    soft_canonicalize::soft_canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
