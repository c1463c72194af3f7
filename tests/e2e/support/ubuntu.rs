//! Ubuntu's kernel, as far as `tests/rigs/ubuntu/shim.c` can show it.

use super::{World, runs};

impl World {
    pub fn make_like_ubuntu(&mut self) {
        let source = format!("{}/tests/rigs/ubuntu/shim.c", env!("CARGO_MANIFEST_DIR"));
        let shim = self.path("ubuntu.so").display().to_string();
        assert!(runs(&["cc", "-shared", "-fPIC", "-o", &shim, &source]));
        self.env.push(("LD_PRELOAD", shim));
    }
}
