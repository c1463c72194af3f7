//! This module splits a card with a long Markdown text into several messages, between its blocks.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Block, Kind, markdown};
use crate::card::Card;
use crate::text::{length, visible};

/// A text that needs more messages than this is attached instead.
const MAX_MESSAGES: usize = 8;
/// No text of more bytes fits into that many messages, so it is not worth trying.
const MAX_TEXT_BYTES: usize = 100_000;
/// A longer block is cut into pieces. Each piece fits any message, also after escaping.
const PIECE_LENGTH: usize = 700;

/// A block, or a piece of a long one.
struct Piece {
    block: Block,
    /// The piece is the rest of the one before it.
    goes_on: bool,
}

/// Returns the cards that show `card` one after another. `fits` tells whether a card with these
/// blocks fits into one message. The first card rings, and the last has the notes and the buttons.
pub(crate) fn split(card: &Card, fits: impl Fn(&Card, &[Block]) -> bool) -> Vec<Card> {
    let is_wanted = card.is_markdown && card.body.is_empty() && card.text.len() <= MAX_TEXT_BYTES;
    let ranges = is_wanted.then(|| ranges(card, fits)).flatten().unwrap_or_default();
    let count = ranges.len();
    if count <= 1 {
        return vec![card.clone()];
    }
    let numbered = |(range, number): (Range<usize>, usize)| {
        let mut part = Card { part: Some(range), ..card.clone() };
        part.question = format!("{} ({number}/{count})", card.question);
        if number > 1 {
            part.key = format!("{}.{number}", card.key);
            part.is_silent = true;
        }
        if number < count {
            part.notes.clear();
            part.buttons.clear();
        }
        part
    };
    ranges.into_iter().zip(1..).map(numbered).collect()
}

/// Finds the pieces of each message, or gives `None` if the text is too long.
fn ranges(card: &Card, fits: impl Fn(&Card, &[Block]) -> bool) -> Option<Vec<Range<usize>>> {
    let card = card.map_text(|text, _| visible(text));
    let pieces = pieces(markdown::parse(&card.text));
    let last = Card { question: format!("{} (0/0)", card.question), ..card };
    let earlier = Card { notes: Vec::new(), ..last.clone() };
    let is_fitting = |range: Range<usize>| {
        fits(if range.end == pieces.len() { &last } else { &earlier }, &joined(&pieces[range]))
    };
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    while start < pieces.len() && ranges.len() < MAX_MESSAGES {
        let ends: Vec<usize> = (start + 1..=pieces.len()).collect();
        let fitting = &ends[..ends.partition_point(|end| is_fitting(start..*end))];
        // A block is cut only if no message holds it, and a heading stays with what it heads.
        let is_good = |end: &&usize| {
            pieces
                .get(**end)
                .is_none_or(|next| !next.goes_on && pieces[**end - 1].block.kind != Kind::Heading)
        };
        let end = *fitting.iter().rfind(is_good).or(fitting.last())?;
        ranges.push(start..end);
        start = end;
    }
    (start == pieces.len()).then_some(ranges)
}

/// Returns the blocks of the message that has these pieces.
pub(super) fn part_of(blocks: Vec<Block>, range: Range<usize>) -> Vec<Block> {
    let pieces = pieces(blocks);
    joined(pieces.get(range).unwrap_or(&pieces))
}

fn pieces(blocks: Vec<Block>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for block in blocks {
        let empty = || Block { kind: block.kind, ..Block::default() };
        let first = Block { prefix: block.prefix.clone(), is_tight: block.is_tight, ..empty() };
        let mut piece = Piece { block: first, goes_on: false };
        let mut filled = 0;
        for span in &block.spans {
            for unit in units(&span.text, block.kind) {
                if filled > 0 && filled + length(unit) > PIECE_LENGTH {
                    let next = Piece { block: empty(), goes_on: true };
                    pieces.push(std::mem::replace(&mut piece, next));
                    filled = 0;
                }
                piece.block.push(unit, span.style);
                filled += length(unit);
            }
        }
        pieces.push(piece);
    }
    pieces
}

/// Splits code into lines and prose into words. One that is longer than a piece is split too.
fn units(text: &str, kind: Kind) -> impl Iterator<Item = &str> {
    let units = text.split_inclusive(move |c| c == '\n' || c == ' ' && kind != Kind::Code);
    units.flat_map(|unit| match length(unit) > PIECE_LENGTH {
        true => unit.graphemes(true).collect(),
        false => vec![unit],
    })
}

fn joined(pieces: &[Piece]) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for Piece { block, goes_on } in pieces {
        match blocks.last_mut().filter(|_| *goes_on) {
            Some(last) => block.spans.iter().for_each(|span| last.push(&span.text, span.style)),
            None => blocks.push(block.clone()),
        }
    }
    blocks
}
