//! The desktop's end of its pipes to the bridge.

use std::io::Write;

use crate::protocol::{FromDesktop, ToDesktop};

/// Passes on what the bridge writes. The process ends with the bridge, and so does its icon.
pub fn listen(mut take: impl FnMut(Option<ToDesktop>) + Send + 'static) {
    std::thread::spawn(move || {
        let lines = std::io::stdin().lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(&line).ok()).for_each(|own| take(Some(own)));
        take(None);
    });
}

pub fn tell(message: FromDesktop) {
    _ = writeln!(std::io::stdout(), "{}", serde_json::json!(message));
}
