//! Serves the plant shop on loopback: `cargo run --example shop -- fixed|broken|FAULT [PORT]`.

mod shop;

use std::io::Write;
use std::sync::Arc;

use anyhow::{Result, bail};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response};
use shop::{BROKEN, Call, FAULTS, READ_TOKEN, Shop, WRITE_TOKEN};
use tokio::sync::Mutex;

#[tokio::main]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let shop = match arguments.next().as_deref() {
        Some("fixed") => Shop::new(&[]),
        Some("broken") => Shop::new(&BROKEN),
        Some(fault) if FAULTS.contains(&fault) => Shop::new(&[fault]),
        _ => bail!(
            "give `fixed`, `broken` or one of {}, and then a port if 8080 will not do",
            FAULTS.join(", ")
        ),
    };
    let listener = tokio::net::TcpListener::bind((
        "127.0.0.1",
        arguments.next().map_or(Ok(8080), |port| port.parse())?,
    ))
    .await?;
    writeln!(
        std::io::stdout(),
        "The shop is at http://{}/ and takes the tokens {WRITE_TOKEN} and {READ_TOKEN}.",
        listener.local_addr()?
    )?;
    let shop = Arc::new(Mutex::new(shop));
    loop {
        let (stream, shop) = (
            hyper_util::rt::TokioIo::new(listener.accept().await?.0),
            shop.clone(),
        );
        let service = hyper::service::service_fn(move |request| serve(shop.clone(), request));
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(stream, service));
    }
}

async fn serve(
    shop: Arc<Mutex<Shop>>,
    request: Request<Incoming>,
) -> hyper::http::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, 64 * 1024)
        .collect()
        .await
        .map(|body| body.to_bytes())
        .unwrap_or_default();
    let header = |name: &str| {
        head.headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    };
    let (host, authorization, idempotency_key) = (
        header("host"),
        header("authorization"),
        header("idempotency-key"),
    );
    let call = Call {
        method: head.method.as_str(),
        path: head.uri.path(),
        host,
        authorization,
        idempotency_key,
        body: &body,
    };
    let (status, media_type, text) = shop.lock().await.answer(&call);
    Response::builder()
        .status(status)
        .header("content-type", media_type)
        .header("cache-control", "no-store")
        .body(text.into())
}
