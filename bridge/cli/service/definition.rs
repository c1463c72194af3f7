//! Writes the service's definition for systemd or launchd.
//!
//! The bridge may have started the tmux server, so stopping it must end its own process alone.

use anyhow::Result;
use html_escape::encode_text;

use crate::config::Config;
use crate::programs::own_binary;

pub const LABEL: &str = "panetap";
pub const LOG: &str = "service.log";
/// The environment variables that the service keeps, since a manager gives it hardly any. They
/// locate the user's programs, tmux server, files and proxy, and the agents' settings.
const KEPT_VARIABLES: &str = "PATH SHELL LANG LC_ALL LC_CTYPE TMUX_TMPDIR \
    XDG_CONFIG_HOME XDG_STATE_HOME \
    HTTPS_PROXY https_proxy HTTP_PROXY http_proxy ALL_PROXY all_proxy NO_PROXY no_proxy \
    SSL_CERT_FILE SSL_CERT_DIR CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME";

pub struct Definition {
    command: Vec<String>,
    env: Vec<(&'static str, String)>,
    log: String,
}

impl Definition {
    pub fn new(config: &Config) -> Result<Self> {
        let mut command = vec![own_binary()?.to_string_lossy().into_owned(), "run".into()];
        if config.file.exists() {
            command.extend(["--config".into(), config.file.to_string_lossy().into_owned()]);
        }
        let kept =
            KEPT_VARIABLES.split(' ').filter_map(|name| Some((name, std::env::var(name).ok()?)));
        // The tmux server in which this command runs is watched too, as it would be by a bridge
        // that was started by hand.
        let env = kept
            .chain(
                crate::programs::current_socket().map(|socket| ("TMUX", format!("{socket},0,0"))),
            )
            .collect();
        Ok(Definition {
            command,
            env,
            log: config.state_dir()?.join(LOG).to_string_lossy().into_owned(),
        })
    }

    pub fn unit(&self) -> String {
        let quote = |text: &str| {
            format!(
                "\"{}\"",
                text.replace('\\', r"\\")
                    .replace('"', "\\\"")
                    .replace('\n', r"\n")
                    .replace('%', "%%")
            )
        };
        // Variables are expanded in the arguments, but not in the program's path.
        let arguments = self.command[1..].iter().map(|word| quote(&word.replace('$', "$$")));
        let command =
            [quote(&self.command[0])].into_iter().chain(arguments).collect::<Vec<_>>().join(" ");
        let env: String = self
            .env
            .iter()
            .map(|(name, value)| format!("Environment={}\n", quote(&format!("{name}={value}"))))
            .collect();
        format!(
            "[Unit]
Description=panetap: answer tmux prompts from a phone
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{env}Restart=on-failure
# From systemd 254 on, the pause grows from the first figure to the last.
RestartSec=5
RestartSteps=5
RestartMaxDelaySec=300
# tmux and its jobs outlast the service.
KillMode=process

[Install]
WantedBy=default.target
"
        )
    }

    pub fn plist(&self) -> String {
        let string = |text: &str| format!("<string>{}</string>", encode_text(text));
        let command: String = self.command.iter().map(|word| string(word)).collect();
        let env: String = self
            .env
            .iter()
            .map(|(name, value)| format!("\n    <key>{name}</key>{}", string(value)))
            .collect();
        let log = string(&self.log);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array>{command}</array>
  <key>EnvironmentVariables</key>
  <dict>{env}
  </dict>
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>30</integer>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardOutPath</key>{log}
  <key>StandardErrorPath</key>{log}
</dict>
</plist>
"#
        )
    }
}
