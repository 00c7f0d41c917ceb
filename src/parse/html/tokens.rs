//! Drives the HTML tokenizer and hands whole tags to a [`Sink`], reusing its buffers.

use std::borrow::Cow;
use std::convert::Infallible;

use html5gum::{Emitter, Error, State, Tokenizer};

/// Attributes beyond these are not looked at.
const MAX_ATTRIBUTES: usize = 128;

pub trait Sink {
    /// Returns the state that the element's content is read in, if it is not markup.
    fn open(&mut self, tag: &Tag) -> Option<State>;
    fn close(&mut self, name: &[u8]);
    fn text(&mut self, text: &[u8]);
    fn comment(&mut self, text: &[u8]);
    /// Inside SVG or MathML, where CDATA sections exist.
    fn in_foreign_content(&self) -> bool;
}

#[derive(Default)]
pub struct Tag {
    pub name: Vec<u8>,
    pub self_closing: bool,
    /// The byte offset in the document.
    pub offset: usize,
    /// Names and values, end to end.
    bytes: Vec<u8>,
    /// Where each attribute starts, where its name ends and where its value ends.
    attributes: Vec<[usize; 3]>,
}

impl Tag {
    pub fn attributes(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.attributes
            .iter()
            .map(|&[start, split, end]| (&self.bytes[start..split], &self.bytes[split..end]))
    }

    /// The first attribute of that name.
    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attributes()
            .find(|(key, _)| *key == name.as_bytes())
            .map(|(_, value)| String::from_utf8_lossy(value.trim_ascii()))
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name)
            .is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    /// Whether a space-separated attribute holds a token.
    pub fn lists(&self, name: &str, token: &str) -> bool {
        self.get(name).is_some_and(|list| {
            list.split_ascii_whitespace()
                .any(|found| found.eq_ignore_ascii_case(token))
        })
    }
}

/// Finds the lines of tags that are asked about in their order, counting each line break once.
#[derive(Default)]
pub struct Lines<'a> {
    html: &'a [u8],
    counted_to: usize,
    breaks: u32,
}

impl<'a> Lines<'a> {
    pub fn new(html: &'a str) -> Self {
        Self {
            html: html.as_bytes(),
            ..Self::default()
        }
    }

    pub fn of(&mut self, tag: &Tag) -> u32 {
        let to = tag.offset.clamp(self.counted_to, self.html.len());
        let breaks = memchr::memchr_iter(b'\n', &self.html[self.counted_to..to]).count();
        self.breaks += u32::try_from(breaks).unwrap_or(0);
        self.counted_to = to;
        self.breaks + 1
    }
}

pub fn tokenize(html: &str, sink: &mut impl Sink) {
    let emitter = Tags {
        sink,
        tag: Tag::default(),
        closing: false,
        skipping: false,
        raw_element: Vec::new(),
        position: 0,
    };
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
}

struct Tags<'a, S> {
    sink: &'a mut S,
    tag: Tag,
    closing: bool,
    /// The current attribute is beyond [`MAX_ATTRIBUTES`].
    skipping: bool,
    /// The element whose end tag ends the current run of raw text.
    raw_element: Vec<u8>,
    position: usize,
}

impl<S: Sink> Tags<'_, S> {
    fn begin(&mut self, closing: bool) {
        self.tag.name.clear();
        self.tag.bytes.clear();
        self.tag.attributes.clear();
        (self.tag.self_closing, self.tag.offset, self.closing) = (false, self.position, closing);
    }

    fn extend_attribute(&mut self, bytes: &[u8], is_name: bool) {
        if let Some([_, split, end]) = self.tag.attributes.last_mut().filter(|_| !self.skipping) {
            self.tag.bytes.extend_from_slice(bytes);
            *end = self.tag.bytes.len();
            if is_name {
                *split = *end;
            }
        }
    }
}

impl<S: Sink> Emitter for Tags<'_, S> {
    type Token = Infallible;

    fn move_position(&mut self, offset: isize) {
        self.position = self.position.wrapping_add_signed(offset);
    }
    fn emit_string(&mut self, text: &[u8]) {
        self.sink.text(text);
    }
    fn init_start_tag(&mut self) {
        self.begin(false);
    }
    fn init_end_tag(&mut self) {
        self.begin(true);
    }
    fn push_tag_name(&mut self, name: &[u8]) {
        self.tag.name.extend_from_slice(name);
    }
    fn set_self_closing(&mut self) {
        self.tag.self_closing = true;
    }
    fn init_attribute(&mut self) {
        self.skipping = self.tag.attributes.len() >= MAX_ATTRIBUTES;
        if !self.skipping {
            self.tag.attributes.push([self.tag.bytes.len(); 3]);
        }
    }
    fn push_attribute_name(&mut self, name: &[u8]) {
        self.extend_attribute(name, true);
    }
    fn push_attribute_value(&mut self, value: &[u8]) {
        self.extend_attribute(value, false);
    }
    fn emit_current_tag(&mut self) -> Option<State> {
        if self.closing {
            self.sink.close(&self.tag.name);
            return None;
        }
        self.sink
            .open(&self.tag)
            .inspect(|_| self.raw_element.clone_from(&self.tag.name))
    }
    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.closing && self.tag.name == self.raw_element
    }
    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.sink.in_foreign_content()
    }
    fn push_comment(&mut self, text: &[u8]) {
        self.sink.comment(text);
    }
    fn emit_current_comment(&mut self) {
        self.sink.comment(b"\n");
    }
    fn should_emit_errors(&mut self) -> bool {
        false
    }
    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_eof(&mut self) {}
    fn emit_error(&mut self, _: Error) {}
    fn init_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn emit_current_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn init_processing_instruction(&mut self) {}
    fn emit_current_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
}
