//! This module reads Markdown into a flat list of blocks.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::table::Table;
use super::{Block, Kind, Style};
use crate::text::visible;

/// A chat's own mark for a quote is kept for the card's notes, which a text must not imitate.
pub(super) const QUOTE: &str = "▎";
/// Chats drop ordinary spaces at the start of a line.
const INDENT: &str = "\u{2003}";
/// Deeper quotes and lists would leave no room for text on a phone.
const MAX_DEPTH: usize = 4;
const RULE: &str = "───";

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    /// The block or the table's cell that is being filled.
    current: Block,
    quotes: usize,
    /// Each list that is open, with the number of its next item if it has numbers.
    lists: Vec<Option<u64>>,
    /// The bullet or number of the item that has just begun.
    marker: Option<String>,
    is_after_item: bool,
    bold: usize,
    italic: usize,
    struck: usize,
    /// Each link that is open, with its address and the text that it has so far.
    links: Vec<(String, String)>,
    table: Table,
}

pub(super) fn parse(text: &str) -> Vec<Block> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut builder = Builder::default();
    for event in Parser::new_ext(text, options) {
        let style = builder.style();
        match event {
            Event::Start(tag) => builder.start(tag),
            Event::End(tag) => builder.end(tag),
            // What reads as HTML is more likely a type, such as `Vec<String>`.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                builder.push(&text, style)
            }
            Event::Code(text) => builder.push(&text, Style { is_code: true, ..style }),
            Event::SoftBreak | Event::HardBreak => builder.push("\n", style),
            Event::TaskListMarker(is_done) => {
                builder.push(if is_done { "☑ " } else { "☐ " }, style)
            }
            Event::Rule => {
                builder.finish_block();
                builder.push(RULE, style);
                builder.finish_block();
            }
            _ => {}
        }
    }
    builder.blocks
}

impl Builder {
    fn style(&self) -> Style {
        Style {
            is_bold: self.bold > 0,
            is_italic: self.italic > 0,
            is_struck: self.struck > 0,
            ..Style::default()
        }
    }

    fn push(&mut self, text: &str, style: Style) {
        // An entity such as `&#x202e;` becomes a hidden character only here.
        self.current.push(&visible(text), style);
        if let Some((_, label)) = self.links.last_mut() {
            label.push_str(text);
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => self.bold += 1,
            Tag::Emphasis => self.italic += 1,
            Tag::Strikethrough => self.struck += 1,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url.to_string(), String::new()))
            }
            tag => {
                // The text of an item in a tight list has no end of its own.
                self.finish_block();
                self.start_block(tag);
            }
        }
    }

    fn start_block(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { .. } => self.current.kind = Kind::Heading,
            Tag::CodeBlock(_) => self.current.kind = Kind::Code,
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                self.marker = Some(number.map_or("• ".into(), |number| {
                    *number += 1;
                    format!("{}. ", *number - 1)
                }));
            }
            Tag::TableHead | Tag::TableRow => self.table.start_row(),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.bold -= 1,
            TagEnd::Emphasis => self.italic -= 1,
            TagEnd::Strikethrough => self.struck -= 1,
            TagEnd::Link | TagEnd::Image => self.end_link(),
            TagEnd::TableCell => self.table.add_cell(std::mem::take(&mut self.current)),
            TagEnd::Table => {
                for block in std::mem::take(&mut self.table).into_blocks() {
                    self.current = block;
                    self.finish_block();
                }
            }
            TagEnd::BlockQuote(_) => {
                self.finish_block();
                self.quotes -= 1;
            }
            TagEnd::List(_) => {
                self.finish_block();
                self.lists.pop();
                self.marker = None;
                self.is_after_item &= !self.lists.is_empty();
            }
            _ => self.finish_block(),
        }
    }

    /// Writes a link's address after its text, or in place of a text that only repeats it.
    fn end_link(&mut self) {
        let Some((address, label)) = self.links.pop().filter(|(address, _)| !address.is_empty())
        else {
            return;
        };
        let style = self.style();
        let address_style = Style { is_address: true, ..style };
        let is_repeated = label == address;
        match self.current.spans.last_mut() {
            Some(last) if is_repeated && last.text.ends_with(&label) => {
                last.text.truncate(last.text.len() - label.len());
                self.current.spans.pop_if(|last| last.text.is_empty());
                self.push(&address, address_style);
            }
            _ => {
                self.push(" (", style);
                self.push(&address, address_style);
                self.push(")", style);
            }
        }
    }

    fn finish_block(&mut self) {
        let mut block = std::mem::take(&mut self.current);
        if let Some(last) = block.spans.last_mut() {
            last.text.truncate(last.text.trim_end_matches('\n').len());
        }
        if block.text().trim().is_empty() {
            return;
        }
        // Code has no room for a marker, which would then be lost.
        let marker = self.marker.take();
        if let Some(marker) = marker.as_ref().filter(|_| block.kind == Kind::Code) {
            self.blocks.push(Block::plain(Kind::Text, marker));
        }
        let depth = self.lists.len() - usize::from(marker.is_some());
        block.is_tight = marker.is_some() && self.is_after_item;
        block.prefix = QUOTE.repeat(self.quotes.min(MAX_DEPTH))
            + &INDENT.repeat(depth.min(MAX_DEPTH))
            + &marker.unwrap_or_default();
        self.is_after_item = !self.lists.is_empty();
        self.blocks.push(block);
    }
}
