//! A change that closes a site blocks, and its nearest harmless neighbour passes.

use crate::support::plain::AT_EXAMPLE;
use crate::support::{Project, Reply, Run, Site, blocks, compare, page, passes};

const NOINDEX: &str = "<meta name=robots content=noindex>";
const GUIDES: [&str; 3] = ["/guide/water", "/guide/light", "/guide/soil"];

/// Compares `dist` with `old`, and with a report of it.
#[track_caller]
fn against_old(project: &Project, flags: &str) -> Run {
    project.run(&format!("scan old --json base.json {flags}"));
    let live = project.scan_at("dist", &format!("--baseline old {flags}"));
    let saved = project.scan_at("dist", &format!("--baseline base.json {flags}"));
    assert_eq!(
        (live.code, live.blocked()),
        (saved.code, saved.blocked()),
        "{}",
        saved.text()
    );
    saved
}

fn built(before: &Site, now: &Site) -> Project {
    let project = Project::new();
    project.build("old", before).build("dist", now);
    project
}

fn without_a_sitemap() -> Site {
    Site::manual()
        .remove("/sitemap.xml")
        .set("/robots.txt", Reply::text("User-agent: *\nAllow: /\n"))
}

#[test]
fn a_new_password_blocks_and_an_old_one_does_not() {
    let with_password = |project: &Project, folder: &str, path: &str| {
        let file = format!("{folder}/_headers");
        project.write(
            &file,
            format!(
                "{}{path}\n  Basic-Auth: ann:hunter22\n",
                project.read(&file)
            ),
        );
    };
    for (path, host) in [
        ("/*", "--host netlify"),
        ("/*", ""),
        ("/guide/*", "--host netlify"),
    ] {
        let project = built(&Site::manual(), &Site::manual());
        with_password(&project, "dist", path);
        let run = against_old(&project, host);
        assert_eq!(run.exits(1).causes(), ["crawl/status:password"]);
        assert!(!run.text().contains("hunter22") && !project.read("out.json").contains("hunter22"));
        with_password(&project, "old", path);
        against_old(&project, host).exits(0);
    }
    let project = built(&Site::manual(), &Site::manual().add("/members"));
    with_password(&project, "dist", "/members");
    against_old(&project, "--host netlify").exits(0);
}

#[test]
fn production_that_gains_a_login_blocks_and_a_hosted_preview_is_only_unseen() {
    let (project, old) = (Project::new(), Site::healthy().serve());
    let closed = Site::healthy().hook(|_, _| Reply::status(401)).serve();
    let flags = format!("--baseline {}", old.origin);
    let run = project.scan_to_all_formats(&closed.origin, &flags);
    run.exits(1).prints("the site no longer lets agents in");
    assert!(project.read("out.xml").contains("<failure"));
    project
        .run("report out.json")
        .prints("the site no longer lets agents in");
    project
        .scan(&closed, &format!("{flags} --preview"))
        .unseen("login");
}

#[test]
fn noindex_across_a_site_with_no_sitemap_blocks_and_one_page_passes() {
    let hidden = GUIDES.iter().fold(without_a_sitemap(), |site, path| {
        site.in_head(path, NOINDEX)
    });
    blocks(
        without_a_sitemap(),
        hidden.clone(),
        &["crawl/indexable:hidden"],
    );
    passes(hidden, without_a_sitemap());
    passes(
        without_a_sitemap(),
        without_a_sitemap().in_head("/pricing", NOINDEX),
    );
}

#[test]
fn pages_that_redirect_to_the_build_or_mostly_elsewhere_block() {
    let to = |origin: &str, paths: &[&str]| {
        paths.iter().fold(Site::manual(), |site, path| {
            site.redirect(path, &format!("{origin}{path}"))
        })
    };
    let local = to("http://localhost:3000", &["/pricing"]);
    blocks(
        Site::manual(),
        local.clone(),
        &["crawl/status:no-longer-served"],
    );
    passes(local, Site::manual());
    let most = [&GUIDES[..], &["/docs"]].concat();
    compare(Site::manual(), to("https://other.example", &most))
        .exits(1)
        .prints("a redirect to");
    compare(Site::manual(), to("https://other.example", &["/pricing"])).exits(0);
}

#[test]
fn a_root_that_leads_to_localhost_blocks_and_its_mending_passes() {
    let stub =
        Reply::html(r#"<meta http-equiv="refresh" content="0; url=http://localhost:3000/">"#);
    let closed = Site::manual().set("/", stub);
    let project = Project::with_policy("version = 1\n[gate]\nallow_inconclusive = true\n");
    project.build("old", &Site::manual()).build("dist", &closed);
    against_old(&project, AT_EXAMPLE)
        .exits(1)
        .prints("localhost:3000");
    blocks(Site::manual(), closed.clone(), &["scan:closed"]);
    compare(closed, Site::manual())
        .exits(0)
        .prints("had nothing to lose");
}

#[test]
fn a_redirect_to_the_error_page_blocks() {
    let site = || Site::manual().set("/404.html", Reply::html(page("/404.html")));
    let now = site()
        .remove_cleanly("/pricing")
        .redirect("/pricing", "/404.html");
    blocks(site(), now, &["crawl/status:no-longer-served"]);
    passes(
        site(),
        site()
            .remove_cleanly("/pricing")
            .redirect("/pricing", "/docs"),
    );
}

#[test]
fn canonicals_that_leave_the_site_block_and_one_syndicated_article_passes() {
    let naming = |origin: &str, paths: &[&str]| {
        let canonical = |origin: &str| format!(r#"rel="canonical" href="{origin}"#);
        paths.iter().fold(without_a_sitemap(), |site, path| {
            site.edit(path, &canonical("{origin}"), &canonical(origin))
        })
    };
    let all = [&GUIDES[..], &["/", "/docs", "/pricing"]].concat();
    for (origin, flags) in [
        ("https://staging.example.com", ""),
        ("https://staging.example.com", AT_EXAMPLE),
        ("https://other.example", AT_EXAMPLE),
    ] {
        let run = against_old(&built(&without_a_sitemap(), &naming(origin, &all)), flags);
        assert!(
            run.exits(1)
                .causes()
                .contains(&"crawl/canonical:elsewhere".into()),
            "{}",
            run.text()
        );
        against_old(&built(&naming(origin, &all), &without_a_sitemap()), flags).exits(0);
    }
    blocks(
        without_a_sitemap(),
        naming("https://other.example", &GUIDES),
        &["crawl/canonical:elsewhere"],
    );
    passes(
        without_a_sitemap(),
        naming("https://other.example", &GUIDES[..1]),
    );
}

#[test]
fn a_move_to_a_new_domain_passes_once_the_policy_follows_it() {
    let project = built(
        &Site::manual(),
        &Site::manual().naming("https://new.example"),
    );
    against_old(&project, "").exits(1).prints("production_url");
    let policy = |url: &str| {
        project.write(
            "readygate.toml",
            format!("version = 1\n[site]\nproduction_url = \"{url}\"\n"),
        )
    };
    policy("https://example.com");
    project.run("scan old --json base.json").exits(0);
    policy("https://new.example");
    project.scan_at("dist", "--baseline base.json").exits(0);
    project.scan_at("dist", "--baseline old").exits(0);
    project
        .plain_site("another", &[])
        .scan_at("another", "--baseline base.json")
        .exits(2)
        .prints("foreign");
}

#[test]
fn json_ld_that_names_localhost_blocks() {
    let naming = |url: &str| {
        Site::healthy().edit(
            "/docs",
            r#""sameAs""#,
            &format!(r#""url":"{url}","sameAs""#),
        )
    };
    blocks(
        naming("{origin}/docs"),
        naming("http://localhost:3000/docs"),
        &["crawl/addresses:json-ld-host"],
    );
    passes(
        naming("http://localhost:3000/docs"),
        naming("{origin}/docs"),
    );
    passes(
        naming("{origin}/docs"),
        naming("https://other.example/docs"),
    );
}

#[test]
fn a_fault_of_the_sitemap_that_spreads_is_new() {
    let with = |entry: &str| {
        Site::manual().edit(
            "/sitemap.xml",
            "</urlset>",
            &format!("<url><loc>{entry}</loc></url></urlset>"),
        )
    };
    for old in ["https://other.example/a", "http://localhost:3000/a"] {
        let spread = with(old).edit("/sitemap.xml", "{origin}", "http://localhost:3000");
        compare(with(old), spread).exits(1).prints("wrong host");
        passes(with(old), with(old).add("/news"));
    }
}
