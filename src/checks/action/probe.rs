//! Reading what the probes saw. An answer that shows nothing either way ends the judging early.

use crate::checks::prelude::Observation;
use crate::crawl::apis::actions::{Answer, Attempt, Played};
use crate::web::status::is_about_the_host;

/// The observation continues "Verified for …:". The error says why there is no verdict.
pub type Judged = Result<Observation, String>;

pub fn answered<'a>(step: &str, attempt: Option<&'a Attempt>) -> Result<&'a Answer, String> {
    match attempt {
        None => Err(format!(
            "{step} was not sent, since the valid request gave no id; see `action/interface` and the action's `id`"
        )),
        Some(Err(why)) => Err(format!("{step} got no answer: {why}")),
        Some(Ok(answer)) if is_about_the_host(answer.status) && answer.challenge.is_none() => {
            Err(format!("{step} answered {}", answer.status))
        }
        Some(Ok(answer)) => Ok(answer),
    }
}

pub fn holds(done: Option<&Result<bool, String>>) -> Result<bool, String> {
    match done {
        Some(Ok(done)) => Ok(*done),
        Some(Err(why)) => Err(format!("`done` could not be read: {why}")),
        None => Err("`done` was not read".into()),
    }
}

/// A refusal proves nothing unless the same request is accepted with the right token.
pub fn valid_request_works(played: &Played) -> Result<(), String> {
    let works = answered("the valid request", Some(&played.valid))?.succeeded();
    works
        .then_some(())
        .ok_or_else(|| "the valid request is refused too; see `action/interface`".into())
}

/// The id of the record that the valid request made.
pub fn created_id(played: &Played) -> Option<&str> {
    played.valid.as_ref().ok()?.id.as_deref()
}
