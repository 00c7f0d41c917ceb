//! Finding a site's Markdown: at the usual paths, by negotiation, and through llms.txt and its kin.

use crate::support::guide::*;
use crate::support::{
    Project, Reply, Run, Site, article, blocks, compare_served, passes, prose, scan,
};

/// Pages in sections, each with a mirror that nothing names. `mirror_of` gives its path, if it has one.
fn unadvertised(sections: &[(&str, usize)], mirror_of: impl Fn(&str) -> Option<String>) -> Site {
    let paths = sections.iter().flat_map(|(section, pages)| {
        (0..*pages).map(move |number| format!("/{section}/{number}/"))
    });
    paths.fold(Site::healthy(), |site, path| {
        let site = site
            .add(&path)
            .set(&path, Reply::html(article(&path, &path)));
        mirror_of(&path).into_iter().fold(site, |site, mirror| {
            site.set(
                &mirror,
                markdown(&format!("# On {path}\n\n{}\n", prose(&path, 12))),
            )
        })
    })
}

fn sibling(path: &str) -> Option<String> {
    Some(format!("{}.md", path.trim_end_matches('/')))
}

const SECTIONS: &[(&str, usize)] = &[("guide", 12), ("api", 8)];

#[test]
fn each_usual_pattern_is_learnt_with_a_few_probes() {
    for ending in [".md", "/index.md", "/index.html.md", ""] {
        let mirror_of = |path: &str| {
            (!ending.is_empty()).then(|| format!("{}{ending}", path.trim_end_matches('/')))
        };
        let server = unadvertised(&[("guide", 30), ("api", 10)], mirror_of).serve();
        let run = Project::new().scan(&server, "");
        let found = run
            .list("pages")
            .iter()
            .filter(|page| page["mirror"].is_string())
            .count();
        let asked = server
            .requests()
            .iter()
            .filter(|request| request.path.ends_with(".md"))
            .count();
        assert_eq!(found, if ending.is_empty() { 1 } else { 41 }, "{ending}");
        assert!(
            asked <= found + 11,
            "{asked} requests for {found} mirrors at {ending}"
        );
    }
}

#[test]
fn mirrors_that_nothing_advertised_can_be_lost() {
    let before = || unadvertised(SECTIONS, sibling);
    assert_eq!(
        blocks(
            before(),
            unadvertised(SECTIONS, |_| None),
            &["content/parity:gone"]
        )
        .blocked()
        .len(),
        20
    );
    let one_section = unadvertised(SECTIONS, |path| {
        sibling(path).filter(|_| path.starts_with("/api"))
    });
    assert_eq!(
        blocks(before(), one_section, &["content/parity:gone"])
            .blocked()
            .len(),
        12
    );
    passes(before(), before().add("/guide/new/"));
}

#[test]
fn mirrors_that_the_probes_now_miss_are_not_lost() {
    let of_the_guide = |path: &str| sibling(path).filter(|_| path.starts_with("/guide"));
    let grown: Vec<(&str, usize)> = [
        ("guide", 2),
        ("a", 4),
        ("b", 4),
        ("c", 4),
        ("d", 4),
        ("e", 4),
    ]
    .into();
    passes(
        unadvertised(&grown[..1], of_the_guide),
        unadvertised(&grown, of_the_guide),
    );
}

#[test]
fn a_mirror_that_only_llms_txt_names_is_its_page_s() {
    let listed = |path: &str| {
        Site::manual()
            .move_article("/guide/soil", path)
            .edit(path, "rel=alternate", "rel=nothing")
    };
    blocks(
        listed("/guide/soil"),
        listed("/guide/earth"),
        &["crawl/redirects:moved"],
    )
    .prints("/guide/soil.md /guide/earth.md");
}

#[test]
fn a_host_that_answers_any_markdown_path_with_a_message_has_no_mirrors() {
    let soft = |site: Site| {
        site.hook(
            |request, reply| match reply.status == 404 && request.path.ends_with(".md") {
                true => markdown("# Page not found\n\nThat URL does not exist.\n"),
                false => reply,
            },
        )
    };
    let before = || soft(unadvertised(SECTIONS, sibling));
    served(before(), before().add("/guide/new/"))
        .exits(0)
        .is("content/parity", "pass");
}

fn served(before: Site, now: Site) -> Run {
    compare_served(&Project::new(), before, now)
}

fn lists_markdown(_: &str, accept: &str) -> bool {
    accept.starts_with("text/markdown")
}

#[test]
fn an_agent_s_real_accept_value_must_keep_getting_markdown() {
    let before = || Site::guide().negotiating(lists_markdown);
    served(before(), before())
        .exits(0)
        .is("content/page-negotiation", "pass");
    let run = served(
        before(),
        Site::guide().negotiating(|path, accept| {
            lists_markdown(path, accept) && !accept.contains("text/html, ")
        }),
    );
    assert_eq!(
        run.blocked(),
        ["content/page-negotiation:agent-gets-html Claude Code"]
    );
    let only_bare = || Site::guide().negotiating(|_, accept| accept == "text/markdown");
    assert_eq!(served(before(), only_bare()).blocked().len(), 3);
    served(Site::guide(), only_bare())
        .exits(0)
        .prints("Claude Code");
    served(
        before(),
        Site::guide().negotiating(|_, accept| accept.contains("text/markdown")),
    )
    .exits(0)
    .prints("q=0");
}

#[test]
fn pages_that_stop_negotiating_are_one_loss() {
    let before = || Site::guide().negotiating(lists_markdown);
    for (stopped, pages) in [("/guide", 4), (GUIDE, 1)] {
        let run = served(
            before(),
            Site::guide().negotiating(move |path, accept| {
                lists_markdown(path, accept) && !path.starts_with(stopped)
            }),
        );
        assert_eq!(
            (run.causes(), run.blocked().len()),
            (vec!["content/page-negotiation:gone".to_owned()], pages)
        );
    }
    assert_eq!(served(before(), Site::guide()).exits(1).causes().len(), 1);
}

#[test]
fn negotiation_by_a_redirect_passes_if_no_cache_would_give_that_to_a_browser() {
    let redirecting = |status: u16, vary: &'static str| {
        Site::guide().hook(move |request, reply| {
            let mirror = if request.path == "/" {
                "/index.md".into()
            } else {
                format!("{}.md", request.path)
            };
            let has_one = request.path == "/"
                || request.path.starts_with("/guide") && !request.path.ends_with(".md");
            match has_one && lists_markdown("", request.header("accept")) {
                true => Reply::redirect(&mirror)
                    .code(status)
                    .with("vary", vary)
                    .with("cache-control", "max-age=60"),
                false => reply.with("cache-control", "max-age=60"),
            }
        })
    };
    let before = || Site::guide().negotiating(lists_markdown);
    served(before(), redirecting(302, "Accept")).exits(0);
    assert_eq!(
        served(before(), redirecting(301, "Origin"))
            .exits(1)
            .causes()
            .len(),
        1
    );
}

#[test]
fn what_is_negotiated_is_held_to_the_page_too() {
    let answering = |reply: Reply| {
        Site::guide().hook(move |request, own| {
            if request.path == GUIDE && lists_markdown("", request.header("accept")) {
                reply.clone().with("vary", "Accept")
            } else {
                own
            }
        })
    };
    let before = || Site::guide().negotiating(lists_markdown);
    let others =
        |site: Site| site.negotiating(|path, accept| path != GUIDE && lists_markdown(path, accept));
    assert_eq!(
        served(before(), others(answering(markdown("# Setup\n")))).causes(),
        ["content/parity:empty"]
    );
    assert_eq!(
        served(before(), others(answering(Reply::status(404)))).causes(),
        ["content/page-negotiation:breaks"]
    );
}

fn with_llms_txt(text: &str) -> Site {
    Site::guide().set("/llms.txt", Reply::text(text))
}

fn split(index: &str) -> Site {
    with_llms_txt("# Shop\n\n- [Guides](/guide/llms.txt)\n")
        .set("/guide/llms.txt", Reply::text(index))
}

const INDEX: &str = "# Guides\n\n- [Setup](setup.md)\n- [Soil](soil.md)\n";

#[test]
fn llms_txt_that_leads_nowhere_blocks() {
    blocks(
        Site::guide(),
        with_llms_txt("# Shop\n\n> Plants.\n"),
        &["content/llms-index:no-links"],
    );
    blocks(
        Site::guide(),
        with_llms_txt("# Shop\n\n- [Setup]()\n- [Soil](#)\n"),
        &["content/llms-index:no-links"],
    );
    passes(
        Site::guide(),
        with_llms_txt("# Shop\n\n- Setup: https://example.com/guide/setup.md\n"),
    );
    let on = |host: &str| {
        with_llms_txt(&format!(
            "# Shop\n\n- [Setup]({host}/guide/setup.md)\n- [Soil]({host}/guide/soil.md)\n"
        ))
    };
    assert_eq!(
        served(Site::guide(), on("http://localhost:3000")).causes(),
        ["crawl/addresses:build-host"]
    );
    blocks(
        Site::guide(),
        on("https://staging.example"),
        &["content/llms-index:no-links"],
    );
    blocks(
        split(INDEX),
        split(&INDEX.replace("](", "](old/")),
        &["content/llms-index:dead-link"],
    );
    blocks(
        split(INDEX),
        split("# Guides\n"),
        &["content/llms-index:no-links"],
    );
    blocks(
        split(INDEX),
        split(&INDEX.replace("](soil", "](http://localhost:3000/guide/soil")),
        &["crawl/addresses:build-host"],
    );
    blocks(
        split(INDEX),
        split(INDEX).remove("/guide/llms.txt"),
        &["content/llms-txt:dead-link"],
    );
}

#[test]
fn llms_txt_may_be_reordered_curated_split_or_long() {
    passes(
        Site::guide(),
        with_llms_txt(
            "# Shop\n\n- [Soil](/guide/soil.md)\n- [Light](/guide/light.md)\n- [Setup](/guide/setup.md)\n- [Water](/guide/water.md)\n",
        ),
    );
    passes(
        Site::guide(),
        with_llms_txt("# Shop\n\n- [Setup](/guide/setup)\n"),
    )
    .prints("1 of the site's 7 pages");
    passes(Site::guide(), split(INDEX)).says(
        "content/llms-index",
        "pass",
        "llms.txt and its index have 84 characters, and links to 2 of the site's 7 pages",
    );
    let long = format!(
        "# Shop\n\n- [Setup](/guide/setup.md): {}\n",
        prose("long", 900)
    );
    passes(Site::guide(), with_llms_txt(&long)).prints("longer than some agents read");
}

#[test]
fn coverage_counts_pages_in_any_language_folder_and_no_data_file() {
    let pages = (0..8).map(|number| format!("/en-us/{number}"));
    let site = pages
        .fold(Site::healthy(), |site, path| site.add_article(&path, &path))
        .set("/openapi.json", Reply::json("{}"))
        .link("/", "/openapi.json")
        .in_llms_txt("/openapi.json");
    scan(site).says("content/llms-index", "pass", "9 of the site's 11 pages");
}

fn with_bundle(site: Site, path: &str, sentences: usize) -> Site {
    site.set(
        path,
        Reply::text(format!("# Shop\n\n{}\n", prose("all", sentences))),
    )
}

#[test]
fn a_bundle_can_be_lost_like_a_page() {
    let before = || with_bundle(Site::guide(), "/llms-full.txt", 100);
    blocks(before(), Site::guide(), &["content/llms-full:gone"]);
    blocks(
        before(),
        with_bundle(Site::guide(), "/llms-full.txt", 2),
        &["content/llms-full:emptied"],
    );
    blocks(
        before(),
        with_bundle(Site::guide(), "/llms-full.txt", 0),
        &["content/llms-full:empty"],
    );
    passes(before(), with_bundle(Site::guide(), "/llms-full.txt", 40));

    let linked = |path: &str| with_bundle(Site::guide(), path, 100).in_llms_txt(path);
    blocks(
        linked("/llms-small.txt"),
        Site::guide(),
        &["content/llms-full:gone"],
    );
    passes(
        linked("/llms-small.txt"),
        with_bundle(Site::guide(), "/llms-small.txt", 100),
    );
    passes(linked("/llms-small.txt"), linked("/llms-short.txt"));
    assert_eq!(
        served(before(), before().set("/llms-full.txt", Reply::status(503))).code,
        3
    );
}

#[test]
fn a_mirror_that_cannot_be_read_is_no_pass_and_no_loss() {
    let before = || Site::guide().hide_mirror(GUIDE);
    served(before(), before().set(GUIDE_MD, Reply::status(503))).exits(3);
}
