//! This module lists the keys of a whole delivery, assuming that each has its expected effect.

use super::plan::Expect;
use super::{Delivery, Input, Step, Stop};
use crate::prompt::{Prompt, Role};

impl Delivery {
    /// Returns the inputs that would give the answer if the program took each as expected.
    ///
    /// This is for showing. A live delivery may leave out a last Enter that proves needless, and
    /// walks to the end of a list that scrolls.
    pub fn preview(mut self) -> Result<Vec<Input>, Stop> {
        let is_multi = self.known.kind == crate::Kind::Multi;
        if is_multi && self.known.has_more_options() && self.known.submit_focused.is_none() {
            return Err(Stop::Unreachable);
        }
        self.known.scroll.above = false;
        self.known.scroll.below = false;
        let mut inputs = Vec::new();
        loop {
            match self.next_key() {
                Step::Send(input) => inputs.push(input),
                Step::Stop(stop) => return Err(stop),
                Step::Wait | Step::Done => return Ok(inputs),
            }
            self.sent();
            match self.awaited.take() {
                Some(Expect::Closed) | None => return Ok(inputs),
                Some(expect) => apply(&mut self.known, expect),
            }
        }
    }
}

fn apply(prompt: &mut Prompt, expect: Expect) {
    match expect {
        Expect::Moved { target } => move_towards(prompt, target),
        Expect::Ticked(index) => {
            prompt.options[index].checked = prompt.options[index].checked.map(|on| !on)
        }
        Expect::FieldOpen | Expect::Cleared => prompt.typed = Some(String::new()),
        Expect::Erased(left) => prompt.typed = Some(left.trim_end().to_owned()),
        Expect::FieldClosed => prompt.typed = None,
        Expect::Typed(text) => {
            prompt.typed = Some(text);
            if let Some(index) = prompt.highlighted {
                prompt.options[index].checked = prompt.options[index].checked.map(|_| true);
            }
        }
        Expect::DraftStashed => {
            prompt.over_draft = false;
            prompt.highlighted = Some(0);
        }
        Expect::Walked { .. } | Expect::Closed => {}
    }
}

fn move_towards(prompt: &mut Prompt, target: isize) {
    let from = prompt.focus().unwrap_or(target);
    let submit = prompt.submit_focused.map(|_| prompt.submit_position());
    let stops = (0..prompt.options.len()).map(|index| prompt.position(index)).chain(submit);
    let ahead = stops.filter(|stop| (stop - from).signum() == (target - from).signum());
    let next = ahead.min_by_key(|stop| stop.abs_diff(from));
    prompt.submit_focused = submit.map(|submit| next == Some(submit));
    prompt.highlighted =
        (0..prompt.options.len()).find(|index| Some(prompt.position(*index)) == next);
    let is_text_row =
        prompt.highlighted.is_some_and(|index| prompt.options[index].role == Role::Text);
    prompt.typed = (is_text_row && prompt.keys.open_text.is_none()).then(String::new);
}
