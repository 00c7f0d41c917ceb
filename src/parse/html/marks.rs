//! Facts that single start tags give. They reach the checks as `facts.marks`. A new fact of one tag is added here alone.

use super::context::{Context, is_streamed};
use super::elements::Element;
use super::tag::{Lines, Tag};
use super::text::Zone;
use super::theme_markup::{defined_name, generator_shown_by};
use crate::generators::Generator;
use crate::util::limits::{MIB, URL_BYTES};
use crate::util::redaction::site_text::site_text;
use crate::util::text::excerpt;

/// A page with more has the fault in its template, and more findings would say nothing new.
const IMAGES_KEPT: usize = 50;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Marks {
    pub has_password_field: bool,
    /// The content has a menu or radio buttons, as for a product's variants.
    pub offers_a_choice: bool,
    pub has_time: bool,
    pub has_citation: bool,
    /// Content images with no `alt`.
    pub undescribed_images: Vec<Image>,
    #[serde(with = "as_json")]
    pub stored: StoredMarks,
    pub generator: Option<Generator>,
    /// The address of the page that follows it, as written.
    pub next: Option<String>,
    /// The names that the anchors of a reference define, a line each.
    pub definitions: String,
    has_declared_edit_link: bool,
    /// Content arrives in a hidden element, which a script moves into place.
    pub is_streamed: bool,
    /// The line of a code sample in which a CDN has masked something as an email address.
    pub masked_code: Option<u32>,
    /// The zones with an element that a script could fill. That says something only of a page with little text.
    pub mount_zones: Vec<Zone>,
}

/// Those that a snapshot keeps as `page.marks`, for a comparison. Each field is one of the page's in a report.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct StoredMarks {
    /// Where the page says that its source can be edited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edit_link: Option<String>,
}

site_text! { StoredMarks { site: [edit_link] } }

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Image {
    pub source: String,
    pub line: u32,
}

impl Marks {
    pub(super) fn read(&mut self, tag: &Tag, context: Context, lines: &mut Lines) {
        let in_content = context.in_content();
        if context.in_code && self.masked_code.is_none() && tag.get("data-cfemail").is_some() {
            self.masked_code = Some(lines.of(tag));
        }
        if in_content && !self.mount_zones.contains(&context.zone) && is_a_mount_point(tag) {
            self.mount_zones.push(context.zone);
        }
        match tag.element {
            Element::A => self.read_link(tag, context),
            Element::Link => {
                self.read_link(tag, context);
                self.read_generator(tag);
            }
            Element::Meta | Element::Script => self.read_generator(tag),
            Element::Div => self.is_streamed |= is_streamed(tag),
            Element::Time => self.has_time = true,
            Element::Cite => self.has_citation = true,
            Element::Blockquote | Element::Q => self.has_citation |= tag.get("cite").is_some(),
            Element::Select => self.offers_a_choice |= in_content,
            Element::Input => {
                self.offers_a_choice |= in_content && tag.is("type", "radio");
                self.has_password_field |= tag.is("type", "password");
            }
            Element::Img
                if in_content && needs_alt(tag) && self.undescribed_images.len() < IMAGES_KEPT =>
            {
                let source = excerpt(tag.get("src").unwrap_or_default(), 200);
                self.undescribed_images.push(Image {
                    source,
                    line: lines.of(tag),
                });
            }
            _ => {}
        }
    }

    /// Starlight names Astro first, and then itself.
    fn read_generator(&mut self, tag: &Tag) {
        if self
            .generator
            .is_none_or(|known| known.is_built_on_by_others)
        {
            self.generator = generator_shown_by(tag).or(self.generator);
        }
    }

    /// Of an element that has an id.
    pub(super) fn read_definition(&mut self, tag: &Tag) {
        if let Some(name) = defined_name(tag).filter(|_| self.definitions.len() < MIB) {
            self.definitions.extend([&excerpt(name, 200), "\n"]);
        }
    }

    /// Most themes' edit links have no `rel`, and are known by where they lead. They follow any that the text has.
    fn read_link(&mut self, tag: &Tag, context: Context) {
        let mut is_declared = false;
        let mut edits_a_file = None;
        for (name, value) in tag.attributes() {
            match name {
                b"rel" => {
                    is_declared = tag.lists("rel", "edit");
                    if self.next.is_none() && tag.lists("rel", "next") {
                        self.next = tag.get("href").map(|href| excerpt(href, URL_BYTES));
                    }
                }
                b"href" if value.starts_with(b"http") => {
                    edits_a_file = Some(memchr::memmem::find(value, b"/edit/").is_some())
                }
                _ => {}
            }
        }
        let is_likely =
            edits_a_file == Some(true) && !context.in_prose && !self.has_declared_edit_link;
        if is_likely || is_declared && edits_a_file.is_some() {
            self.stored.edit_link = tag.get("href").map(|href| excerpt(href, URL_BYTES));
            self.has_declared_edit_link = is_declared;
        }
    }
}

fn is_a_mount_point(tag: &Tag) -> bool {
    tag.element == Element::Custom
        || tag.element == Element::Div && (tag.get("id").is_some() || tag.is("aria-busy", "true"))
}

fn needs_alt(image: &Tag) -> bool {
    let is_described = image.get("alt").is_some() || image.get("aria-label").is_some();
    let is_decoration = image.is("role", "presentation")
        || image.is("role", "none")
        || image.is("aria-hidden", "true");
    let is_tracking_pixel = image.is("width", "1");
    !(is_described || is_decoration || is_tracking_pixel)
}

/// The stored marks leave out their empty fields, which only a format with names can read back.
mod as_json {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use super::StoredMarks;

    pub fn serialize<S: Serializer>(marks: &StoredMarks, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(marks).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<StoredMarks, D::Error> {
        serde_json::from_str(<&str>::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
