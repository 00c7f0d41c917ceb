//! One thing that a judge saw: a fault, something that it could not read, or that all is well.

use std::path::Path;

use url::Url;

use super::check::Fault;
use super::prelude::{Page, PageFacts, Part};
use super::reproduce::Show;
use crate::crawl::{Evidence, Fetched, State, Unread};
use crate::snapshot::{Outcome, Subject};

#[derive(Clone)]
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
            fault: None,
            subject: None,
            item: None,
            amount: None,
            page: None,
            origin: None,
            url: None,
            within: None,
            line: None,
            on_disk: None,
            show: None,
            phrase: None,
            counted: true,
            lasting: false,
            elsewhere: false,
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

    pub fn on(self, subject: Subject) -> Self {
        Self {
            subject: Some(subject),
            ..self
        }
    }

    pub fn item(self, item: impl Into<String>) -> Self {
        Self {
            item: Some(item.into()),
            ..self
        }
    }

    pub fn amounting_to(self, amount: usize) -> Self {
        Self {
            amount: Some(amount),
            ..self
        }
    }

    pub fn filed_under(self, page: &str) -> Self {
        Self {
            page: Some(page.to_owned()),
            ..self
        }
    }

    /// Names the file or page underneath it, so that other checks' findings about that are one cause with it.
    pub fn because_of(self, origin: impl Into<String>) -> Self {
        Self {
            origin: Some(origin.into()),
            ..self
        }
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

    pub fn about(self, url: &Url) -> Self {
        Self {
            url: Some(Box::new(url.clone())),
            ..self
        }
    }

    pub fn within(self, path: &str) -> Self {
        Self {
            within: Some(path.to_owned()),
            ..self
        }
    }

    pub fn at_line(self, line: impl Into<Option<u32>>) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }

    pub fn on_disk(self, file: &Path) -> Self {
        Self {
            on_disk: Some(file.into()),
            ..self
        }
    }

    pub fn showing(self, show: Show) -> Self {
        Self {
            show: Some(show),
            ..self
        }
    }

    pub fn with_phrase(self, phrase: &str) -> Self {
        Self {
            phrase: Some(phrase.to_owned()),
            ..self
        }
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
    pub fn after(self, opening: &str) -> Self {
        Self {
            observation: format!("{opening}{}", self.observation),
            ..self
        }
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
