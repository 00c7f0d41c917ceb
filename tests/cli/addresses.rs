//! Pages that move, and addresses that stop working. Each loss stands beside the nearest change that is none.

use crate::support::{
    PRODUCTION, Project, Reply, Site, article, assert_has, assert_lacks, blocks, compare_served,
    passes, prose,
};

const GUIDE: [&str; 3] = ["/guide/water", "/guide/light", "/guide/soil"];

fn renamed() -> Site {
    Site::manual().move_article("/guide/water", "/guide/watering")
}

fn stub(to: &str) -> Reply {
    Reply::html(format!(
        "<link rel=canonical href={{origin}}{to}><meta http-equiv=refresh content='0; url={to}'>"
    ))
}

#[test]
fn a_move_with_no_redirect_blocks_and_gives_the_lines_to_add() {
    blocks(Site::manual(), renamed(), &["crawl/redirects:moved"])
        .prints("/guide/water /guide/watering 301")
        .prints("/guide/water.md /guide/watering.md 301");
    let section = GUIDE.iter().fold(Site::manual(), |site, path| {
        site.move_article(path, &path.replace("guide", "care"))
    });
    blocks(Site::manual(), section, &["crawl/redirects:moved"])
        .prints("1 new problem")
        .prints("/guide/soil /care/soil 301");
}

#[test]
fn the_lines_that_it_gives_mend_the_move() {
    let project = Project::new();
    let run = project
        .build("old", &Site::manual())
        .build("new", &renamed())
        .scan_at("new", "--baseline old");
    let lines: Vec<&str> = run
        .exits(1)
        .stdout
        .lines()
        .map(str::trim)
        .filter(|line| line.ends_with(" 301"))
        .collect();
    project.write("new/_redirects", lines.join("\n"));
    project.scan_at("new", "--baseline old").exits(0);
}

#[test]
fn a_page_that_is_deleted_with_its_links_passes() {
    let deleted = || Site::manual().remove_article("/guide/water");
    passes(Site::manual(), deleted());
    compare_served(
        &Project::new(),
        Site::manual(),
        deleted().set("/guide/water", Reply::status(410)),
    )
    .exits(0);
    passes(
        Site::manual(),
        deleted().add_article("/guide/pests", "pests"),
    );
}

#[test]
fn a_renamed_page_needs_a_redirect_for_its_mirror_too() {
    let redirected = || renamed().redirect("/guide/water", "/guide/watering");
    blocks(
        Site::manual(),
        redirected(),
        &["crawl/redirects:mirror-moved"],
    );
    passes(
        Site::manual(),
        redirected().redirect("/guide/water.md", "/guide/watering.md"),
    );
    passes(
        Site::manual(),
        renamed().set("/guide/water", stub("/guide/watering")),
    );
}

#[test]
fn a_renamed_page_is_held_to_the_text_that_it_had() {
    let long = Site::manual().in_main(
        "/guide/water",
        &format!("<p>{}", crate::support::prose("more", 90)),
    );
    let now = renamed()
        .redirect("/guide/water", "/guide/watering")
        .redirect("/guide/water.md", "/guide/watering.md");
    blocks(long, now, &["crawl/content:text-lost"]);
}

#[test]
fn a_standing_redirect_or_stub_that_now_ends_nowhere_blocks() {
    for old in [
        Reply::redirect("/guide/soil").code(301),
        stub("/guide/soil"),
    ] {
        let before = Site::manual()
            .set("/compost", old)
            .link("/docs", "/compost");
        let unlinked = before.clone().edit("/docs", "/compost", "/");
        passes(before.clone(), unlinked.clone());
        blocks(
            before,
            unlinked.remove_article("/guide/soil"),
            &["crawl/redirects:dead-end"],
        );
    }
}

#[test]
fn losing_the_redirects_file_blocks_and_pruning_one_rule_does_not() {
    let with = |olds: &[&str]| {
        olds.iter().fold(Site::manual(), |site, old| {
            site.redirect(old, "/guide/soil")
        })
    };
    let project = Project::new();
    project
        .build("old", &with(&["/a", "/b", "/c", "/d"]))
        .run("scan old --json base.json");
    for baseline in ["--baseline old", "--baseline base.json"] {
        project
            .build("new", &with(&["/a", "/b", "/c"]))
            .scan_at("new", baseline)
            .exits(0);
        assert_eq!(
            project
                .build("new", &with(&[]))
                .scan_at("new", baseline)
                .causes(),
            ["crawl/redirects:lost"]
        );
    }
}

#[test]
fn a_page_that_loses_its_last_link_blocks_unless_a_sitemap_lists_it_and_few_do() {
    let listed = || Site::healthy().unlink("/docs");
    passes(Site::healthy(), listed());
    let hidden = listed().edit("/sitemap.xml", "<url><loc>{origin}/docs</loc></url>", "");
    blocks(
        Site::healthy(),
        hidden.clone(),
        &["crawl/orphans:unreachable"],
    );
    passes(listed(), hidden.clone()).prints("Nothing leads to “/docs”");
    passes(hidden, listed());
    let unlinked = GUIDE.into_iter().fold(Site::manual(), Site::unlink);
    blocks(Site::manual(), unlinked, &["crawl/orphans:listed-page"]);
}

#[test]
fn links_that_name_localhost_block_where_they_stand_for_the_site_s_own_pages() {
    let now = Site::manual().edit("/", "href=\"/guide", "href=\"http://localhost:3000/guide");
    blocks(Site::manual(), now, &["crawl/addresses:build-host"]);
    let tutorial = "<p>Open <a href=http://localhost:3000/>http://localhost:3000/</a> or <a href=http://127.0.0.1:8000/admin>your admin page</a>.";
    passes(
        Site::manual(),
        Site::manual().in_main("/guide/soil", tutorial),
    );
}

#[test]
fn canonicals_that_turn_http_are_blamed_and_the_sitemap_is_not() {
    let before = Site::manual().naming(PRODUCTION);
    let paths = ["/", "/docs", "/pricing"].into_iter().chain(GUIDE);
    let now = paths.fold(before.clone(), |site, path| {
        site.edit(
            path,
            "canonical\" href=\"{origin}",
            "canonical\" href=\"http://example.com",
        )
    });
    let project = Project::new();
    let run = project
        .build("old", &before)
        .build("new", &now)
        .scan_at("new", "--baseline old");
    assert_eq!(run.causes(), ["crawl/canonical:plain-http"]);
    assert_lacks(run.text(), "sitemap");
}

#[test]
fn old_versions_of_a_page_may_name_the_latest_as_their_canonical() {
    let with_version = |site: Site, version: u32| {
        let path = format!("/v{version}/soil");
        site.set(&path, Reply::html(article("/guide/soil", "/guide/soil")))
            .in_main(&path, &format!("<p>As of version {version}."))
            .link("/docs", &path)
    };
    passes(Site::manual(), (1..=3).fold(Site::manual(), with_version));
}

#[test]
fn a_listed_page_is_a_page_whatever_its_name_ends_in() {
    let before = || Site::healthy().add("/tags/node.js");
    let served = |now: Site| compare_served(&Project::new(), before(), now).causes();
    assert_eq!(
        served(before().remove("/tags/node.js")),
        ["crawl/status:gone"]
    );
    assert_eq!(
        served(before().without_h1("/tags/node.js")),
        ["page/h1:none"]
    );
    compare_served(&Project::new(), Site::healthy(), before()).exits(0);
}

#[test]
fn with_functions_beside_the_build_a_path_that_never_was_a_file_is_advice() {
    let project = Project::new();
    project
        .build("old", &Site::healthy())
        .build("new", &Site::healthy().link("/", "/search"));
    project.scan_at("new", "--baseline old").exits(1);
    project.write("functions/search.js", "export function onRequest() {}");
    project
        .scan_at("new", "--baseline old")
        .exits(0)
        .prints("a function may answer it");
    project
        .build("new", &Site::healthy().remove("/docs"))
        .scan_at("new", "--baseline old")
        .exits(1);
}

#[test]
fn an_endpoint_that_refuses_get_is_no_dead_link() {
    for (status, code) in [(405, 0), (406, 0), (404, 1)] {
        let now = Site::manual()
            .set("/mcp", Reply::status(status))
            .link("/docs", "/mcp")
            .in_llms_txt("/mcp");
        compare_served(&Project::new(), Site::manual(), now).exits(code);
    }
}

#[test]
fn a_sitemap_that_lists_the_error_page_is_told_to_drop_it() {
    let now = Site::healthy()
        .set("/404.html", Reply::html(article("/404.html", "nothing")))
        .list("/404.html");
    let run = Project::new()
        .build("dist", &now)
        .scan_at("dist", "--verbose");
    assert_has(run.text(), "Drop it from the sitemap");
    assert_lacks(run.text(), "Link to the page");
}

#[test]
fn a_wrong_site_url_is_one_cause() {
    let project = Project::with_policy("[site]\nproduction_url = 'https://example.com'");
    let run = project
        .build("old", &Site::manual())
        .build(
            "new",
            &Site::manual()
                .edit("/robots.txt", "{origin}", PRODUCTION)
                .naming("http://localhost:8000"),
        )
        .scan_at("new", "--baseline old");
    assert_eq!(
        run.prints("on every page").causes(),
        ["crawl/canonical:build-address"]
    );
}

#[test]
fn a_page_that_loses_its_extension_has_moved() {
    let (before, now) = (
        || Site::healthy().add("/about.html"),
        || Site::healthy().add("/about/"),
    );
    blocks(before(), now(), &["crawl/redirects:moved"]).prints("/about.html /about/ 301");
    passes(before(), now().redirect("/about.html", "/about/"));
}

#[test]
fn a_mirror_that_moves_alone_needs_a_redirect() {
    let moved = || {
        let site = Site::manual().remove("/guide/soil.md").set(
            "/guide/soil/index.md",
            Reply::new("text/markdown; charset=utf-8", prose("/guide/soil", 12)),
        );
        site.edit("/guide/soil", "soil.md", "soil/index.md").edit(
            "/llms.txt",
            "soil.md",
            "soil/index.md",
        )
    };
    blocks(Site::manual(), moved(), &["crawl/redirects:mirror-moved"]);
    passes(
        Site::manual(),
        moved().redirect("/guide/soil.md", "/guide/soil/index.md"),
    );
}

#[test]
fn a_deleted_page_that_a_link_with_a_query_leads_to_is_a_dead_link() {
    let before = || Site::healthy().link("/docs", "/pricing?plan=pro");
    blocks(
        before(),
        before().remove_cleanly("/pricing"),
        &["crawl/status:dead-link"],
    );
    passes(before(), Site::healthy().remove_cleanly("/pricing"));
}

#[test]
fn llms_txt_links_that_name_the_build_block() {
    let linking =
        |host: &str| Site::manual().edit("/llms.txt", "(/guide", &format!("({host}/guide"));
    for host in [
        "http://localhost:3000",
        "https://acme-8fj3k2l9x-team.vercel.app",
    ] {
        blocks(
            Site::manual(),
            linking(host),
            &["crawl/addresses:build-host"],
        );
    }
    passes(
        Site::manual(),
        linking("https://acme-handbooks-team.vercel.app"),
    );
    passes(
        Site::manual(),
        Site::manual().in_llms_txt("http://localhost:8000/mcp"),
    );
}

#[test]
fn a_sitemap_that_a_function_may_answer_is_advice() {
    let project = Project::new();
    let now = Site::healthy().edit(
        "/robots.txt",
        "Sitemap:",
        "Sitemap: {origin}/products.xml\nSitemap:",
    );
    project.build("old", &Site::healthy()).build("new", &now);
    project.scan_at("new", "--baseline old").exits(1);
    project.write(
        "functions/products.xml.js",
        "export function onRequest() {}",
    );
    project.scan_at("new", "--baseline old").exits(0);
}

#[test]
fn the_old_mirror_of_a_moved_page_may_redirect_to_its_html() {
    let moved = Site::manual()
        .move_article("/guide/soil", "/care/soil")
        .redirect("/guide/soil", "/care/soil");
    passes(
        Site::manual(),
        moved.clone().redirect("/guide/soil.md", "/care/soil"),
    )
    .prints("now sent to HTML");
    blocks(
        Site::manual(),
        moved.redirect("/guide/soil.md", "/"),
        &["crawl/redirects:mirror-moved"],
    );
}

#[test]
fn a_catalog_that_refuses_its_own_media_type_blocks() {
    let refusing = Site::healthy().hook(|request, reply| match request.header("accept") {
        "application/linkset+json" => Reply::status(406),
        _ => reply,
    });
    let run = crate::support::compare_served(&Project::new(), Site::healthy(), refusing);
    assert_eq!(run.exits(1).causes(), ["discovery/api-catalog:none"]);
}
