//! What a button does, and its short form in the button's data.

use std::fmt;
use std::str::FromStr;

/// Options go by index. A revision is that of the card on which the button was drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pick(usize),
    /// The option, with the text that comes with the press.
    PickWithText(usize),
    /// Ticks say on or off, never "toggle", so that a repeated tap changes nothing.
    Tick(usize),
    Untick(usize),
    /// The whole selection of this page.
    Select(usize),
    Submit {
        revision: usize,
    },
    SubmitWithText {
        revision: usize,
    },
    Confirm {
        revision: usize,
    },
    Back,
    Page(usize),
    Explore,
    Dismiss,
    /// For a text prompt: the text that comes with the press, or Enter alone.
    Write,
    Keep,
    /// An index into the fallback card's keys.
    Key(usize),
}

impl Action {
    fn parts(self) -> (&'static str, usize) {
        match self {
            Action::Pick(n) => ("pick", n),
            Action::PickWithText(n) => ("note", n),
            Action::Tick(n) => ("on", n),
            Action::Untick(n) => ("off", n),
            Action::Select(n) => ("select", n),
            Action::Submit { revision } => ("submit", revision),
            Action::SubmitWithText { revision } => ("other", revision),
            Action::Confirm { revision } => ("confirm", revision),
            Action::Back => ("back", 0),
            Action::Page(n) => ("page", n),
            Action::Explore => ("more", 0),
            Action::Dismiss => ("dismiss", 0),
            Action::Write => ("write", 0),
            Action::Keep => ("keep", 0),
            Action::Key(n) => ("key", n),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, number) = self.parts();
        write!(f, "{name}.{number}")
    }
}

impl FromStr for Action {
    type Err = ();

    fn from_str(data: &str) -> Result<Self, ()> {
        use Action::*;
        let (name, number) = data.split_once('.').ok_or(())?;
        let n = number.parse::<u32>().map_err(drop)? as usize;
        let with_option =
            [Pick(n), PickWithText(n), Tick(n), Untick(n), Select(n), Page(n), Key(n)];
        let with_revision =
            [Submit { revision: n }, SubmitWithText { revision: n }, Confirm { revision: n }];
        let plain = [Back, Explore, Dismiss, Write, Keep];
        let mut all = with_option.into_iter().chain(with_revision).chain(plain);
        all.find(|action| action.parts() == (name, n)).ok_or(())
    }
}
