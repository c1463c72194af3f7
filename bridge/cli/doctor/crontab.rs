//! Checks that cron can find panetap for the user's lines that start it. If it cannot, the job
//! does not run, and nothing can raise an alarm.

use std::path::Path;
use std::process::Command;

use once_cell::sync::Lazy;
use regex::Regex;

use super::CheckResult;
use crate::programs;
use crate::programs::own_binary;

const CRONS_PATH: &str = "/usr/bin:/bin";
/// Matches panetap as the program of an `exec` command, with any folder before it.
static PROGRAM: Lazy<Regex> = Lazy::new(|| {
    let pattern =
        r#"(?:^|[\s;&|('"])((?:[^\s;&|('"=]*/)?panetap)['"]?\s+(?:--config[= ]\S+\s+)?exec\b"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// Gives `None` if no line of the crontab starts panetap.
pub(super) fn check() -> Option<CheckResult> {
    let listed = Command::new(programs::locate("crontab")).arg("-l").output().ok()?;
    let text = String::from_utf8_lossy(&listed.stdout);
    let mut path = CRONS_PATH;
    let mut finding = None;
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if let Some((name, value)) = line.split_once('=')
            && name.trim() == "PATH"
        {
            path = value.trim().trim_matches(['"', '\'']);
        }
        let Some(found) = PROGRAM.captures(line).filter(|_| !line.starts_with('#')) else {
            continue;
        };
        let program = &found[1];
        let before = &line[..found.get(1)?.start()];
        let expanded = program.replace("${HOME}", "~").replace("$HOME", "~");
        // A line that sets its own PATH, reads a profile or uses a variable cannot be judged here.
        let is_unclear = expanded.contains('$')
            || !program.contains('/')
                && ["PATH=", " -l", " . ", "source "].iter().any(|own| before.contains(own));
        let is_found = match program.contains('/') {
            true => Path::new(&*shellexpand::tilde(&expanded)).is_file(),
            false => programs::find_on(path.as_ref(), program).is_some(),
        };
        if is_found {
            finding.get_or_insert(CheckResult::Fine("cron finds panetap".into()));
        } else if is_unclear {
            finding = Some(CheckResult::Note(format!("check that line {number} finds {program}")));
        } else {
            return Some(CheckResult::Fault(format!(
                "cron cannot find {program}, so line {number} never runs: write {} there, with `crontab -e`",
                own_binary().unwrap_or_default().display()
            )));
        }
    }
    finding
}
