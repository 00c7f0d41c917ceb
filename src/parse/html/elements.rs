//! What each element and its attributes mean for the text inside it.

use super::tag::Tag;
use super::text::Zone;
use super::tokens::Raw;

/// A short element name packed into a number, so that the stack of open elements needs no allocation.
pub const fn name_id(name: &[u8]) -> u64 {
    let (mut id, mut at) = (0_u64, 0);
    while at < name.len() {
        id = id.rotate_left(8) ^ name[at] as u64;
        at += 1;
    }
    id
}

pub fn is_void(name: &[u8]) -> bool {
    matches!(
        name,
        b"area"
            | b"base"
            | b"br"
            | b"col"
            | b"embed"
            | b"hr"
            | b"img"
            | b"input"
            | b"link"
            | b"meta"
            | b"param"
            | b"source"
            | b"track"
            | b"wbr"
    )
}

/// Elements that do not separate the words on either side.
#[rustfmt::skip]
pub fn is_inline(name: &[u8]) -> bool {
    matches!(name, b"a" | b"span" | b"code" | b"em" | b"strong" | b"b" | b"i" | b"u" | b"s" | b"abbr" | b"bdi" | b"bdo" | b"cite" | b"data"
        | b"dfn" | b"font" | b"kbd" | b"mark" | b"q" | b"ruby" | b"rb" | b"rt" | b"rp" | b"samp" | b"small" | b"sub" | b"sup" | b"time" | b"var" | b"wbr")
}

pub fn belongs_in_head(name: &[u8]) -> bool {
    matches!(
        name,
        b"html"
            | b"head"
            | b"meta"
            | b"link"
            | b"title"
            | b"base"
            | b"script"
            | b"style"
            | b"noscript"
            | b"noframes"
            | b"template"
    )
}

pub fn heading_rank(name: &[u8]) -> Option<u8> {
    match name {
        [b'h', digit @ b'1'..=b'6'] => Some(digit - b'0'),
        _ => None,
    }
}

/// Whether the start of `name` ends an open element whose end tag is optional.
#[rustfmt::skip]
pub fn ends_implicitly(open: u64, name: &[u8]) -> bool {
    let is = |element: &[u8]| open == name_id(element);
    match name {
        b"li" => is(b"li") || is(b"p"),
        b"dt" | b"dd" => is(b"dt") || is(b"dd") || is(b"p"),
        b"td" | b"th" => is(b"td") || is(b"th") || is(b"p"),
        b"tr" => is(b"tr") || is(b"td") || is(b"th") || is(b"p"),
        b"option" => is(b"option"),
        b"p" | b"div" | b"ul" | b"ol" | b"dl" | b"table" | b"pre" | b"section" | b"article" | b"main" | b"nav" | b"aside" | b"header"
        | b"footer" | b"form" | b"blockquote" | b"figure" | b"hr" | [b'h', b'1'..=b'6'] => is(b"p"),
        _ => false,
    }
}

/// How the content is read, of an element that holds no markup.
#[inline]
pub fn raw_content(name: &[u8]) -> Option<Raw> {
    match name {
        b"script" => Some(Raw::Script),
        b"style" | b"xmp" | b"iframe" | b"noembed" | b"noframes" => Some(Raw::Text),
        b"title" | b"textarea" => Some(Raw::EscapableText),
        b"plaintext" => Some(Raw::Endless),
        _ => None,
    }
}

/// What an element inherits from those around it.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    pub zone: Zone,
    pub in_template: bool,
    pub in_foreign: bool,
    /// Inside an article or a section, whose header is content.
    pub in_section: bool,
    /// Inside an element whose text no reader gets.
    pub silent: bool,
    pub in_code: bool,
    /// Inside a paragraph or a list item.
    pub in_prose: bool,
}

impl Context {
    pub const TOP: Self = Self {
        zone: Zone::Body,
        in_template: false,
        in_foreign: false,
        in_section: false,
        silent: false,
        in_code: false,
        in_prose: false,
    };

    pub fn in_content(self) -> bool {
        matches!(self.zone, Zone::Main | Zone::Body)
    }

    pub fn inside(mut self, tag: &Tag) -> Self {
        let mut zone = None;
        match tag.name() {
            b"template" => self.in_template = true,
            b"svg" | b"math" => self.in_foreign = true,
            b"foreignobject" => self.in_foreign = false,
            b"script" | b"style" | b"title" | b"desc" | b"iframe" | b"noembed" | b"noframes"
            | b"rt" | b"rp" => self.silent = true,
            b"article" | b"section" => self.in_section = true,
            b"code" | b"pre" => self.in_code = true,
            b"p" | b"li" => self.in_prose = true,
            b"main" => zone = Some(Zone::Main),
            b"nav" => zone = Some(Zone::Navigation),
            b"header" | b"footer" | b"aside" if self.zone == Zone::Body && !self.in_section => {
                zone = Some(Zone::Navigation)
            }
            b"noscript" => zone = Some(Zone::NoScript),
            _ => {}
        }
        for attribute in tag.attributes() {
            match attribute {
                (b"role", b"main") => zone = Some(Zone::Main),
                (b"role", b"navigation" | b"banner" | b"contentinfo") => {
                    zone = Some(Zone::Navigation)
                }
                (b"hidden", _) if is_streamed(tag) => {
                    return Self {
                        zone: Zone::Main,
                        ..self
                    };
                }
                (b"hidden", value) if value != b"until-found" => {
                    return Self {
                        zone: Zone::Hidden,
                        ..self
                    };
                }
                // A hidden body is waiting for its styles, and is not hiding anything.
                (b"style", style) if hides(style) && !matches!(tag.name(), b"body" | b"html") => {
                    return Self {
                        zone: Zone::Hidden,
                        ..self
                    };
                }
                _ => {}
            }
        }
        if !matches!(self.zone, Zone::Hidden | Zone::NoScript) {
            self.zone = zone.unwrap_or(self.zone);
        }
        self
    }
}

/// React streams a page's content into hidden elements with ids of this form.
pub fn is_streamed(tag: &Tag) -> bool {
    tag.attributes().any(|(name, _)| name == b"hidden")
        && tag.get("id").is_some_and(|id| id.starts_with("S:"))
}

/// `opacity: 0` is left out: animation libraries start visible content that way.
fn hides(style: &[u8]) -> bool {
    style.split(|&byte| byte == b';').any(|declaration| {
        let Some(colon) = memchr::memchr(b':', declaration) else {
            return false;
        };
        let (property, value) = (declaration[..colon].trim_ascii(), &declaration[colon + 1..]);
        let value = value
            .split(|&byte| byte == b'!')
            .next()
            .unwrap_or_default()
            .trim_ascii();
        let is = |name: &str, values: &[&str]| {
            property.eq_ignore_ascii_case(name.as_bytes())
                && values
                    .iter()
                    .any(|one| value.eq_ignore_ascii_case(one.as_bytes()))
        };
        is("display", &["none"])
            || is("visibility", &["hidden"])
            || is("font-size", &["0", "0px"])
            || is("left", &["-9999px", "-10000px"])
    })
}
