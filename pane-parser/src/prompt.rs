//! This module defines a prompt and its options.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::answer::Key;
use crate::profile::Keys;

/// The sort of answer that a prompt takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// The prompt takes one of the options.
    #[default]
    Single,
    /// The prompt takes any number of the options.
    Multi,
    /// The prompt takes yes or no.
    Confirm,
    /// The prompt takes a line of text.
    Text,
    /// The prompt takes a line of text that is not shown.
    Secret,
}

/// A question that a program is waiting on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prompt {
    /// The sort of answer that the prompt takes. Moving the focus does not change this.
    pub kind: Kind,
    /// The question, or the heading where there is none.
    pub question: String,
    /// The command, diff or explanation that goes with the question.
    pub context: String,
    /// The options seen so far.
    pub options: Vec<Choice>,
    /// The answers that a [`Kind::Text`] prompt names or implies. It may take others too.
    pub suggestions: Vec<Suggestion>,
    /// The index of the option that has the focus.
    pub highlighted: Option<usize>,
    /// The text in the focused text field, or `None` when no field has the focus.
    pub typed: Option<String>,
    /// What the program shows with a text field: a default, an example, or why it has refused the
    /// last answer. It comes and goes while the prompt stays the same.
    pub hint: Option<String>,
    /// Whether part of the context is off screen.
    pub context_hidden: bool,
    /// Whether the program says that Escape cancels.
    pub dismissible: bool,
    /// The rows of the capture that the prompt was read from.
    pub rows: Range<usize>,
    pub(crate) widget: Widget,
    pub(crate) scroll: Scroll,
    /// Whether the Submit row has the focus; `None` if no such row has been seen.
    pub(crate) submit_focused: Option<bool>,
    /// Whether keys go to an unsent message below the dialog, until that is put aside.
    pub(crate) over_draft: bool,
    /// Whether the program may take a single key for the whole answer, and would run the rest as
    /// commands. The first character then goes alone, and the rest only once that is echoed.
    pub(crate) may_take_one_key: bool,
    /// Whether the hint is drawn just as typed text is, so that it may be such text.
    pub(crate) is_hint_plain: bool,
    /// Whether the typed text goes on with a space, which only the cursor shows.
    pub(crate) has_last_space: bool,
    pub(crate) width: usize,
    pub(crate) keys: Keys,
}

/// The kind of control that a prompt is, which decides how it takes keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Widget {
    /// A list of rows, in which Up and Down move the focus.
    #[default]
    List,
    /// A row of buttons, in which Left and Right move the focus.
    Buttons,
    /// A row of buttons, in which Tab and Shift-Tab move the focus.
    TabbedButtons,
    /// A text field in a dialog.
    Field,
    /// A page that only waits for Enter.
    Review,
    /// A question with the cursor after it.
    Line {
        /// Everything on the line up to the cursor.
        text: String,
        enter: NeedsEnter,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NeedsEnter {
    Yes,
    No,
    /// Raw mode hides whether Enter is needed. The answer is typed, and gets an Enter if the
    /// program goes on reading.
    IfStillAsking,
    /// As `IfStillAsking`, but the program did not read just then. One that looks for keys between
    /// other work is seen in both states.
    NotReading,
    /// A program that has taken one key and works in silence looks like one that waits for Enter.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Scroll {
    /// Whether there may be unseen rows above.
    pub above: bool,
    pub below: bool,
    /// Whether the screen shows only some of the rows, even if all have been seen.
    pub windowed: bool,
}

/// One option of a prompt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Choice {
    /// The option's own words, without number or tick box.
    pub label: String,
    /// The explanation beside or under it.
    pub description: Option<String>,
    /// Whether it is ticked; `None` if it has no tick box.
    pub checked: Option<bool>,
    /// The option's role, which says what choosing it involves.
    pub role: Role,
    /// Whether its wording says yes or no.
    pub meaning: Option<Meaning>,
    /// Whether its wording grants more than this one request.
    pub lasting: bool,
    /// The number drawn before it.
    pub number: Option<usize>,
    /// The text to type for the option, on a line prompt.
    #[serde(skip)]
    pub(crate) word: Option<String>,
    /// The key that chooses it at once, from whichever row has the focus.
    #[serde(skip)]
    pub(crate) key: Option<Key>,
    /// Its position from the top of the list, relative to the other options.
    #[serde(skip)]
    pub(crate) place: isize,
}

/// One answer that a prompt for text is likely to take.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The program's own words for the answer.
    pub label: String,
    /// The text to give. It is empty where Enter alone is the answer.
    pub text: String,
    /// Whether nothing confirms that the program takes it, as with `y` for "Delete it?".
    pub is_guess: bool,
}

/// The role of an option, which says what choosing it involves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Choosing the option involves nothing more.
    #[default]
    Plain,
    /// A note may go with the option.
    TakesNote,
    /// The option is a text field, and needs text.
    Text,
    /// The option ticks all the other rows.
    TicksAll,
    /// The option cannot be chosen.
    Disabled,
}

/// The meaning of an option's wording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    /// The option approves.
    Yes,
    /// The option refuses.
    No,
}

impl Prompt {
    /// Returns whether the list may have options that have not been seen.
    pub fn has_more_options(&self) -> bool {
        self.scroll.above || self.scroll.below
    }

    /// Returns whether all of the context and all of the options are known.
    pub fn is_complete(&self) -> bool {
        !self.context_hidden && !self.has_more_options()
    }

    /// Returns [`Kind::Text`] while a text field within a list has the focus, and otherwise the
    /// prompt's kind.
    pub fn focused_kind(&self) -> Kind {
        match self.widget {
            Widget::List if self.typed.is_some() => Kind::Text,
            _ => self.kind,
        }
    }
}
