//! Real sites, served over HTTPS and HTTP/2 by nginx on loopback.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Child;

use crate::support::tls::Authority;
use crate::support::{Project, Run, Site, assert_has, shared};

struct Nginx {
    process: Child,
    origin: String,
}

impl Nginx {
    /// `directives` go in the `server` block.
    fn start(project: &Project, root: &Path, directives: &str) -> Self {
        let (authority, address) = (Authority::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
        let (certificate, key) = authority.issue("127.0.0.1", 2999);
        let temporary: String =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ include /etc/nginx/mime.types; default_type application/octet-stream; access_log access.log; gzip on; {temporary}
              server {{ listen {address} ssl http2; ssl_protocols TLSv1.2 TLSv1.3; ssl_certificate site.pem; ssl_certificate_key site.key;
                root {}; try_files $uri $uri.html $uri/ =404; {directives} }} }}",
            root.display()
        );
        for (name, text) in
            [("ca.pem", authority.pem()), ("site.pem", certificate.pem()), ("site.key", key.serialize_pem()), ("nginx.conf", config)]
        {
            project.write(name, text);
        }
        let process = project.program("nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(project.path("")).spawn().unwrap();
        let nginx = Self { process, origin: format!("https://{address}") };
        let is_up =
            (0..500).any(|_| TcpStream::connect(address).inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(20))).is_ok());
        assert!(is_up, "nginx did not start");
        nginx
    }

    fn scan(&self, project: &Project, flags: &str) -> Run {
        project.scan_at(&self.origin, &format!("--ca-cert ca.pem --preview {flags}"))
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
#[ignore = "needs nginx and the public corpus"]
fn a_served_site_has_the_page_findings_of_its_directory() {
    for name in ["fervon", "mkdocs-llmstxt"] {
        let (project, folder) = (Project::new(), shared("corpus/sites").join(name));
        let built = project.scan_at(folder.to_str().unwrap(), "");
        let served = Nginx::start(&project, &folder, "").scan(&project, "--max-pages all");
        assert_eq!(served.is("transport/tls", "pass").is("transport/cache-control", "warn").pages(), built.pages(), "{name}");
        for id in built.list("checks").iter().filter(|check| check["scope"] == "pages").map(|check| check["id"].as_str().unwrap()) {
            assert_eq!(served.pages_of(id), built.pages_of(id), "{id} on {name}");
        }
        assert_has(project.read("access.log"), "HTTP/2.0");
    }
}

#[test]
#[ignore = "needs nginx"]
fn the_nginx_snippets_make_their_checks_pass() {
    let project = Project::new();
    project.build("dist", &Site::healthy());
    let before = Nginx::start(&project, &project.path("dist"), "").scan(&project, "");
    let snippets: Vec<&str> = before.list("checks").iter().filter_map(|check| check["snippet"]["text"].as_str()).collect();
    assert_eq!(snippets.len(), 6);
    let after = Nginx::start(&project, &project.path("dist"), &snippets.join("\n")).scan(&project, "");
    assert_eq!((after.faults(), after.score()), (Vec::new(), 100.0));
    assert_eq!(after.check("content/mirrors")["passed_pages"], serde_json::json!(["/"]));
}
