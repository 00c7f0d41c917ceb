//! A page's links as it writes them. A menu has hundreds, so their addresses are kept in one piece.

#[derive(Clone, Copy, Debug)]
pub struct Anchor<'a> {
    pub href: &'a str,
    pub nofollow: bool,
    pub in_content: bool,
    /// Its text names its host, or it stands in a code sample.
    pub shows_address: bool,
}

#[derive(Debug, Default)]
pub struct Anchors {
    hrefs: String,
    anchors: Vec<Stored>,
}

#[derive(Debug)]
struct Stored {
    href: std::ops::Range<usize>,
    nofollow: bool,
    in_content: bool,
    shows_address: bool,
}

impl Anchors {
    pub fn len(&self) -> usize {
        self.anchors.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Anchor<'_>> {
        self.anchors.iter().map(|stored| Anchor {
            href: &self.hrefs[stored.href.clone()],
            nofollow: stored.nofollow,
            in_content: stored.in_content,
            shows_address: stored.shows_address,
        })
    }

    pub(super) fn push(&mut self, anchor: Anchor) {
        let start = self.hrefs.len();
        self.hrefs.push_str(anchor.href);
        self.anchors.push(Stored {
            href: start..self.hrefs.len(),
            nofollow: anchor.nofollow,
            in_content: anchor.in_content,
            shows_address: anchor.shows_address,
        });
    }

    /// Takes the text of the link at this place, once it has ended.
    pub(super) fn read_text(&mut self, place: usize, text: &[u8]) {
        let stored = &mut self.anchors[place];
        let after_scheme = self.hrefs[stored.href.clone()].split_once("//");
        let host = after_scheme
            .and_then(|(_, rest)| rest.split(['/', ':']).next())
            .unwrap_or_default();
        stored.shows_address |= memchr::memmem::find(text, host.as_bytes()).is_some();
    }
}
