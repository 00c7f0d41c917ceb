//! One file, and what came of asking for it.

use url::Url;

use crate::crawl::Scope;
use crate::fetch::Failure;
use crate::parse::media_type::MediaType;
use crate::snapshot::Reason;
use crate::util::text::quote;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Fetched<T> {
    pub url: Url,
    pub state: State<T>,
    pub media: MediaType,
    /// CORS lets a page of any origin read it.
    pub any_origin: bool,
    /// For how many seconds a browser or an agent may keep it.
    pub max_age: Option<u32>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum State<T> {
    Found(T),
    /// It is there, and is not what it should be.
    Malformed(String),
    Missing(Missing),
    Unknown(Unread),
    /// It is on a host that is not contacted.
    Elsewhere,
}

/// Why something could not be read.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum Unread {
    /// Another try might read it.
    Passing(String),
    /// It is larger than this scanner reads. Agents may well get it.
    BeyondLimit(String),
    /// The address guard stands in the way, and no agent can reach it either.
    Unreachable(String),
    /// robots.txt keeps this scanner from it.
    Disallowed(String),
}

impl Unread {
    pub fn is_lasting(&self) -> bool {
        !matches!(self, Self::Passing(_))
    }
}

impl From<Failure> for Unread {
    fn from(failure: Failure) -> Self {
        match failure.reason {
            Reason::Robots => Self::Disallowed(failure.detail),
            Reason::TooLarge => Self::BeyondLimit(failure.detail),
            Reason::Address => Self::Unreachable(failure.detail),
            _ => Self::Passing(failure.detail),
        }
    }
}

impl std::fmt::Display for Unread {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::Passing(why)
        | Self::BeyondLimit(why)
        | Self::Unreachable(why)
        | Self::Disallowed(why)) = self;
        formatter.write_str(why)
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Missing {
    Status(u16),
    CatchAll,
    Html,
    Empty,
    Login,
    Redirects(String),
    /// The link's own text shows that it leads nowhere.
    BadLink(String),
}

impl<T> Fetched<T> {
    pub fn new(url: Url, state: State<T>) -> Self {
        Self {
            url,
            state,
            media: MediaType::default(),
            any_origin: false,
            max_age: None,
        }
    }

    pub fn found(&self) -> Option<&T> {
        if let State::Found(value) = &self.state {
            Some(value)
        } else {
            None
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.state, State::Missing(_))
    }

    pub fn is_malformed(&self) -> bool {
        matches!(self.state, State::Malformed(_))
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.state, State::Missing(_) | State::Malformed(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.state, State::Unknown(_))
    }

    pub fn is_elsewhere(&self) -> bool {
        matches!(self.state, State::Elsewhere)
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> State<U>) -> Fetched<U> {
        let state = match self.state {
            State::Found(value) => next(value),
            State::Malformed(why) => State::Malformed(why),
            State::Missing(how) => State::Missing(how),
            State::Unknown(why) => State::Unknown(why),
            State::Elsewhere => State::Elsewhere,
        };
        Fetched {
            url: self.url,
            state,
            media: self.media,
            any_origin: self.any_origin,
            max_age: self.max_age,
        }
    }

    /// A sentence, without its full stop, on what came of the request.
    pub fn describe(&self, scope: &Scope) -> String {
        let name = quote(scope.label(&self.url));
        match &self.state {
            State::Found(_) => format!("{name} is there"),
            State::Malformed(why) => format!("{name} is unreadable: {why}"),
            State::Unknown(why) => format!("{name} could not be read: {why}"),
            State::Elsewhere => format!("{name} leads to another host and was not followed"),
            State::Missing(Missing::Status(status)) => format!("{name} answers {status}"),
            State::Missing(Missing::CatchAll) => {
                format!("{name} is absent: a catch-all answers this path")
            }
            State::Missing(Missing::Html) => format!("{name} is an HTML page in disguise"),
            State::Missing(Missing::Empty) => format!("{name} is empty"),
            State::Missing(Missing::Login) => format!("{name} leads to a login page"),
            State::Missing(Missing::Redirects(why)) => format!("{name} is broken: {why}"),
            State::Missing(Missing::BadLink(why)) => format!("{name} {why}"),
        }
    }
}
