//! Facts that single start tags give. They reach the checks as `facts.marks`, so a new one is added here alone.

use super::elements::Context;
use super::tokens::{Lines, Tag};
use crate::text::excerpt;

/// A page with more has the fault in its template, and more findings would say nothing new.
const IMAGES_KEPT: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub has_password_field: bool,
    /// The content has a menu or radio buttons, as for a product's variants.
    pub offers_a_choice: bool,
    pub has_time: bool,
    pub has_citation: bool,
    /// Content images with no `alt`.
    pub undescribed_images: Vec<Image>,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub source: String,
    pub line: u32,
}

impl Marks {
    pub(super) fn read(&mut self, tag: &Tag, context: Context, lines: &mut Lines) {
        let in_content = context.in_content();
        match tag.name.as_slice() {
            b"time" => self.has_time = true,
            b"cite" => self.has_citation = true,
            b"blockquote" | b"q" => self.has_citation |= tag.get("cite").is_some(),
            b"select" => self.offers_a_choice |= in_content,
            b"input" => {
                self.offers_a_choice |= in_content && tag.is("type", "radio");
                self.has_password_field |= tag.is("type", "password");
            }
            b"img"
                if in_content && needs_alt(tag) && self.undescribed_images.len() < IMAGES_KEPT =>
            {
                let source = excerpt(&tag.get("src").unwrap_or_default(), 200);
                self.undescribed_images.push(Image {
                    source,
                    line: lines.of(tag),
                });
            }
            _ => {}
        }
    }
}

fn needs_alt(image: &Tag) -> bool {
    let is_described = image.get("alt").is_some() || image.get("aria-label").is_some();
    let is_decoration = image.is("role", "presentation")
        || image.is("role", "none")
        || image.is("aria-hidden", "true");
    let is_tracking_pixel = image.is("width", "1");
    !(is_described || is_decoration || is_tracking_pixel)
}
