//! This module turns a card's text into blocks, which each connector draws in its own markup.
//!
//! A block holds only text and a few styles. So nothing that an agent writes can become a mention,
//! a link that hides its address, or one of the card's own lines.

mod markdown;
mod split;
mod table;
#[cfg(test)]
mod tests;

use serde::Serialize;
pub(crate) use split::split;

use crate::card::Card;
use crate::text::{split_at_fences, visible};

/// A paragraph, a heading, an item of a list, or a block of code.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Block {
    pub kind: Kind,
    /// The marks of the quotes and lists around the block, and its own bullet or number.
    pub prefix: String,
    /// The block is a later item of a list, so no blank line stands above it.
    pub is_tight: bool,
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    #[default]
    Text,
    Heading,
    Code,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Span {
    pub text: String,
    #[serde(flatten)]
    pub style: Style,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Style {
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_struck: bool,
    pub is_code: bool,
    /// The text is the address of a link.
    pub is_address: bool,
}

impl Block {
    fn plain(kind: Kind, text: &str) -> Block {
        let mut block = Block { kind, ..Block::default() };
        block.push(text, Style::default());
        block
    }

    fn push(&mut self, text: &str, style: Style) {
        match self.spans.last_mut() {
            Some(last) if last.style == style => last.text.push_str(text),
            _ if text.is_empty() => {}
            _ => self.spans.push(Span { text: text.to_owned(), style }),
        }
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }
}

impl Card {
    /// Returns the card for a client that draws it itself. Hidden characters are spelt out, and the
    /// text and the body are given as `blocks`.
    pub fn to_json(&self) -> serde_json::Value {
        let mut card = self.map_text(|text, _| visible(text));
        card.buttons.iter_mut().for_each(|button| button.label = visible(&button.label));
        card.topic.iter_mut().for_each(|topic| topic.title = visible(&topic.title));
        let blocks = serde_json::json!(card.blocks());
        let mut json = serde_json::json!(Card { text: String::new(), body: String::new(), ..card });
        json["blocks"] = blocks;
        json
    }

    /// Returns the blocks of the text, and then that of the body.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        let plain = |(is_code, text): (bool, String)| match is_code {
            true => Block::plain(Kind::Code, &text),
            false => Block::plain(Kind::Text, text.trim_matches('\n')),
        };
        let mut blocks = match (&self.part, self.is_markdown) {
            (Some(range), _) => split::part_of(markdown::parse(&self.text), range.clone()),
            (None, true) => markdown::parse(&self.text),
            (None, false) => split_at_fences(&self.text).into_iter().map(plain).collect(),
        };
        blocks.push(Block::plain(Kind::Code, &self.body));
        blocks.retain(|block| !block.text().trim().is_empty());
        blocks
    }
}

/// Draws blocks for a chat. `draw_span` gets text without line breaks, and `draw_code` a whole
/// block of code. Both must escape it.
pub(crate) fn draw(
    blocks: &[Block],
    draw_span: impl Fn(&str, Style) -> String,
    draw_code: impl Fn(&str) -> String,
) -> String {
    let mut drawn = String::new();
    for (index, block) in blocks.iter().enumerate() {
        if index > 0 {
            let is_beside_code = [block.kind, blocks[index - 1].kind].contains(&Kind::Code);
            drawn += if block.is_tight || is_beside_code { "\n" } else { "\n\n" };
        }
        if block.kind == Kind::Code {
            drawn += &draw_code(&block.text());
            continue;
        }
        drawn += &block.prefix;
        // Every line of a quote has the quote's mark.
        let line_break = format!("\n{}", block.prefix.matches(markdown::QUOTE).collect::<String>());
        for Span { text, style } in &block.spans {
            let style = Style { is_bold: style.is_bold || block.kind == Kind::Heading, ..*style };
            let lines: Vec<String> = text.split('\n').map(|line| draw_span(line, style)).collect();
            drawn += &lines.join(&line_break);
        }
    }
    drawn
}
