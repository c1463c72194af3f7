//! A button's action says what the button does, and has a short form for the button's data.

use std::fmt;
use std::str::FromStr;

/// The action of an ask's button. An option goes by its index. A revision is that of the card on
/// which the button was drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ButtonAction {
    Pick(usize),
    /// Picks the option, with the text that comes with the press.
    PickWithText(usize),
    /// Ticks say on or off, never "toggle", so that a repeated tap changes nothing.
    Tick(usize),
    Untick(usize),
    /// Sets the whole selection of this page.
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
    /// Answers a text prompt with the text that comes with the press.
    Write,
    /// Answers a text prompt with its suggestion of this index.
    Suggest(usize),
    /// Answers a text prompt with Enter alone.
    Keep,
    /// Puts the keypad in the place of a prompt that has not taken its last answer.
    Keypad,
    /// Presses the key with this index among the fallback card's keys.
    Key(usize),
}

impl ButtonAction {
    fn parts(self) -> (&'static str, usize) {
        match self {
            ButtonAction::Pick(n) => ("pick", n),
            ButtonAction::PickWithText(n) => ("note", n),
            ButtonAction::Tick(n) => ("on", n),
            ButtonAction::Untick(n) => ("off", n),
            ButtonAction::Select(n) => ("select", n),
            ButtonAction::Submit { revision } => ("submit", revision),
            ButtonAction::SubmitWithText { revision } => ("other", revision),
            ButtonAction::Confirm { revision } => ("confirm", revision),
            ButtonAction::Back => ("back", 0),
            ButtonAction::Page(n) => ("page", n),
            ButtonAction::Explore => ("more", 0),
            ButtonAction::Dismiss => ("dismiss", 0),
            ButtonAction::Write => ("write", 0),
            ButtonAction::Suggest(n) => ("suggest", n),
            ButtonAction::Keep => ("keep", 0),
            ButtonAction::Keypad => ("keypad", 0),
            ButtonAction::Key(n) => ("key", n),
        }
    }
}

impl fmt::Display for ButtonAction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, number) = self.parts();
        write!(f, "{name}.{number}")
    }
}

impl FromStr for ButtonAction {
    type Err = ();

    fn from_str(data: &str) -> Result<Self, ()> {
        use ButtonAction::*;
        let (name, number) = data.split_once('.').ok_or(())?;
        let n = number.parse::<u32>().map_err(drop)? as usize;
        let with_option =
            [Pick(n), PickWithText(n), Tick(n), Untick(n), Select(n), Page(n), Suggest(n), Key(n)];
        let with_revision =
            [Submit { revision: n }, SubmitWithText { revision: n }, Confirm { revision: n }];
        let plain = [Back, Explore, Dismiss, Write, Keep, Keypad];
        let mut all = with_option.into_iter().chain(with_revision).chain(plain);
        all.find(|action| action.parts() == (name, n)).ok_or(())
    }
}
