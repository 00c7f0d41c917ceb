//! Reading and decoding a body within its size limit.
//!
//! The client's own decoding is off: it passes `x-gzip` through and refuses raw deflate, both of which servers send.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout_at};

use super::{Failure, Head, Network, Request, Response, compute, http};
use crate::snapshot::Reason;
use crate::util::limits::MIB;
use crate::util::text::quote;

/// Only a few bodies beyond this size are in memory at once.
pub const LARGE: usize = MIB;

pub async fn read(
    network: &Network,
    mut answer: reqwest::Response,
    head: Head,
    request: &Request,
    allowed: Duration,
) -> Result<Response, Failure> {
    let (limit, must_fit) = request
        .read
        .plan(head.status, head.header("content-type").unwrap_or_default());
    let mut events = request
        .until
        .filter(|_| head.media_type().essence == "text/event-stream")
        .map(Events::until);
    let declared = answer
        .content_length()
        .map(|length| usize::try_from(length).unwrap_or(usize::MAX));
    if must_fit && declared.is_some_and(|length| length > limit) {
        return Err(Failure::too_large(limit));
    }
    let mut give_up = Instant::now() + allowed;
    let mut room = None;
    let mut raw = Vec::with_capacity(declared.unwrap_or(0).min(limit).min(LARGE));
    while limit > 0 && raw.len() <= limit {
        if raw.len() > LARGE && room.is_none() {
            // Waiting for room is not the site's doing.
            let waiting_since = Instant::now();
            room = network.room_for_large_body().await;
            give_up += waiting_since.elapsed();
        }
        match timeout_at(give_up, answer.chunk())
            .await
            .unwrap_or(Ok(Some(Bytes::new())))
        {
            // A stream that is open and says nothing will do the same again.
            Ok(Some(_)) if Instant::now() >= give_up && events.is_some() => {
                return Ok(Response {
                    body: raw.into(),
                    truncated: true,
                    ..Response::empty(head)
                });
            }
            Ok(Some(_)) if Instant::now() >= give_up => return Err(http::timed_out(network)),
            Ok(Some(chunk)) => {
                raw.extend_from_slice(&chunk);
                if events
                    .as_mut()
                    .is_some_and(|events| events.are_enough(&raw, chunk.len()))
                {
                    break;
                }
            }
            Ok(None) => break,
            // The status of an error page is all that is needed of it.
            Err(_) if !head.is_success() => break,
            Err(_) => {
                return Err(Failure::transient(
                    Reason::Connect,
                    "the connection ended in the middle of the body",
                ));
            }
        }
    }
    drop(answer);
    let cut = raw.len() > limit;
    let coding = head
        .header("content-encoding")
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    let mut body = match coding.as_str() {
        "" | "identity" | "none" | "utf-8" => raw,
        _ if raw.is_empty() || cut && must_fit => raw,
        _ => match decode_off_thread(network, raw, &coding, limit, &mut room).await {
            (_, Some(why)) if head.is_success() && !cut => {
                return Err(Failure::lasting(
                    Reason::Connect,
                    format!(
                        "the body is labelled {} and cannot be decoded: {why}",
                        quote(coding)
                    ),
                ));
            }
            (decoded, _) => decoded,
        },
    };
    let truncated = cut || body.len() > limit;
    if truncated && must_fit {
        return Err(Failure::too_large(limit));
    }
    body.truncate(limit);
    Ok(Response {
        head,
        body: body.into(),
        truncated,
        _room: room,
    })
}

/// Follows a stream of server-sent events, and looks at each once.
struct Events {
    is_enough: fn(&[u8]) -> bool,
    looked_at: usize,
}

impl Events {
    fn until(is_enough: fn(&[u8]) -> bool) -> Self {
        Self {
            is_enough,
            looked_at: 0,
        }
    }

    /// The last `fresh` bytes have just come.
    fn are_enough(&mut self, stream: &[u8], fresh: usize) -> bool {
        let ends_an_event = |&end: &usize| {
            [&b"\n\n"[..], b"\n\r\n", b"\r\r"]
                .iter()
                .any(|ending| stream[..end].ends_with(ending))
        };
        let end = (stream.len() - fresh + 1..=stream.len())
            .rev()
            .find(ends_an_event);
        end.is_some_and(|end| {
            (self.is_enough)(&stream[std::mem::replace(&mut self.looked_at, end)..end])
        })
    }
}

async fn decode_off_thread(
    network: &Network,
    raw: Vec<u8>,
    coding: &str,
    limit: usize,
    room: &mut Option<OwnedSemaphorePermit>,
) -> (Vec<u8>, Option<String>) {
    let raw = Arc::new(raw);
    let up_to = |size: usize| {
        let (raw, coding) = (raw.clone(), coding.to_owned());
        compute(move || decode(&raw, &coding, size))
    };
    if room.is_none() {
        let small = up_to(limit.min(LARGE)).await;
        if small.0.len() <= LARGE {
            return small;
        }
        drop(small);
        *room = network.room_for_large_body().await;
    }
    up_to(limit).await
}

/// Up to one byte more than `limit`, and what went wrong if the data ends badly.
fn decode(raw: &[u8], coding: &str, limit: usize) -> (Vec<u8>, Option<String>) {
    let decoder: Box<dyn Read> = match coding {
        "gzip" | "x-gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
        "deflate" if raw.first().is_some_and(|byte| byte & 0x0f == 8) => {
            Box::new(flate2::bufread::ZlibDecoder::new(raw))
        }
        "deflate" => Box::new(flate2::bufread::DeflateDecoder::new(raw)),
        "br" => Box::new(brotli_decompressor::Decompressor::new(raw, 16 * 1024)),
        _ => return (Vec::new(), Some("it was not asked for".into())),
    };
    let mut decoded = Vec::with_capacity(if limit > LARGE {
        limit + 64
    } else {
        (raw.len() * 6).min(limit)
    });
    let error = decoder
        .take(limit as u64 + 1)
        .read_to_end(&mut decoded)
        .err();
    (decoded, error.map(|error| error.to_string()))
}

/// The body of a service's answer, which is no site's. None if it is beyond `limit`.
pub async fn read_up_to(
    mut answer: reqwest::Response,
    limit: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(body))
}
