//! One thing that a judge saw: a fault, something that it could not read, or that all is well.

use std::path::Path;

use url::Url;

use super::check::Fault;
use super::prelude::{Page, PageFacts, Part};
use super::reproduce::Show;
use crate::crawl::{Evidence, Fetched, State, Unread};
use crate::snapshot::{Outcome, Subject};

#[derive(Clone, Default)]
pub struct Observation {
    pub outcome: Outcome,
    pub observation: String,
    /// None for `pass`, `info` and `skip`.
    pub fault: Option<&'static Fault>,
    /// By default the page that is being judged, or else the site.
    pub subject: Option<Subject>,
    pub item: Option<String>,
    pub amount: Option<usize>,
    /// By default the subject if that is a page, or else the root.
    pub page: Option<String>,
    pub origin: Option<String>,
    /// The file that it is about, when that is not the page.
    pub url: Option<Box<Url>>,
    /// The path of the page or file in which it is mended, when that is not its subject.
    pub within: Option<String>,
    pub line: Option<u32>,
    /// The file that its command shows, when that is not one that is served.
    pub on_disk: Option<Box<Path>>,
    /// Replaces the fault's way of showing it.
    pub show: Option<Show>,
    /// The site's words that its command, and the search for its line, look for.
    pub phrase: Option<String>,
    pub counted: bool,
    pub lasting: bool,
    /// For a `skip`: what there is to judge is on another host.
    pub elsewhere: bool,
}

impl Fault {
    pub fn seen(&'static self, observation: impl Into<String>) -> Observation {
        Observation {
            fault: Some(self),
            ..Observation::calm(self.outcome, observation)
        }
    }

    /// This fault in a file that is missing or malformed; `unknown` for one that could not be read.
    pub fn in_file<T>(&'static self, evidence: &Evidence, file: &Fetched<T>) -> Observation {
        let show = if file.is_malformed() {
            Show::Start
        } else {
            Show::Status
        };
        let seen = Observation::unread_file(evidence, file)
            .unwrap_or_else(|| self.seen(file.describe(&evidence.scope)));
        seen.about(&file.url)
            .because_of(evidence.name_of(&file.url))
            .showing(show)
    }
}

impl Observation {
    fn calm(outcome: Outcome, observation: impl Into<String>) -> Self {
        Self {
            outcome,
            observation: observation.into(),
            counted: true,
            ..Self::default()
        }
    }

    pub fn pass(observation: impl Into<String>) -> Self {
        Self::calm(Outcome::Pass, observation)
    }

    pub fn info(observation: impl Into<String>) -> Self {
        Self::calm(Outcome::Info, observation)
    }

    pub fn skip(observation: impl Into<String>) -> Self {
        Self::calm(Outcome::Skip, observation)
    }

    pub fn elsewhere(observation: impl Into<String>) -> Self {
        Self {
            elsewhere: true,
            ..Self::skip(observation)
        }
    }

    /// Something that another try might read.
    pub fn unknown(observation: impl Into<String>) -> Self {
        Fault::UNREAD.seen(observation)
    }

    /// `what` says what could not be read, and the reason follows it.
    pub fn unread(what: &str, why: &Unread) -> Self {
        Self {
            lasting: why.is_lasting(),
            ..Self::unknown(format!("{what}: {why}"))
        }
        .showing(Show::Status)
    }

    pub fn unread_file<T>(evidence: &Evidence, file: &Fetched<T>) -> Option<Self> {
        let State::Unknown(why) = &file.state else {
            return None;
        };
        let seen = Self {
            lasting: why.is_lasting(),
            ..Self::unknown(file.describe(&evidence.scope))
        };
        Some(
            seen.about(&file.url)
                .because_of(evidence.name_of(&file.url))
                .showing(Show::Status),
        )
    }

    pub fn on(mut self, subject: Subject) -> Self {
        self.subject = Some(subject);
        self
    }

    pub fn item(mut self, item: impl Into<String>) -> Self {
        self.item = Some(item.into());
        self
    }

    pub fn amounting_to(mut self, amount: usize) -> Self {
        self.amount = Some(amount);
        self
    }

    pub fn filed_under(mut self, page: &str) -> Self {
        self.page = Some(page.to_owned());
        self
    }

    /// Names the file or page underneath it, so that other checks' findings about that are one cause with it.
    pub fn because_of(mut self, origin: impl Into<String>) -> Self {
        self.origin = Some(origin.into());
        self
    }

    /// A page with next to no text lacks all that text would have, for that one cause.
    pub fn caused_by_missing_text(self, page: &Page, facts: &PageFacts) -> Self {
        Self {
            origin: Part::Text
                .origin(&page.path, None)
                .filter(|_| facts.is_thin()),
            ..self
        }
    }

    pub fn about(mut self, url: &Url) -> Self {
        self.url = Some(Box::new(url.clone()));
        self
    }

    pub fn within(mut self, path: &str) -> Self {
        self.within = Some(path.to_owned());
        self
    }

    pub fn at_line(mut self, line: impl Into<Option<u32>>) -> Self {
        self.line = line.into();
        self
    }

    pub fn on_disk(mut self, file: &Path) -> Self {
        self.on_disk = Some(file.into());
        self
    }

    pub fn showing(mut self, show: Show) -> Self {
        self.show = Some(show);
        self
    }

    pub fn with_phrase(mut self, phrase: &str) -> Self {
        self.phrase = Some(phrase.to_owned());
        self
    }

    /// Makes a failure a warning, where only part of the subject has the fault or the owner cannot help it.
    pub fn only_a_warning_if(self, is_mild: bool) -> Self {
        let outcome = if is_mild && self.outcome == Outcome::Fail {
            Outcome::Warn
        } else {
            self.outcome
        };
        Self { outcome, ..self }
    }

    /// Puts words before the observation.
    pub fn after(mut self, opening: &str) -> Self {
        self.observation = format!("{opening}{}", self.observation);
        self
    }

    /// Adds a sentence.
    pub fn adding(mut self, more: impl AsRef<str>) -> Self {
        if !more.as_ref().is_empty() {
            self.observation = format!("{}. {}", self.observation, more.as_ref());
        }
        self
    }

    pub fn adding_if(self, holds: bool, more: impl AsRef<str>) -> Self {
        if holds { self.adding(more) } else { self }
    }
}
