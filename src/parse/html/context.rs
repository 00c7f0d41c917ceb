//! What an element and its attributes mean for the text inside it.

use super::elements::Element;
use super::tag::Tag;
use super::text::Zone;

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
        match tag.element {
            Element::Template => self.in_template = true,
            Element::Svg | Element::Math => self.in_foreign = true,
            Element::ForeignObject => self.in_foreign = false,
            Element::Script
            | Element::Style
            | Element::Title
            | Element::Desc
            | Element::Iframe
            | Element::NoEmbed
            | Element::NoFrames
            | Element::Rt
            | Element::Rp => self.silent = true,
            Element::Article | Element::Section => self.in_section = true,
            Element::Code | Element::Pre => self.in_code = true,
            Element::P | Element::Li => self.in_prose = true,
            Element::Main => zone = Some(Zone::Main),
            Element::Nav => zone = Some(Zone::Navigation),
            Element::Header | Element::Footer | Element::Aside
                if self.zone == Zone::Body && !self.in_section =>
            {
                zone = Some(Zone::Navigation)
            }
            Element::NoScript => zone = Some(Zone::NoScript),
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
                (b"style", style)
                    if hides(style) && !matches!(tag.element, Element::Body | Element::Html) =>
                {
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
