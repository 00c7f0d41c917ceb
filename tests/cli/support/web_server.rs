//! Another maker's server, as a child process on loopback.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command};

use super::{Project, Run};

pub struct WebServer {
    process: Child,
    pub origin: String,
}

pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
}

impl WebServer {
    pub fn start(command: &mut Command, scheme: &str, address: SocketAddr) -> Self {
        let server = Self {
            process: command.spawn().unwrap(),
            origin: format!("{scheme}://{address}"),
        };
        let is_up = (0..3_000).any(|_| {
            TcpStream::connect(address)
                .inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(20)))
                .is_ok()
        });
        assert!(is_up, "{command:?} did not start");
        server
    }

    pub fn scan(&self, project: &Project, flags: &str) -> Run {
        let trust = if self.origin.starts_with("https") {
            "--ca-cert ca.pem"
        } else {
            ""
        };
        project.scan_at(&self.origin, &format!("{trust} --preview {flags}"))
    }
}

impl Drop for WebServer {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}
