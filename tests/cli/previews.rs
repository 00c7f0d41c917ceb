//! Previews: mapped onto production's URLs, hidden from crawlers, and behind credentials.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{PRODUCTION, Project, Reply, Server, Site, assert_has, assert_lacks};

const SECRET: &str = "s3cr3t-Value";

#[test]
fn a_preview_is_judged_by_its_own_pages_and_production_gets_no_request() {
    let production = Site::healthy().add("/docs/a").serve();
    let preview = Site::healthy()
        .add("/docs/a")
        .edit("/llms.txt", "index.md", "docs/a")
        .set("/docs/a", Reply::status(500))
        .naming(&production.origin)
        .serve();
    for flags in [
        format!("--production-url {}", production.origin),
        String::new(),
    ] {
        let run = Project::with_policy("[gate]\nmin_level = 1")
            .scan(&preview, &format!("--preview {flags}"));
        assert_eq!(
            run.exits(1).is("content/llms-txt", "fail").violations(),
            ["min-level crawl/status /docs/a"]
        );
    }
    assert!(production.requests().is_empty());
}

#[test]
fn production_under_a_prefix_and_with_www_is_mapped() {
    let preview = Site::healthy()
        .unlink("/pricing")
        .naming("https://www.example.com/docs")
        .serve();
    let run = Project::new().scan(
        &preview,
        "--preview --production-url https://example.com/docs/",
    );
    assert_eq!(
        (run.pages(), run.faults()),
        (vec!["/", "/docs", "/pricing"], vec!["crawl/orphans"])
    );
}

#[test]
fn a_new_page_may_name_its_future_production_url() {
    let production = Site::healthy().serve();
    let preview = Site::healthy()
        .add("/new")
        .naming(&production.origin)
        .serve();
    let run = Project::new().scan(
        &preview,
        &format!("--preview --baseline {}", production.origin),
    );
    run.exits(0)
        .is("crawl/canonical", "pass")
        .prints("1 page added: “/new”");
}

#[test]
fn the_host_s_noindex_is_deferred_and_a_new_meta_noindex_is_caught() {
    let production = Site::healthy().serve();
    let preview = Site::healthy()
        .naming(&production.origin)
        .hook(|_, reply| reply.with("x-robots-tag", "noindex"));
    // The base commit's own preview has the header too, and must not hide the new tag.
    let base_preview = preview.clone().serve();
    for baseline in [&production, &base_preview] {
        let flags = format!("--preview --baseline {}", baseline.origin);
        Project::new()
            .scan(&preview.clone().serve(), &flags)
            .exits(0)
            .is("crawl/indexable", "skip")
            .prints("deferred to production");
        let run = Project::new().scan(
            &preview
                .clone()
                .in_head("/pricing", "<meta name=robots content=noindex>")
                .serve(),
            &flags,
        );
        assert_eq!(
            run.exits(1).violations(),
            ["regression crawl/indexable /pricing"]
        );
    }
}

#[test]
fn hiding_by_robots_or_meta_is_a_regression_unless_declared() {
    let production = Site::healthy().serve();
    let flags = format!("--preview --baseline {}", production.origin);
    let by_robots = Site::healthy().set("/robots.txt", Reply::text("User-agent: *\nDisallow: /\n"));
    let by_meta = ["/", "/docs", "/pricing"]
        .iter()
        .fold(Site::healthy(), |site, path| {
            site.in_head(path, "<meta name=robots content=noindex>")
        });
    for (site, way) in [(by_robots, "robots-txt"), (by_meta, "meta-noindex")] {
        let preview = site.naming(&production.origin).serve();
        assert_eq!(
            Project::new()
                .scan(&preview, &flags)
                .exits(1)
                .prints(&format!("hidden_by = [\"{way}\"]"))
                .pages()
                .len(),
            3
        );
        Project::with_policy(&format!("[preview]\nhidden_by = ['{way}']"))
            .scan(&preview, &flags)
            .exits(0)
            .prints("deferred to production");
    }
}

#[test]
fn a_preview_must_not_be_production_or_lead_there() {
    let production = Site::healthy().serve();
    Project::new()
        .scan(
            &production,
            &format!("--preview --production-url {}", production.origin),
        )
        .exits(2);
    Project::new()
        .scan(
            &Site::healthy()
                .set("/", Reply::redirect(&production.origin))
                .serve(),
            "--preview",
        )
        .unseen("redirect");
    assert!(production.requests().is_empty());
}

#[test]
fn a_query_token_is_traded_for_a_cookie() {
    let site = Site::healthy().hook(|request, reply| {
        match (
            request.query.contains("preview=7"),
            request.header("cookie"),
        ) {
            (true, _) => {
                Reply::redirect(&request.path).with("set-cookie", "session=open-sesame; Path=/")
            }
            (_, "session=open-sesame") => reply,
            _ => Reply::status(401),
        }
    });
    let (server, project) = (site.serve(), Project::new());
    assert_eq!(
        project
            .scan_to_all_formats(&format!("{}/?preview=7", server.origin), "--preview")
            .exits(0)
            .faults(),
        [""; 0]
    );
    project
        .all_formats()
        .iter()
        .for_each(|text| assert!(!text.contains("preview=7") && !text.contains("open-sesame")));
}

#[test]
fn a_header_stays_with_its_origin_on_every_hop() {
    let other = Server::start(|request| {
        if request.path == "/one" {
            Reply::redirect("/two")
        } else {
            Reply::text("User-agent: *\n")
        }
    });
    let away = Reply::redirect(&format!("{}/one", other.origin));
    let server = Site::healthy()
        .set("/robots.txt", away.clone())
        .set("/llms.txt", away)
        .serve();
    Project::new()
        .scan(
            &server,
            &format!("--preview --also-fetch 127.0.0.1 --header 'x-bypass: {SECRET}'"),
        )
        .exits(0);
    assert_eq!(other.requests_for("/two"), 2);
    assert!(
        other
            .requests()
            .iter()
            .all(|request| request.header("x-bypass").is_empty())
    );
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.header("x-bypass") == SECRET)
    );
}

#[test]
fn no_output_holds_a_secret_that_the_site_echoes() {
    let echo =
        format!(r#"<h2>Details</h2><img src="/a.png?{SECRET}"><a href="/gone/{SECRET}">x</a>"#);
    let server = Site::healthy()
        .in_main("/docs", &echo)
        .edit("/", "https://a.example/x", SECRET)
        .root_header("x-cache", SECRET)
        .serve();
    let project = Project::with_policy("[gate]\nrequire = ['*']").env("BYPASS", SECRET);
    let with_user = server.origin.replace("://", &format!("://me:{SECRET}@"));
    let ways = [
        (
            server.origin.clone(),
            "--header-env x-bypass=BYPASS",
            "$BYPASS",
        ),
        (with_user, "", "$USER_AND_PASSWORD"),
        (
            format!("{}/?t={SECRET}", server.origin),
            "",
            "$TARGET_QUERY",
        ),
    ];
    for (target, flags, variable) in ways {
        let run = project.scan_to_all_formats(&target, &format!("{flags} --verbose"));
        run.exits(1).prints(variable).prints("REDACTED");
        project
            .all_formats()
            .iter()
            .chain([&run.text()])
            .for_each(|text| assert_lacks(text, SECRET));
    }
}

#[test]
fn basic_auth_opens_a_preview() {
    let server = Site::healthy()
        .hook(|request, reply| {
            if request.header("authorization") == "Basic bWU6cEBzcw==" {
                reply
            } else {
                Reply::status(401).with("www-authenticate", "Basic")
            }
        })
        .serve();
    Project::new()
        .scan(&server, "--preview")
        .unseen("login")
        .prints("USER:PASSWORD");
    assert_eq!(
        Project::new()
            .scan_at(&server.origin.replace("://", "://me:p%40ss@"), "--preview")
            .score(),
        100.0
    );
}

#[test]
fn an_empty_variable_is_named_as_the_cause() {
    let server = Site::healthy().serve();
    Project::new()
        .env("BYPASS", "")
        .scan(&server, "--header-env x-bypass=BYPASS")
        .exits(2)
        .prints("BYPASS")
        .prints("empty or not set");
    assert_lacks(
        Project::new()
            .scan(&server, &format!("--header {SECRET}"))
            .exits(2)
            .text(),
        SECRET,
    );
}

#[test]
fn a_login_wall_gives_its_host_s_recipe() {
    let walls = [
        (
            Reply::redirect("https://vercel.com/sso-api?url=x"),
            "x-vercel-protection-bypass",
        ),
        (Reply::status(401).with("server", "Netlify"), "Basic-Auth"),
        (
            Reply::redirect("/cdn-cgi/access/login/x"),
            "CF-Access-Client-Id",
        ),
    ];
    for (wall, recipe) in walls {
        let server = Server::start(move |request| {
            if request.path.starts_with("/cdn-cgi") {
                Reply::status(403).with("cf-access-domain", "a")
            } else {
                wall.clone()
            }
        });
        Project::new()
            .env("HTTPS_PROXY", &server.origin)
            .scan(&server, "--preview")
            .unseen("login")
            .prints(recipe);
        assert!(
            server
                .requests()
                .iter()
                .all(|request| request.method == "GET"),
            "the sign-in host was asked for"
        );
    }
}

#[test]
fn wait_for_polls_until_the_commit_is_served() {
    let roots = AtomicUsize::new(0);
    let site = Site::healthy().hook(move |request, reply| match request.path.as_str() {
        "/" => match roots.fetch_add(1, Ordering::SeqCst) {
            0 => Reply::status(404),
            1 => reply.with("x-commit", "old111"),
            _ => reply.with("x-commit", "new222"),
        },
        _ => reply,
    });
    let server = site.serve();
    Project::new()
        .scan(&server, "--preview --wait-for new222")
        .exits(0);
    Project::new()
        .scan(&server, "--preview --wait 1 --wait-for newer333")
        .unseen("stale");
}

#[test]
fn a_live_baseline_does_not_get_the_preview_s_header() {
    let production = Site::healthy().serve();
    let preview = Site::healthy().naming(&production.origin).serve();
    let flags = format!(
        "--preview --header 'x-bypass: {SECRET}' --baseline {} --baseline-header-env x-other=OTHER",
        production.origin
    );
    Project::new()
        .env("OTHER", "other-secret")
        .scan(&preview, &flags)
        .exits(0);
    assert!(
        production
            .requests()
            .iter()
            .all(|request| request.header("x-bypass").is_empty()
                && request.header("x-other") == "other-secret")
    );
}

#[test]
fn a_preview_s_name_is_never_its_host() {
    let server = Site::healthy().naming(PRODUCTION).serve();
    assert_eq!(
        Project::new().scan(&server, "--preview").target()["name"],
        "preview"
    );
    assert_has(
        Project::new()
            .scan(&server, &format!("--preview --production-url {PRODUCTION}"))
            .stdout,
        "AUDIT  example.com",
    );
}

#[test]
fn redaction_changes_no_verdict() {
    let remembering = |site: Site| {
        site.hook(|request, reply| reply.with("set-cookie", &format!("back={}", request.path)))
            .serve()
    };
    let site = Site::healthy()
        .add("/manual/one")
        .add("/manual/two")
        .without_h1("/manual/one");
    let (project, old, new) = (
        Project::new(),
        remembering(site.clone()),
        remembering(site.without_h1("/manual/two")),
    );
    for (flags, page) in [
        ("", "/manual/two"),
        ("--header 'x-site: manual'", "/REDACTED/two"),
    ] {
        project
            .run(&format!(
                "scan {} --allow-private --json base.json {flags}",
                old.origin
            ))
            .exits(0);
        for baseline in [old.origin.as_str(), "base.json"] {
            assert_eq!(
                project
                    .scan(&new, &format!("--baseline {baseline} {flags}"))
                    .violations(),
                [format!("regression page/h1 {page}")]
            );
        }
    }
}

#[test]
fn no_comparison_holds_either_side_s_secret() {
    let echoing = |secret: &str| {
        Site::healthy()
            .add(&format!("/{secret}"))
            .without_h1(&format!("/{secret}"))
            .link("/", &format!("/gone/{secret}"))
    };
    let project = Project::with_policy("[[waiver]]\ncheck = 'page/h1'\nreason = 'Soon'")
        .env("OURS", SECRET)
        .env("THEIRS", "0ther-s3cret");
    let (old, new) = (echoing("0ther-s3cret").serve(), echoing(SECRET).serve());
    let flags = format!(
        "--verbose --header-env x-a=OURS --baseline-header-env x-a=THEIRS --baseline {}",
        old.origin
    );
    let run = project.scan_to_all_formats(&new.origin, &flags);
    for text in project
        .all_formats()
        .iter()
        .chain([&run.exits(1).prints("1 page removed").text()])
    {
        [SECRET, "0ther-s3cret"]
            .iter()
            .for_each(|secret| assert_lacks(text, secret));
    }
}

#[test]
fn a_secret_in_the_wrong_place_is_not_repeated() {
    for flags in [
        "--header-env x-token=s3cr3tValue",
        "--header x-token: s3cr3tValue",
        "--header x-token:Bearer s3cr3tValue",
    ] {
        assert_lacks(
            Project::new()
                .run(&format!("scan http://127.0.0.1:1 {flags}"))
                .exits(2)
                .prints("x-token")
                .text(),
            "s3cr3t",
        );
    }
}

#[test]
fn a_password_form_with_links_around_it_is_a_wall() {
    let form = |title: &str| {
        Reply::html(format!(
            "<title>{title}</title><input type=password>{}",
            "<a href=/terms>Terms</a>".repeat(6)
        ))
    };
    let everywhere = form("Acme");
    Project::new()
        .scan(&Server::start(move |_| everywhere.clone()), "")
        .unseen("login");
    for title in ["Sign in to Acme", "Acme: Anmeldung"] {
        Project::new()
            .scan(&Site::healthy().set("/", form(title)).serve(), "")
            .unseen("login");
    }
}

#[test]
fn a_short_page_with_a_menu_and_a_password_field_is_no_wall() {
    let page = format!(
        "<title>Acme lessons</title><nav>{}</nav><h1>Acme</h1><p>Join us today. <input type=password>",
        "<a href=/docs>Docs</a>".repeat(6)
    );
    Project::new()
        .scan(&Site::healthy().set("/", Reply::html(page)).serve(), "")
        .exits(0);
}

#[test]
fn a_secret_is_redacted_however_the_site_escapes_it_and_commands_still_run() {
    for (secret, echo) in [
        ("a/b+Zq7==", "a/b%2BZq7%3D%3D"),
        ("it's Zq7", "it's%20Zq7"),
        ("a \"Zq7\" b", "a+%22Zq7%22+b"),
    ] {
        let site = Site::healthy()
            .link("/docs", &format!("/gone/{echo}"))
            .in_main("/docs", &format!("<h1>{secret}</h1>"));
        let project =
            Project::with_policy("[gate]\nrequire = [\"crawl/status\"]").env("TOKEN", secret);
        let run =
            project.scan_to_all_formats(&site.serve().origin, "--verbose --header-env x-key=TOKEN");
        run.exits(1).prints("/gone/REDACTED");
        for text in project.all_formats().into_iter().chain([run.text()]) {
            crate::support::assert_lacks(&text, "Zq7");
        }
        assert!(
            run.list("checks")
                .iter()
                .all(
                    |check| shlex::split(check["reproduce"].as_str().unwrap_or_default()).is_some()
                )
        );
    }
}

#[test]
fn a_secret_that_is_a_word_leaves_our_own_words_whole() {
    let server = Site::healthy()
        .without_h1("/docs")
        .remove("/pricing")
        .remove("/llms.txt")
        .serve();
    let scan = |secret: &str| {
        Project::new()
            .env("TOKEN", secret)
            .scan(&server, "--header-env x-key=TOKEN")
            .outside_run()
    };
    let plain = scan("Zq7Zq7");
    for word in ["page", "read", "answers", "curl"] {
        let (own, redacted) = (plain.to_string(), scan(word).to_string());
        let at = redacted.find("REDACTED").unwrap_or(redacted.len());
        assert!(
            own == redacted,
            "{word}: {}",
            &redacted[redacted.floor_char_boundary(at.saturating_sub(200))..at]
        );
    }
}
