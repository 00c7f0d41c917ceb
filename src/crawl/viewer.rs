//! Reading single pages in full, for a person to look at: for `view`.

use std::sync::Arc;

use url::Url;

use super::evidence::{Fetched, Missing, State};
use super::markdown::mirror_patterns::{Asking, Hints, MirrorPatterns, Pattern};
use super::markdown::{llms, mirrors, negotiation};
use super::pages::served_page::Served;
use super::pages::visit::STUBS_FOLLOWED;
use super::root::start;
use super::session::{Expect, Session, is_html, stand_in};
use super::{Plan, Scope};
use crate::fetch::{Fetcher, Head, Read, Request, compute};
use crate::parse::html::{Document, Extent, section_to_markdown, to_markdown};
use crate::parse::inventory::{self, Symbol};
use crate::parse::markdown;
use crate::parse::media_type::MediaType;
use crate::reading::{Flaw, Parity, Reading};
use crate::snapshot::NotObserved;
use crate::util::encoding;
use crate::util::limits::PAGE_BYTES;
use crate::web::page_path::key;
use crate::web::readers::Reader;

#[derive(Clone)]
pub struct Viewer(pub(super) Arc<Session>);

/// What an agent gets from a page.
pub struct View {
    pub markdown: String,
    pub origin: Origin,
    /// Why the Markdown that the page advertises is not what is shown.
    pub dead_mirror: Option<String>,
    /// The blocks of the page itself, if its Markdown is converted from those.
    pub reading: Option<Reading>,
    /// For each selector of `[reading]`, whether it names anything on the page.
    pub matched_selectors: Vec<bool>,
}

pub enum Origin {
    /// With its path.
    File(String),
    Negotiated,
    Converted(Extent),
    /// With its id.
    Section(String),
}

pub enum NoView {
    /// With a sentence on what came of the request.
    Absent(String),
    Unread(String),
}

/// A page, or whatever text answers in its place.
struct Answer {
    head: Head,
    text: String,
    /// None for text that is not HTML.
    document: Option<Document>,
}

impl Viewer {
    pub async fn open(fetcher: Fetcher, plan: &Plan) -> Result<Self, NotObserved> {
        Ok(Self(start::open(fetcher, plan).await?.session))
    }

    pub fn scope_and_fetcher(&self) -> (&Scope, &Fetcher) {
        (&self.0.scope, &self.0.fetcher)
    }

    /// The name of the page that a person means by a path or a URL.
    pub fn page_named(&self, typed: &str) -> Option<String> {
        let scope = &self.0.scope;
        if let Ok(url) = Url::parse(typed) {
            return scope.page_at(&url);
        }
        let path = typed
            .split(['#', '?'])
            .next()
            .unwrap_or_default()
            .trim_start_matches("./")
            .trim_start_matches('/');
        // Below a base, a path may be typed with the base or without.
        let from_origin = scope
            .page_at_path(&format!("/{path}"))
            .filter(|_| scope.is_under_sub_path());
        from_origin.or_else(|| scope.page_at(&scope.base.join(&format!("./{path}")).ok()?))
    }

    /// With no `reader`: the page's Markdown wherever it is, else its main content.
    pub async fn view(&self, path: &str, reader: Option<&Reader>) -> Result<View, NoView> {
        let scope = &self.0.scope;
        let Answer {
            head,
            text,
            document,
        } = self.get(scope.url_of(path), reader).await?;
        let matched = document
            .as_ref()
            .map(|document| document.matched_selectors.clone())
            .unwrap_or_default();
        let shown = |markdown, origin| View {
            markdown,
            origin,
            dead_mirror: None,
            reading: None,
            matched_selectors: matched.clone(),
        };
        let Some(document) = document else {
            let is_a_page = reader.is_some() && !key(path).contains('.');
            return Ok(shown(
                text,
                if is_a_page {
                    Origin::Negotiated
                } else {
                    Origin::File(path.to_owned())
                },
            ));
        };
        let served = Served::new(&head, &document);
        let advertised = served.advertised_mirror();
        let candidates = match reader {
            None => mirrors::candidates(
                advertised.as_ref(),
                &head.url,
                &self.hints(path, &served).await,
            ),
            Some(reader) => mirrors::candidates(
                advertised.as_ref().filter(|_| reader.follows_alternate),
                &head.url,
                &Hints::default(),
            ),
        };
        let mut dead_mirror = None;
        for (_, url) in candidates {
            let file = self.text_file(&url).await;
            match file.found() {
                Some(text) if advertised.is_some() || !is_an_error_text(&document, text) => {
                    return Ok(shown(text.clone(), Origin::File(scope.label(&file.url))));
                }
                _ => dead_mirror = advertised.is_some().then(|| file.describe(scope)),
            }
        }
        if reader.is_none()
            && let Some(text) = self.negotiated(&head).await
        {
            return Ok(View {
                dead_mirror,
                ..shown(text, Origin::Negotiated)
            });
        }
        let extent = if reader.is_some() {
            Extent::WholePage
        } else {
            Extent::MainContent
        };
        let markdown = to_markdown(&text, &self.0.wanted.selectors, extent, &|href| {
            from_the_root(&served.base, href)
        });
        Ok(View {
            dead_mirror,
            reading: Some(document.main.reading),
            ..shown(markdown, Origin::Converted(extent))
        })
    }

    /// Whether the site answers that nothing is there. It asks for no Markdown, and converts nothing.
    pub async fn lacks(&self, path: &str) -> bool {
        matches!(
            self.get(self.0.scope.url_of(path), None).await,
            Err(NoView::Absent(_))
        )
    }

    /// One section of a page's main content, converted. The inner error has the ids that the page has.
    pub async fn section(&self, path: &str, id: &str) -> Result<Result<View, Vec<String>>, NoView> {
        let Answer {
            head,
            text,
            document,
        } = self.get(self.0.scope.url_of(path), None).await?;
        let Some(document) = document else {
            return Ok(Err(Vec::new()));
        };
        let base = Served::new(&head, &document).base;
        // A link within the page may lead out of the section.
        let link = |href: &str| {
            if href.starts_with('#') {
                format!("{}{href}", head.url.path())
            } else {
                from_the_root(&base, href)
            }
        };
        Ok(
            section_to_markdown(&text, &self.0.wanted.selectors, id, &link).map(|markdown| View {
                markdown,
                origin: Origin::Section(id.to_owned()),
                dead_mirror: None,
                reading: None,
                matched_selectors: Vec::new(),
            }),
        )
    }

    /// The names that the site's `objects.inv` documents. None if it has no such file, and an error that says why it is unreadable.
    pub async fn symbols(&self) -> Result<Vec<Symbol>, String> {
        let scope = &self.0.scope;
        let Ok(url) = scope.base.join("objects.inv") else {
            return Ok(Vec::new());
        };
        let file = self
            .0
            .file(&url, Expect::large(PAGE_BYTES), |bytes, _| {
                inventory::parse(bytes)
            })
            .await;
        match file.found() {
            Some(symbols) => Ok(symbols.clone()),
            None if file.is_missing() => Ok(Vec::new()),
            None => Err(file.describe(scope)),
        }
    }

    async fn hints(&self, path: &str, page: &Served<'_>) -> Hints {
        let file = llms::read_root(&self.0, page).await;
        let links = file
            .found()
            .into_iter()
            .flat_map(|(index, _)| llms::own_links(&self.0, &file.url, index));
        Hints {
            patterns: Pattern::ALL.into(),
            ..MirrorPatterns::new(&self.0.scope, links).for_page(path)
        }
    }

    async fn text_file(&self, url: &Url) -> Fetched<String> {
        self.0
            .file(url, Expect::large(PAGE_BYTES), |bytes, media| {
                Ok(decoded(bytes, media))
            })
            .await
    }

    async fn negotiated(&self, page: &Head) -> Option<String> {
        let answer = negotiation::of_page(&self.0, page, Asking::AsOneAgent)
            .await
            .markdown?;
        Some(decoded(&answer.body, &answer.head.media_type()))
    }

    /// Follows a meta refresh as the crawl does.
    async fn get(&self, mut url: Url, reader: Option<&Reader>) -> Result<Answer, NoView> {
        let scope = &self.0.scope;
        for _ in 0..STUBS_FOLLOWED {
            let answer = self.get_once(&url, reader).await?;
            let stub = answer
                .document
                .as_ref()
                .and_then(Document::redirect_stub)
                .and_then(|target| answer.head.url.join(target).ok());
            match stub
                .and_then(|target| scope.locate(&target))
                .filter(|next| next.path() != answer.head.url.path())
            {
                Some(next) => url = next,
                None => return Ok(answer),
            }
        }
        self.get_once(&url, reader).await
    }

    async fn get_once(&self, url: &Url, reader: Option<&Reader>) -> Result<Answer, NoView> {
        let session = &self.0;
        let request = match reader {
            Some(reader) => Request::get(url.clone(), Read::Whole(PAGE_BYTES))
                .with_header("accept", reader.accept),
            None => Request::page(url.clone(), Read::Whole(PAGE_BYTES)),
        };
        let response = session
            .get(request)
            .await
            .map_err(|failure| self.no_view(url, State::Unknown(failure.into())))?;
        if let Some(state) = session.without_content(&response) {
            return Err(self.no_view(url, state));
        }
        let media = response.head.media_type();
        let control = session
            .control()
            .await
            .fingerprint
            .filter(|_| *url != session.scope.base);
        if let Some(state) =
            control.and_then(|control| stand_in(&response, &media, true, Some(control)))
        {
            return Err(self.no_view(url, state));
        }
        if media.is_html() || is_html(&response.body, &media) {
            let text =
                encoding::decode_markup(&response.body, media.charset.as_deref()).into_owned();
            let (head, wanted) = (response.into_head(), session.wanted.clone());
            return Ok(compute(move || Answer {
                head,
                document: Some(Document::of_text(&text, &wanted.selectors)),
                text,
            })
            .await);
        }
        if !media.essence.starts_with("text/") && response.body.contains(&0) {
            return Err(self.no_view(
                url,
                State::Malformed("it is neither a page nor text".into()),
            ));
        }
        Ok(Answer {
            text: decoded(&response.body, &media),
            head: response.into_head(),
            document: None,
        })
    }

    fn no_view(&self, url: &Url, state: State<()>) -> NoView {
        let file = Fetched::new(url.clone(), state);
        let is_absent = matches!(
            file.state,
            State::Missing(Missing::Status(404 | 410) | Missing::CatchAll)
        );
        let why = file.describe(&self.0.scope);
        if is_absent {
            NoView::Absent(why)
        } else {
            NoView::Unread(why)
        }
    }
}

fn decoded(bytes: &[u8], media: &MediaType) -> String {
    encoding::decode(bytes, media.charset.as_deref()).into_owned()
}

fn is_an_error_text(page: &Document, text: &str) -> bool {
    let parity = Parity::of(
        &page.main.reading,
        &markdown::parse(text).mirror,
        text,
        false,
    );
    matches!(parity.flaw, Some(Flaw::ErrorText(_)))
}

/// A relative link as a path from the root, which works wherever the Markdown is kept and names no preview's host.
fn from_the_root(base: &Url, href: &str) -> String {
    match base.join(href) {
        Ok(url)
            if !href.starts_with('#') && !href.contains("//") && url.origin() == base.origin() =>
        {
            url[url::Position::BeforePath..].to_owned()
        }
        _ => href.to_owned(),
    }
}
