//! This module catches the signals that are passed on to a run's command.

use std::task::Poll;

use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};

const PASSED_ON: [Signal; 6] =
    [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];

pub struct Signals(Vec<(Signal, unix::Signal)>);

impl Signals {
    /// Installs the handlers, after which these signals no longer end this process.
    pub fn catch() -> std::io::Result<Self> {
        let catch =
            |signal: Signal| Ok((signal, unix::signal(SignalKind::from_raw(signal.as_raw()))?));
        PASSED_ON.into_iter().map(catch).collect::<Result<_, _>>().map(Signals)
    }

    pub async fn next(&mut self) -> Signal {
        std::future::poll_fn(|context| {
            let mut streams = self.0.iter_mut();
            let arrived = streams.find_map(|(signal, stream)| {
                stream.poll_recv(context).is_ready().then_some(*signal)
            });
            arrived.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
