//! An HTTP/1.1 server on loopback. It writes its own bytes, so that it can misbehave in ways that a library would not.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

type Raw = Arc<dyn Fn(&mut dyn Write) -> std::io::Result<()> + Send + Sync>;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .iter()
            .find(|(known, _)| known == name)
            .map_or("", |(_, value)| value)
    }
}

#[derive(Clone, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    raw: Option<Raw>,
}

impl Reply {
    pub fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: 200,
            body: body.into(),
            ..Self::default()
        }
        .with("content-type", media_type)
    }

    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::new("text/html", body)
    }

    pub fn text(body: impl Into<Vec<u8>>) -> Self {
        Self::new("text/plain", body)
    }

    pub fn json(value: impl ToString) -> Self {
        Self::new("application/json", value.to_string())
    }

    pub fn status(status: u16) -> Self {
        Self::text("No.").code(status)
    }

    pub fn redirect(to: &str) -> Self {
        Self::status(302).with("location", to)
    }

    /// Writes anything, and then closes the connection.
    pub fn raw(
        write: impl Fn(&mut dyn Write) -> std::io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            raw: Some(Arc::new(write)),
            ..Self::default()
        }
    }

    pub fn reset() -> Self {
        Self::raw(|_| Ok(()))
    }

    /// Answers nothing for longer than any test waits.
    pub fn stall() -> Self {
        Self::raw(|_| {
            std::thread::sleep(std::time::Duration::from_secs(60));
            Ok(())
        })
    }

    pub fn code(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(known, _)| known != name);
        self
    }
}

pub struct Server {
    /// Without a trailing slash.
    pub origin: String,
    address: std::net::SocketAddr,
    log: Arc<Mutex<Vec<Request>>>,
    stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start_on("127.0.0.1", None, answer)
    }

    pub fn start_on(
        ip: &str,
        tls: Option<Arc<rustls::ServerConfig>>,
        answer: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind((ip, 0)).unwrap();
        let address = listener.local_addr().unwrap();
        let server = Self {
            origin: format!(
                "{}://{address}",
                if tls.is_some() { "https" } else { "http" }
            ),
            address,
            log: Arc::default(),
            stopped: Arc::default(),
        };
        let (log, stopped) = (server.log.clone(), server.stopped.clone());
        let answer = Arc::new(move |request: Request| {
            log.lock().unwrap().push(request.clone());
            answer(&request)
        });
        std::thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !stopped.load(Ordering::SeqCst))
            {
                let (answer, tls) = (answer.clone(), tls.clone());
                let _ = stream.set_nodelay(true);
                std::thread::spawn(move || match tls {
                    Some(config) => converse(
                        rustls::StreamOwned::new(
                            rustls::ServerConnection::new(config).unwrap(),
                            stream,
                        ),
                        &*answer,
                    ),
                    None => converse(stream, &*answer),
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn requests_for(&self, path: &str) -> usize {
        self.requests()
            .iter()
            .filter(|request| request.path == path)
            .count()
    }

    /// Blocks until the server has been asked for `path`.
    #[cfg(unix)]
    pub fn await_request(&self, path: &str) {
        let asked = (0..6_000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.requests_for(path) > 0
        });
        assert!(asked, "{path} was never requested");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        let _ = std::net::TcpStream::connect(self.address);
    }
}

fn converse(stream: impl Read + Write, answer: &dyn Fn(Request) -> Reply) -> Option<()> {
    let mut stream = BufReader::new(stream);
    loop {
        if !stream.fill_buf().ok()?.first()?.is_ascii_uppercase() {
            return stream
                .get_mut()
                .write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")
                .ok();
        }
        let head: Vec<String> = stream
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let (method, rest) = head.first()?.split_once(' ')?;
        let target = rest.split(' ').next()?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = head[1..]
            .iter()
            .filter_map(|line| line.split_once(':'))
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
        let mut request = Request {
            method: method.into(),
            path: path.into(),
            query: query.into(),
            headers: headers.collect(),
            body: Vec::new(),
        };
        request.body = vec![0; request.header("content-length").parse().unwrap_or(0)];
        stream.read_exact(&mut request.body).ok()?;

        let reply = answer(request);
        if let Some(write) = reply.raw {
            return write(stream.get_mut()).ok();
        }
        let fields: String = reply
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let head = format!(
            "HTTP/1.1 {} X\r\n{fields}content-length: {}\r\n\r\n",
            reply.status,
            reply.body.len()
        );
        stream
            .get_mut()
            .write_all(&[head.as_bytes(), &reply.body].concat())
            .and_then(|()| stream.get_mut().flush())
            .ok()?;
    }
}
