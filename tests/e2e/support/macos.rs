//! macOS, as far as Linux can show it: the behaviours of `tests/rigs/macos/shim.c`, and no `/proc`.

use super::{World, has, runs};

/// Hides `/proc` from the program that follows, but for its own path, which macOS tells otherwise.
const WITHOUT_PROC: &str = r#"mount -t tmpfs none /proc && mkdir /proc/self && ln -s "$0" /proc/self/exe && exec "$0" "$@""#;

impl World {
    /// On a Mac it changes nothing. Gives whether it has worked.
    pub fn make_like_macos(&mut self) -> bool {
        if cfg!(target_os = "macos") || self.path("shim.so").exists() {
            return true;
        } else if !has("root, for mounts of its own", runs(&["unshare", "-m", "true"])) {
            return false;
        }
        let source = format!("{}/tests/rigs/macos/shim.c", env!("CARGO_MANIFEST_DIR"));
        let shim = self.path("shim.so").display().to_string();
        assert!(runs(&["cc", "-shared", "-fPIC", "-o", &shim, &source]));
        self.tmux.start_empty(&[("LD_PRELOAD", &shim)]);
        self.tmux.run(&["set-environment", "-gu", "LD_PRELOAD"]);
        self.env.push(("LD_PRELOAD", shim));
        self.wrapper = ["unshare", "-m", "sh", "-c", WITHOUT_PROC].map(String::from).into();
        // Linux's `ps` needs what macOS's does not.
        self.wrap("ps", r#"exec unshare -m sh -c 'umount /proc && exec ps "$@"' ps "$@""#);
        true
    }
}
