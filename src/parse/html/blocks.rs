//! Builds a page's reading while it is tokenised, and notes the empty elements that a script may be meant to fill.

use super::empty_elements::{EmptyElements, Opened};
use super::roles::{Follower, Role, Setting, spoken_label};
use super::tag::Tag;
use super::text::{Size, Text, Zone};
use crate::reading::{BlockKind, Builder, EmptyElement, Offsets, Reading};
use crate::web::readers::FIRST_STOP;

/// The brackets that a converter puts around a link's text and its address.
const LINK_SIGNS: usize = 4;

/// A page's main content.
#[derive(Debug, Default)]
pub struct Main {
    pub reading: Reading,
    pub empty_elements: Vec<EmptyElement>,
    /// What is struck out, or under `data-markdown-ignore`.
    pub set_aside: String,
    /// Of the whole page as an agent's converter writes it, with its navigation and its links' addresses.
    pub converted_characters: usize,
}

/// What is gathered of one part of the page. Only the page's end shows which part is the content.
#[derive(Default)]
struct Draft {
    blocks: Builder,
    empty_elements: EmptyElements,
    ignored: Vec<u8>,
}

#[derive(Default)]
pub struct Blocks {
    main: Draft,
    body: Draft,
    no_script: Draft,
    /// For each open element.
    opened: Vec<Opened>,
    source_offset: usize,
    /// At each link, how much text has passed, and the size of the addresses so far.
    addresses: Vec<(usize, usize)>,
    passed: usize,
}

impl Blocks {
    pub fn for_page(bytes: usize) -> Self {
        let mut blocks = Self::default();
        blocks.main.blocks.reserve(bytes);
        blocks
    }

    fn draft(&mut self, area: Zone) -> &mut Draft {
        match area {
            Zone::Main => &mut self.main,
            Zone::NoScript => &mut self.no_script,
            _ => &mut self.body,
        }
    }

    /// At either end of an element.
    fn part(&mut self, setting: Setting) {
        let blocks = &mut self.draft(setting.area).blocks;
        match (setting.role, setting.traits.kind) {
            (role, _) if role.is_inline() => {}
            (Role::Code | Role::Heading | Role::Row | Role::Table, _) => blocks.end_block(),
            (Role::LineBreak, _) | (_, BlockKind::Code) => blocks.separate(b"\n"),
            (Role::Cell, _) => {}
            (_, BlockKind::Row | BlockKind::Heading) => blocks.separate(b" "),
            _ => blocks.end_block(),
        }
    }

    /// `content` is the size of the text in that zone.
    pub fn finish(mut self, zone: Zone, content: Size, text: &Text) -> Main {
        let Draft {
            blocks,
            empty_elements,
            ignored,
        } = std::mem::take(self.draft(zone));
        let mut reading = blocks.finish();
        let addresses_before = |passed: usize| {
            let links = self.addresses.partition_point(|&(at, _)| at < passed);
            self.addresses[..links].last().map_or(0, |&(_, size)| size)
        };
        let (whole, all_addresses) = (text.since(0), addresses_before(usize::MAX));
        // Only on a long page does it matter how far in each block starts.
        let measured = if whole.len() + all_addresses > FIRST_STOP {
            usize::MAX
        } else {
            1
        };
        let (mut passed, mut characters) = (0, 0);
        for block in reading.blocks.iter_mut().take(measured) {
            let start = block.at.converted.max(passed);
            characters += Size::of(&whole[passed..start]).characters as usize + 1;
            (passed, block.at.converted) = (start, characters + addresses_before(start));
        }

        Main {
            reading,
            empty_elements: empty_elements.finish(),
            set_aside: String::from_utf8_lossy(&ignored).into_owned(),
            converted_characters: (content.characters + text.size(|other| other != zone).characters)
                as usize
                + all_addresses,
        }
    }
}

impl Follower for Blocks {
    fn open(&mut self, tag: &Tag, setting: Setting) {
        self.source_offset = tag.offset;
        if setting.role == Role::Link {
            let address = tag
                .attributes()
                .find(|(name, _)| *name == b"href")
                .map_or(0, |(_, href)| href.len() + LINK_SIGNS);
            let so_far = self.addresses.last().map_or(0, |&(_, size)| size);
            self.addresses.push((self.passed, so_far + address));
        }
        if let Some(label) = spoken_label(tag, setting) {
            self.text(label.as_bytes(), setting.as_content(), self.passed);
            self.passed -= label.len();
        }
        if !setting.is_read() {
            return self.draft(setting.area).empty_elements.meet_furniture();
        }
        self.part(setting);
        let draft = self.draft(setting.area);
        match setting.role {
            Role::Cell => draft.blocks.separate(b" | "),
            Role::Line => draft.blocks.separate(b"\n"),
            Role::Raised if draft.blocks.ends_in_a_digit() => draft.blocks.separate(b"^"),
            _ => {}
        }
        let opened = draft.empty_elements.open(tag, setting, &draft.blocks);
        self.opened.push(opened);
    }

    fn skips(&mut self, tag: &Tag) -> bool {
        self.source_offset = tag.offset;
        true
    }

    fn close(&mut self, setting: Setting) {
        if !setting.is_read() {
            return;
        }
        if let Some(opened) = self.opened.pop() {
            let draft = self.draft(setting.area);
            draft
                .empty_elements
                .close(opened, setting, &mut draft.blocks);
        }
        self.part(setting);
    }

    fn text(&mut self, text: &[u8], setting: Setting, passed: usize) {
        self.passed = passed + text.len();
        if !setting.is_read() {
            return;
        }
        let at = Offsets {
            source: self.source_offset,
            converted: passed,
        };
        let draft = self.draft(setting.area);
        draft.empty_elements.text(text, setting);
        match setting.is_ignored || setting.is_struck {
            true => draft.ignored.extend_from_slice(text),
            false => draft.blocks.push(text, setting.in_link, setting.traits, at),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::parse::html::Document;

    /// An attribute that nothing reads sends an element the long way.
    #[test]
    fn skipping_an_element_that_only_styles_its_text_changes_nothing() {
        let pieces = [
            "<span x=1>",
            "<span x=1 class='a'>",
            "</span>",
            "<em x=1>",
            "</em>",
            "<span x=1 class='line'>",
            "<p>",
            "</p>",
            "<div id=a>",
            "</div>",
            "<main>",
            "</main>",
            "<nav>",
            "</nav>",
            "<pre>",
            "</pre>",
            "<table><td>",
            "</table>",
            "<h2>",
            "</h2>",
            "<del>",
            "</del>",
            "<a href=/a>",
            "</a>",
            "<button>",
            "</button>",
            "<div hidden>",
            "<div class=vp-code-group>",
            "<div class=blocks>",
            "<svg>",
            "</svg>",
            "<template>",
            "</template>",
            "<summary>",
            "</summary>",
            "<div data-markdown-ignore>",
            "<div role=tabpanel>",
            "<noscript>",
            "words ",
            "45",
            "more words",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3_000 {
            let html = (0..40).fold("<body><div>".to_owned(), |html, _| {
                html + pieces[random.usize(..pieces.len())]
            });
            let [long, short] = [html.clone(), html.replace("x=1", "   ")]
                .map(|html| format!("{:?}", Document::of_text(&html, &[])));
            assert_eq!(long, short, "{html}");
        }
    }
}
