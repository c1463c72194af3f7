//! Scripts that ask something in a pane, and record what they are given.

use serde_json::Value;

use super::{Pane, World};

/// Follows each script: takes whatever keys are left, up to a `~`. It reads through a pipe, so
/// that it is not a prompt itself.
pub const RECORD_LEFTOVERS: &str = r#"
stty -icanon -echo; echo; echo recording
left=; while c=$(dd bs=1 count=1 2>/dev/null | od -An -c | tr -d ' '); [ "$c" != '~' ]; do left=$left$c; done
echo "left=[$left]"; exec sleep 600"#;

impl World {
    /// Runs a bash script in an 80 by 24 pane. See [`Pane::result`].
    pub fn ask(&self, script: &str) -> Pane {
        self.ask_in(&["new-session", "-x", "80", "-y", "24"], script)
    }

    pub fn ask_in(&self, command: &[&str], script: &str) -> Pane {
        self.tmux.spawn(command, &format!("{script}{RECORD_LEFTOVERS}"))
    }

    /// Prints `start`, and then draws the frames over one another until a key is pressed. bash's
    /// `read -t` would lose a key that comes just as its time runs out.
    pub fn ask_with_frames(&self, start: &str, frames: &[String], seconds: f32) -> Pane {
        let [start, frames] = [Value::from(start), Value::from(frames)];
        let script = format!(
            r#"import itertools, os, select
print({start}, end="")
for frame in itertools.cycle({frames}):
    print("\r" + frame, end="", flush=True)
    if select.select([0], [], [], {seconds})[0]:
        break
print(f" got=[{{os.read(0, 1).decode()}}]")"#
        );
        self.write("frames.py", script);
        self.ask("stty -icanon -echo; python3 frames.py")
    }

    /// A y/n question that prints its answer.
    pub fn confirm(&self, question: &str) -> Pane {
        self.ask(&confirm(question))
    }
}

pub fn confirm(question: &str) -> String {
    format!("read -r -p '{question} [y/N] ' answer; echo \"got=[$answer]\"\n")
}
