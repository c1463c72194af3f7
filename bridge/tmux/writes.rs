//! Tells at once that a program has written to a pane's terminal, on Linux.
//!
//! This only brings a capture forward. A write through `/dev/tty` is not reported, so the rounds
//! and sweeps must still find everything by themselves.

pub(super) use system::Writes;

#[cfg(target_os = "linux")]
mod system {
    use std::collections::HashMap;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;

    use engine::terminal::PaneId;
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use tokio::io::unix::AsyncFd;

    #[derive(Default)]
    pub struct Writes {
        events: Option<AsyncFd<OwnedFd>>,
        /// The pane of each watch, by the watch's number.
        panes: HashMap<i32, PaneId>,
    }

    impl Writes {
        /// Asks for the next write alone, so that a pane that floods costs nothing.
        pub fn watch(&mut self, pane: &PaneId, tty: &str) {
            if self.events.is_none() {
                let opened = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK);
                // SAFETY: an `OwnedFd` stays open, and the same, for as long as it is held.
                self.events = opened.ok().and_then(|own| unsafe { AsyncFd::register(own) }.ok());
            }
            let flags = WatchFlags::MODIFY | WatchFlags::ONESHOT;
            let watch =
                self.events.as_ref().and_then(|own| inotify::add_watch(own, tty, flags).ok());
            self.panes.extend(watch.map(|watch| (watch, pane.clone())));
        }

        /// Waits for events, and gives the panes that have been written to.
        pub async fn next(&mut self) -> Vec<PaneId> {
            let Some(events) = &self.events else { return std::future::pending().await };
            let Ok(mut ready) = events.readable().await else {
                return std::future::pending().await;
            };
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(events, &mut buffer);
            let mut written = Vec::new();
            while let Ok(event) = reader.next() {
                // A watch also ends with its terminal.
                let pane = self.panes.remove(&event.wd());
                written.extend(pane.filter(|_| event.events().contains(ReadFlags::MODIFY)));
            }
            ready.clear_ready();
            written
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use engine::terminal::PaneId;

    #[derive(Default)]
    pub struct Writes {}

    impl Writes {
        pub fn watch(&mut self, _: &PaneId, _: &str) {}

        pub async fn next(&mut self) -> Vec<PaneId> {
            std::future::pending().await
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::Duration;

    use engine::terminal::PaneId;

    use super::Writes;

    #[tokio::test]
    async fn a_write_is_reported_for_its_own_pane_and_only_once() {
        let panes = [1, 2].map(|number| PaneId { number, ..PaneId::default() });
        let terminals = panes.each_ref().map(|_| nix::pty::openpty(None, None).unwrap());
        let mut writes = Writes::default();
        for (pane, terminal) in panes.iter().zip(&terminals) {
            writes.watch(pane, nix::unistd::ttyname(&terminal.slave).unwrap().to_str().unwrap());
        }
        for (written, reported) in [([1, 1], 1), ([1, 0], 0)] {
            for index in written {
                nix::unistd::write(&terminals[index].slave, b"a").unwrap();
            }
            let next = tokio::time::timeout(Duration::from_secs(60), writes.next());
            assert_eq!(next.await.unwrap(), [panes[reported].clone()]);
        }
    }
}
