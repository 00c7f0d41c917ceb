//! Sites served by real web servers on loopback: nginx over HTTPS and HTTP/2, Apache and Caddy.

use std::path::Path;
use std::process::Stdio;

use crate::support::tls::Authority;
use crate::support::{Project, Site, WebServer, assert_has, free_address, shared};

/// `directives` go in the `server` block.
fn nginx(project: &Project, root: &Path, directives: &str) -> WebServer {
    let (authority, address) = (Authority::new(), free_address());
    let (certificate, key) = authority.issue("127.0.0.1", 2999);
    let temporary: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ include /etc/nginx/mime.types; default_type application/octet-stream; access_log access.log; gzip on; {temporary}
          server {{ listen {address} ssl http2; ssl_protocols TLSv1.2 TLSv1.3; ssl_certificate site.pem; ssl_certificate_key site.key;
            root {}; try_files $uri $uri.html $uri/ =404; {directives} }} }}",
        root.display()
    );
    for (name, text) in [
        ("ca.pem", authority.pem()),
        ("site.pem", certificate.pem()),
        ("site.key", key.serialize_pem()),
        ("nginx.conf", config),
    ] {
        project.write(name, text);
    }
    WebServer::start(
        project
            .program("nginx")
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(project.path("")),
        "https",
        address,
    )
}

/// `directives` go in `.htaccess`.
fn apache(project: &Project, root: &Path, directives: &str) -> WebServer {
    let address = free_address();
    let modules = [
        "mpm_event",
        "authz_core",
        "dir",
        "headers",
        "mime",
        "negotiation",
    ];
    let modules = modules
        .map(|name| format!("LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n"))
        .concat();
    let settings = "ServerName localhost\nPidFile apache.pid\nErrorLog apache.log\nUser nobody\nGroup nogroup\nTypesConfig /dev/null\nAddType text/html .html";
    let folder = "<Directory />\nAllowOverride All\nOptions +MultiViews\n</Directory>";
    project.write(
        "apache.conf",
        format!(
            "{modules}{settings}\n{folder}\nListen {address}\nDocumentRoot {}\n",
            root.display()
        ),
    );
    std::fs::write(root.join(".htaccess"), directives).unwrap();
    // Started by root, it reads the site as another user.
    project.shell("chmod -R a+rX .").exits(0);
    WebServer::start(
        project
            .program("apache2")
            .args(["-X", "-f", "apache.conf", "-d"])
            .arg(project.path("")),
        "http",
        address,
    )
}

/// `directives` go in the site block.
fn caddy(project: &Project, root: &Path, directives: &str) -> WebServer {
    let address = free_address();
    let site = format!(
        "bind 127.0.0.1\nroot * {}\ntry_files {{path}} {{path}}.html\nfile_server\n{directives}",
        root.display()
    );
    project.write(
        "Caddyfile",
        format!("{{\nadmin off\n}}\nhttp://{address} {{\n{site}\n}}\n"),
    );
    WebServer::start(
        project
            .program("caddy")
            .env("HOME", project.path(""))
            .arg("run")
            .stderr(Stdio::null()),
        "http",
        address,
    )
}

#[test]
#[ignore = "needs nginx and the public corpus"]
fn a_served_site_has_the_page_findings_of_its_directory() {
    for name in ["fervon", "mkdocs-llmstxt"] {
        let (project, folder) = (Project::new(), shared("corpus/sites").join(name));
        let built = project.scan_at(folder.to_str().unwrap(), "");
        let served = nginx(&project, &folder, "").scan(&project, "--max-pages all");
        // A server does not show the pages that no link leads to.
        let is_linked = |path: &&str| !path.ends_with("/covindex.html");
        assert_eq!(
            served
                .is("transport/tls", "pass")
                .is("transport/cache-control", "warn")
                .pages(),
            Vec::from_iter(built.pages().into_iter().filter(is_linked)),
            "{name}"
        );
        for id in built
            .list("checks")
            .iter()
            .filter(|check| check["scope"] == "pages" && check["basis"] != "edge")
            .map(|check| check["id"].as_str().unwrap())
        {
            assert_eq!(
                served.pages_of(id),
                Vec::from_iter(built.pages_of(id).into_iter().filter(is_linked)),
                "{id} on {name}"
            );
        }
        assert_has(project.read("access.log"), "HTTP/2.0");
    }
}

#[test]
#[ignore = "needs nginx, Apache and Caddy"]
fn each_server_s_snippets_make_their_checks_pass() {
    for (host, start) in [
        ("nginx", nginx as fn(&Project, &Path, &str) -> WebServer),
        ("Apache", apache),
        ("Caddy", caddy),
    ] {
        let project = Project::new();
        project.build("dist", &Site::healthy());
        let before = start(&project, &project.path("dist"), "").scan(&project, "");
        let snippets = before.snippets();
        assert!(
            before.target()["site"]["host"] == host && snippets.len() >= 5,
            "{}",
            before.text()
        );
        let after = start(&project, &project.path("dist"), &snippets.join("\n")).scan(&project, "");
        assert_eq!(
            (after.faults(), after.score()),
            (Vec::new(), 100.0),
            "{}",
            after.text()
        );
        assert_eq!(after.list("pages")[0]["mirror"], "/index.md", "{host}");
    }
}
