//! Sitemaps: XML URL sets and indexes, plain text, RSS and Atom, each possibly gzipped.

use std::io::Read;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::json::Unreadable;
use crate::util::encoding;
use crate::util::limits::{DISCOVERED_PAGES, NESTING, SITEMAP_BYTES, URL_BYTES, size_name};
use crate::util::text::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    UrlSet,
    Index,
    Text,
    Feed,
}

#[derive(Clone, Debug)]
pub struct Sitemap {
    pub format: Format,
    /// As written: pages, or further sitemaps in an index.
    pub urls: Vec<String>,
    /// The first fault that a strict reader would stop at.
    pub fault: Option<String>,
    /// The first `lastmod` that is no date.
    pub bad_date: Option<String>,
}

pub fn parse(bytes: &[u8]) -> Result<Sitemap, Unreadable> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return parse_plain(bytes);
    }
    let mut plain = Vec::new();
    let read = flate2::read::MultiGzDecoder::new(bytes)
        .take(SITEMAP_BYTES as u64 + 1)
        .read_to_end(&mut plain);
    match read {
        Err(error) => Err(Unreadable::Malformed(format!(
            "its gzip data is damaged ({error})"
        ))),
        Ok(length) if length > SITEMAP_BYTES => Err(Unreadable::Limit(format!(
            "it unpacks beyond the limit of {}",
            size_name(SITEMAP_BYTES)
        ))),
        Ok(_) => parse_plain(&plain),
    }
}

fn parse_plain(bytes: &[u8]) -> Result<Sitemap, Unreadable> {
    let text = encoding::decode_markup(bytes, None);
    let content = text.trim_start();
    let mut sitemap = if content.starts_with('<') {
        parse_xml(content)?
    } else {
        parse_text(content)?
    };
    if sitemap.urls.len() > DISCOVERED_PAGES {
        return Err(Unreadable::Limit(format!(
            "it lists more than the limit of {DISCOVERED_PAGES} URLs"
        )));
    }
    if encoding::is_utf16(bytes) {
        sitemap.fault = Some("it is saved as UTF-16, and a sitemap must be UTF-8".into());
    } else if content.len() < text.len() && content.starts_with("<?xml ") {
        sitemap.fault = Some("blank space comes before the XML declaration".into());
    }
    Ok(sitemap)
}

fn parse_text(text: &str) -> Result<Sitemap, Unreadable> {
    let is_url = |line: &&str| {
        line.len() <= URL_BYTES
            && line
                .get(..4)
                .is_some_and(|start| start.eq_ignore_ascii_case("http"))
            && line.contains("://")
    };
    let lines = || {
        text.split(['\n', '\r'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
    };
    let urls: Vec<String> = lines()
        .filter(is_url)
        .take(DISCOVERED_PAGES + 1)
        .map(str::to_owned)
        .collect();
    match lines().find(|line| !is_url(line)) {
        Some(line) if urls.is_empty() => Err(Unreadable::Malformed(format!(
            "it is neither XML nor a list of URLs, and starts {}",
            quote(line)
        ))),
        other => Ok(Sitemap {
            format: Format::Text,
            urls,
            bad_date: None,
            fault: other.map(|line| format!("the line {} is not a URL", quote(line))),
        }),
    }
}

fn parse_xml(text: &str) -> Result<Sitemap, Unreadable> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let mut walk = Walk::default();
    while walk.urls.len() <= DISCOVERED_PAGES {
        match reader.read_event() {
            Ok(Event::Start(_)) if walk.depth >= NESTING => {
                return Err(Unreadable::Malformed(format!(
                    "it is nested beyond the limit of {NESTING} levels"
                )));
            }
            Ok(Event::Start(element)) => walk.open(&element)?,
            Ok(Event::End(_)) => walk.close(),
            Ok(Event::Text(text)) if text.contains('&') => {
                walk.note("an ampersand is not escaped".into());
                walk.text(&text);
            }
            Ok(Event::Text(text)) => walk.text(&text),
            Ok(Event::CData(text)) => walk.text(&text),
            Ok(Event::GeneralRef(name)) => match (
                name.resolve_char_ref(),
                quick_xml::escape::resolve_xml_entity(&name),
            ) {
                (Ok(Some(c)), _) => walk.text(c.encode_utf8(&mut [0; 4])),
                (_, Some(text)) => walk.text(text),
                _ => walk.note(format!(
                    "the entity {} is not one of XML's own, and is not expanded",
                    quote(&*name)
                )),
            },
            Ok(Event::Eof) if walk.depth == 0 => break,
            Ok(Event::Eof) => {
                walk.note("it ends before its elements are closed".into());
                break;
            }
            Ok(_) => {}
            Err(error) => {
                let line = encoding::line_at(
                    text.as_bytes(),
                    usize::try_from(reader.error_position()).unwrap_or(0),
                );
                walk.fault = Some(format!(
                    "its XML breaks at line {line}: {}",
                    quote(error.to_string())
                ));
                break;
            }
        }
    }
    match (walk.format, walk.fault) {
        (_, Some(fault)) if walk.urls.is_empty() => Err(Unreadable::Malformed(fault)),
        (Some(format), fault) => Ok(Sitemap {
            format,
            urls: walk.urls,
            bad_date: walk.bad_date,
            fault,
        }),
        (None, _) => Err(Unreadable::Malformed("it has no root element".into())),
    }
}

/// The forms of the W3C's profile of ISO 8601, which sitemaps.org asks for.
fn is_w3c_date(text: &str) -> bool {
    let day = match text.len() {
        4 => format!("{text}-01-01"),
        7 => format!("{text}-01"),
        _ => text.to_owned(),
    };
    let has_its_separators =
        day.as_bytes().get(4) == Some(&b'-') && matches!(day.as_bytes().get(10), None | Some(b'T'));
    has_its_separators
        && (day.parse::<jiff::civil::Date>().is_ok() || day.parse::<jiff::Timestamp>().is_ok())
}

#[derive(Default)]
struct Walk {
    format: Option<Format>,
    depth: usize,
    /// The depth of the open entry, until its URL is found.
    entry: Option<usize>,
    /// The text of the open element that holds a URL.
    location: Option<String>,
    /// The text of the open `lastmod`.
    date: Option<String>,
    bad_date: Option<String>,
    urls: Vec<String>,
    fault: Option<String>,
}

impl Walk {
    fn open(&mut self, element: &BytesStart) -> Result<(), Unreadable> {
        self.depth += 1;
        let name = element.local_name();
        let name: &str = name.as_ref();
        let in_entry = self.entry == Some(self.depth - 1);
        let attribute = |name: &str| {
            let raw = element.try_get_attribute(name).ok()??.value;
            Some(
                quick_xml::escape::unescape(&raw)
                    .map_or_else(|_| raw.to_string(), |value| value.into_owned()),
            )
        };
        match (self.format, name) {
            (None, "urlset") => self.format = Some(Format::UrlSet),
            (None, "sitemapindex") => self.format = Some(Format::Index),
            (None, "rss" | "feed" | "RDF") => self.format = Some(Format::Feed),
            (None, other) => {
                return Err(Unreadable::Malformed(format!(
                    "its root element is {}",
                    quote(other)
                )));
            }
            (Some(Format::Feed), "item" | "entry") => self.entry = Some(self.depth),
            (Some(Format::UrlSet | Format::Index), "url" | "sitemap") if self.depth == 2 => {
                self.entry = Some(self.depth)
            }
            (Some(Format::Feed), "link") if in_entry => match attribute("href") {
                Some(href) if attribute("rel").is_none_or(|rel| rel == "alternate") => {
                    self.add(&href)
                }
                Some(_) => {}
                None => self.location = Some(String::new()),
            },
            (Some(Format::UrlSet | Format::Index), "lastmod") => self.date = Some(String::new()),
            (Some(Format::UrlSet | Format::Index), "loc") if in_entry => {
                self.location = Some(String::new())
            }
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        if let Some(date) = self.date.as_mut().filter(|date| date.len() <= URL_BYTES) {
            date.push_str(text);
        }
        match &mut self.location {
            Some(location) if location.len() <= 2 * URL_BYTES => location.push_str(text),
            None if self.format == Some(Format::Index)
                && self.entry == Some(self.depth)
                && text.contains("://") =>
            {
                self.note("an entry has no `<loc>`".into());
                self.add(text);
            }
            _ => {}
        }
    }

    fn close(&mut self) {
        if let Some(date) = self
            .date
            .take()
            .filter(|date| self.bad_date.is_none() && !is_w3c_date(date.trim()))
        {
            self.bad_date = Some(date);
        }
        if let Some(location) = self.location.take() {
            self.add(&location);
        }
        self.entry = self.entry.filter(|&depth| depth < self.depth);
        self.depth = self.depth.saturating_sub(1);
    }

    fn add(&mut self, url: &str) {
        match url.trim() {
            "" => {}
            long if long.len() > URL_BYTES => self.note(format!(
                "a URL is beyond the limit of {}",
                size_name(URL_BYTES)
            )),
            url => {
                self.urls.push(url.to_owned());
                self.entry = None;
            }
        }
    }

    fn note(&mut self, fault: String) {
        self.fault.get_or_insert(fault);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_entry_s_own_location_is_a_page() {
        let xml = "<urlset><url><image:image><image:loc>/i.png</image:loc></image:image><loc> /a?x&amp;y </loc></url></urlset>";
        let sitemap = parse(xml.as_bytes()).unwrap();
        assert_eq!(
            (sitemap.urls, sitemap.fault),
            (vec!["/a?x&y".to_owned()], None)
        );
    }

    #[test]
    fn a_date_is_one_of_the_w3c_s_forms() {
        assert!(
            [
                "2026",
                "2026-03",
                "2026-03-01",
                "2026-03-01T10:00+01:00",
                "2026-03-01T10:00:00.5Z"
            ]
            .into_iter()
            .all(is_w3c_date)
        );
        assert!(
            ![
                "",
                "yesterday",
                "2026-13-01",
                "01/03/2026",
                "20260301",
                "2026-03-01 10:00:00"
            ]
            .into_iter()
            .any(is_w3c_date)
        );
    }

    #[test]
    fn a_file_that_breaks_off_keeps_what_came_before() {
        let sitemap = parse(b"<urlset><url><loc>/a</loc></url><url>").unwrap();
        assert_eq!(
            (sitemap.urls.len(), sitemap.fault.as_deref()),
            (1, Some("it ends before its elements are closed"))
        );
    }
}
