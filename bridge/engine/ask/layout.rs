//! Tells a new layout of a dialog from another dialog.
//!
//! Gemini CLI lays one out up to three times. A tall text has rows behind a count, and lacks its
//! last row until the last layout. In a short pane, the first layout has no text at all. A dialog
//! that is taller than its pane pushes its own first rows out of view as it grows.

/// Gives whether `later` is the text of `earlier`, laid out anew.
pub fn is_same_text(earlier: &str, later: &str) -> bool {
    earlier != later
        && (is_folded_anew(&rows(earlier), &rows(later)) || gained_row(earlier, later).is_some())
}

/// Gives the row that a new layout has added at the end of the folded text.
pub fn gained_row<'a>(earlier: &str, later: &'a str) -> Option<&'a str> {
    let (earlier, mut later) = (rows(earlier), rows(later));
    // The dialog's own words follow the text.
    let after = earlier.iter().rev().zip(later.iter().rev()).take_while(|(a, b)| a == b).count();
    let gained = later.remove(later.len().checked_sub(after + 1)?);
    is_folded_anew(&earlier, &later).then_some(gained)
}

/// Gives whether `later` has all the rows of `earlier`, in their order, and more.
pub fn is_filled_in(earlier: &str, later: &str) -> bool {
    let mut rest = later.lines();
    earlier.lines().count() < later.lines().count()
        && earlier.lines().all(|row| rest.any(|other| other == row))
}

fn rows(text: &str) -> Vec<&str> {
    text.lines().collect()
}

/// Gives whether the texts differ only in their fold, and in how much of their top is in view.
fn is_folded_anew(one: &[&str], other: &[&str]) -> bool {
    let without_top = |longer: &[&str], shorter: &[&str]| {
        (0..longer.len()).any(|gone| has_moved_fold(&longer[gone..], shorter))
    };
    without_top(one, other) || without_top(other, one)
}

/// Gives whether rows have only moved behind a count of hidden rows, or out from behind it.
fn has_moved_fold(one: &[&str], other: &[&str]) -> bool {
    let (fewer, more) = if one.len() > other.len() { (other, one) } else { (one, other) };
    let moved = more.len() - fewer.len();
    let Some(at) = fewer.iter().zip(more).position(|(a, b)| a != b) else { return false };
    let split = |row: &str| {
        let (digits, words): (String, String) = row.chars().partition(char::is_ascii_digit);
        Some((digits.parse::<usize>().ok()?, words))
    };
    let counts_them = |row: &str| {
        split(row).zip(split(fewer[at])).is_some_and(|((shown, words), (folded, same))| {
            words == same && folded.checked_sub(moved) == Some(shown)
        })
    };
    // A count changes with the fold. A row that both texts have is only one of a numbered series.
    moved > 0
        && fewer[at] != more[at + moved]
        && fewer[at + 1..] == more[at + moved + 1..]
        && (counts_them(more[at]) || counts_them(more[at + moved]))
}

#[cfg(test)]
mod tests {
    use super::{gained_row, is_same_text};

    #[test]
    fn only_rows_that_the_count_accounts_for_are_the_same_text() {
        let cases = [
            ("Shell\n... 36 hidden\nb\nc", "Shell\n... 37 hidden\nc", true),
            ("a\nb\nc\n… +2 lines", "a\n… +4 lines", true),
            ("x\ny\nz\n... 25 hidden\nc", "z\n... 23 hidden\na\nb\nc", true),
            ("x\ny\nz\n... 25 hidden\nc", "w\n... 23 hidden\na\nb\nc", false),
            ("x\ny\nz\n... 25 hidden\nc", "z\n... 25 hidden\nc", false),
            ("... 36 hidden\nb\nc", "... 38 hidden\nc", false),
            ("... 36 hidden\nb\nc", "... 37 hidden\nd", false),
            ("... 36 hidden\nc", "... 37 hidden\nc", false),
            ("... 36 hidden\nc", "... 36 hidden\nc\nd", false),
            ("step 1\nstep 2\nstep 3", "step 1\nstep 2\nstep 3", false),
            ("step 1\nstep 2\nstep 3", "step 2\nstep 3", false),
            ("Drop\n10\n20\n11\n12", "Drop\n12", false),
            ("step 1\nstep 2\nstep 3", "step 2\nstep 3\nstep 4", false),
        ];
        for (one, other, is_same) in cases {
            assert_eq!([is_same_text(one, other), is_same_text(other, one)], [is_same; 2]);
        }
    }

    #[test]
    fn a_new_layout_may_gain_one_last_row_and_never_lose_one() {
        let cases = [
            ("... 36 hidden\nb\nc", "... 37 hidden\nc\nd", Some("d")),
            ("... 39 hidden\ne\nRun?", "... 37 hidden\nc\nd\ne\nf\nRun?", Some("f")),
            ("x\ny\nz\n... 25 hidden\nc", "z\n... 24 hidden\nb\nc\nd", Some("d")),
            ("... 36 hidden\nb\nc", "... 37 hidden\nc\nd\ne", None),
            ("... 36 hidden\nb\nc", "... 37 hidden\nx\nd", None),
            ("... 37 hidden\nc\nd", "... 36 hidden\nb\nc", None),
        ];
        for (earlier, later, row) in cases {
            assert_eq!(gained_row(earlier, later), row, "{later}");
            assert_eq!(is_same_text(earlier, later), row.is_some(), "{later}");
        }
    }
}
