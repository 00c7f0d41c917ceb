//! Text that leaves a page or agents' reach, and how a review shows what changed.

use crate::support::guide::*;
use crate::support::{
    Project, Reply, Site, article, assert_has, assert_lacks, blocks, compare_under, passes, prose,
    scan,
};

/// The guide with no mirror, so that only the page can show a loss.
fn alone() -> Site {
    Site::guide().hide_mirror(GUIDE).remove(GUIDE_MD)
}

const HOLLOWED: &[&str] = &["crawl/content:hollowed"];

#[test]
fn tab_panels_that_are_now_empty_or_absent_block() {
    let emptied = |site: Site| {
        site.cut_from_page(&tab("macOS"))
            .cut_from_page(&tab("Windows"))
    };
    blocks(alone(), emptied(alone()), HOLLOWED).prints("under “Install”");
    blocks(Site::guide(), emptied(Site::guide()), HOLLOWED);
    blocks(
        alone(),
        alone().edit(GUIDE, &tab_panel("Windows"), ""),
        HOLLOWED,
    );
    passes(
        alone(),
        alone()
            .edit(GUIDE, &tab_panel("Windows"), "")
            .edit(GUIDE, &tab_label("Windows"), ""),
    );
    let coming_soon = alone().edit(
        GUIDE,
        &tab_label("Windows"),
        &(tab_label("Windows") + &tab_label("BSD")),
    );
    passes(
        alone(),
        coming_soon.edit(
            GUIDE,
            "<h2 id=limits>",
            "<div role=tabpanel hidden></div><h2 id=limits>",
        ),
    );
}

#[test]
fn a_mount_point_blocks_only_where_text_stood() {
    let reference = joined([table(), code("greenhouse serve --port 8080")]);
    for mount in [
        "<div id=api></div>",
        "<api-table></api-table>",
        "<div class=swagger-ui></div>",
        "<script id=reference data-url=/api.json></script>",
        "<div data-widget=api><p>Loading…</p></div>",
    ] {
        blocks(
            alone(),
            alone().edit(GUIDE, &reference.html, mount),
            HOLLOWED,
        );
        passes(
            alone(),
            alone().cut_from_page(&reference).in_main(GUIDE, mount),
        );
    }
    let closing = paragraph(&prose("closing", 4));
    passes(
        alone(),
        alone().edit(GUIDE, &closing.html, "<div id=comments></div>"),
    );
    passes(
        alone(),
        alone().edit(GUIDE, &closing.html, "<span id=old-anchor></span>"),
    );
    passes(
        alone(),
        alone().edit(
            GUIDE,
            &closing.html,
            &format!("<div id=chart></div>{}", paragraph(&prose("other", 4)).html),
        ),
    );
}

#[test]
fn a_column_that_is_now_empty_blocks_and_one_cell_does_not() {
    let prices = ["$4", "$12.50", "$90"];
    blocks(
        alone(),
        prices.iter().fold(alone(), |site, price| {
            site.edit(GUIDE, &format!(">{price}<"), "><")
        }),
        HOLLOWED,
    );
    blocks(
        alone(),
        alone().edit(GUIDE, "$90", "<span data-price=nursery></span>"),
        HOLLOWED,
    );
    passes(alone(), alone().edit(GUIDE, "$90", ""));
    passes(
        alone(),
        prices.iter().fold(alone(), |site, price| {
            site.edit(GUIDE, &format!(">{price}<"), "><svg aria-label=Yes></svg><")
        }),
    );
    passes(
        alone(),
        alone().edit(GUIDE, "</td></tr>", "</td><td></td></tr>"),
    );
}

#[test]
fn text_that_only_the_mirror_still_has_is_lost() {
    blocks(
        Site::guide(),
        Site::guide().cut_from_page(&table()),
        &["crawl/content:only-in-markdown"],
    )
    .prints("4 table rows");
    blocks(
        Site::guide(),
        Site::guide().cut_from_page(&paragraph(&prose("care", 4))),
        &["crawl/content:only-in-markdown"],
    );
    passes(
        Site::guide(),
        Site::guide().cut_from_page(&paragraph(TERMS)),
    );
    passes(
        Site::guide(),
        Site::guide().edit(GUIDE, "<table>", "<table data-markdown-ignore>"),
    );
}

#[test]
fn a_page_may_be_rewritten_halved_or_moved_behind_a_link() {
    passes(
        Site::guide(),
        Site::guide().with_guide(&joined([heading("Anew"), paragraph(&prose("anew", 12))])),
    );
    passes(
        Site::guide(),
        Site::guide()
            .cut_from_both(&paragraph(&prose("care", 4)))
            .cut_from_both(&paragraph(&prose("closing", 4)))
            .cut_from_both(&table()),
    );
    let pointer = Stretch {
        html: "<p>This is now in <a href=/guide/all>the full guide</a>, with more.</p>".into(),
        markdown: "This is now in [the full guide](/guide/all), with more.\n".into(),
    };
    let moved = Site::guide()
        .with_guide(&pointer)
        .add("/guide/all")
        .in_main("/guide/all", &guide().html);
    passes(Site::guide(), moved);
}

#[test]
fn routes_that_have_become_one_page_block() {
    let paths = ["/guide/water", "/guide/light", "/guide/soil"];
    let home = "This page tells what the plant shop sells, and how it delivers. ".repeat(6);
    let all_home = paths.iter().fold(Site::manual(), |site, path| {
        site.edit(path, &prose(path, 12), &home)
    });
    assert_eq!(
        blocks(Site::manual(), all_home, &["crawl/content:same-as-others"])
            .blocked()
            .len(),
        3
    );
    let copy = |topic: &str| {
        Site::manual()
            .add("/v1/soil")
            .set("/v1/soil", Reply::html(article("/v1/soil", topic)))
    };
    passes(Site::manual(), copy("/guide/soil"));
    passes(
        copy("/guide/soil").in_main("/v1/soil", "<p>One more line.</p>"),
        copy("/guide/soil"),
    );
}

fn menu(bytes: usize) -> String {
    format!(
        "<nav>{}</nav><main>",
        "<a class=item href=/docs>A chapter of the manual</a>".repeat(bytes / 52)
    )
}

fn sections(seed: &str, number: usize) -> Stretch {
    joined((0..number).flat_map(|place| {
        [
            heading(&format!("Release {seed} {place}")),
            paragraph(&prose(&format!("{seed}{place}"), 2)),
        ]
    }))
}

const PUSHED_OUT: &[&str] = &["content/reach:pushed-out"];

#[test]
fn content_that_is_pushed_beyond_reach_blocks() {
    blocks(
        Site::guide(),
        Site::guide().edit(GUIDE, "<main>", &menu(240_000)),
        PUSHED_OUT,
    );
    blocks(
        Site::guide(),
        Site::guide().in_head(GUIDE, &format!("<style>{}</style>", "a{}".repeat(40_000))),
        PUSHED_OUT,
    )
    .prints("100 KB of HTML");
    blocks(
        Site::guide(),
        Site::guide().with_guide(&joined([
            sections("new", 700),
            guide(),
            sections("after", 300),
        ])),
        PUSHED_OUT,
    );
    let long = |first: Stretch| Site::guide().with_guide(&joined([first, sections("old", 1_500)]));
    blocks(
        long(guide()),
        long(joined([sections("new", 700), guide()])),
        PUSHED_OUT,
    );
    passes(long(guide()), long(joined([sections("new", 1), guide()])));
}

#[test]
fn size_alone_is_advice_or_a_budget() {
    let data = format!(
        "</main><script type=application/json>[{}0]</script>",
        "12345,".repeat(50_000)
    );
    let inlined = Site::guide()
        .in_head(GUIDE, &format!("<style>{}</style>", "a{}".repeat(5_000)))
        .edit(GUIDE, "</main>", &data);
    passes(Site::guide(), inlined).is("content/reach", "pass");
    let grown = || Site::guide().with_guide(&joined([guide(), sections("after", 700)]));
    passes(Site::guide(), grown()).prints("longer than some agents read");

    let under =
        |site: Site| Project::with_policy("[gate]\nmax_characters = 20000").scan(&site.serve(), "");
    assert_eq!(
        under(grown()).violations(),
        ["budget content/reach /guide/setup"]
    );
    under(Site::guide()).exits(0);
    let project = Project::with_policy("[gate]\nmax_characters = 30000");
    project.write("base.toml", "[gate]\nmax_characters = 20000");
    project
        .scan(&Site::guide().serve(), "--base-policy base.toml")
        .prints("`max_characters` is raised from 20000 to 30000");
}

#[test]
fn declared_text_that_slips_beyond_reach_blocks() {
    let policy = format!(
        "[[question]]\npage = '{GUIDE}'\nask = 'How long is a trial?'\nexpect = ['30 days']"
    );
    let with = |before_terms: usize| {
        Site::guide().with_guide(&joined([
            sections("a", 250),
            sections("b", before_terms),
            paragraph(TERMS),
        ]))
    };
    assert_eq!(
        compare_under(&policy, with(0), with(150)).causes(),
        ["content/reach:declared-beyond"]
    );
    compare_under(&policy, with(0), with(10)).exits(0);
}

#[test]
fn a_changed_id_is_advice_that_names_the_new_one() {
    let linked = || {
        Site::guide()
            .link("/docs", "/guide/setup#install")
            .link("/docs", "/guide/setup#:~:text=pot")
            .in_main(GUIDE, "<a href=#care>↑</a><a href=#top>↑</a>")
    };
    scan(linked()).is("crawl/anchors", "pass");
    passes(
        linked(),
        linked().edit(GUIDE, "id=install", "id=installation"),
    )
    .prints("“#install”")
    .prints("“#installation”");
    passes(linked(), linked().edit(GUIDE, "id=care", "id=plant-care")).prints("“#plant-care”");
}

#[test]
fn the_same_heading_in_several_tabs_is_advice() {
    let now = alone().edit(GUIDE, "<p>On ", "<h3>First step</h3><p>On ");
    passes(alone(), now).prints("tabs have the same heading");
}

#[test]
fn a_protected_preview_s_body_text_is_in_no_report() {
    const DRAFT: &str = "Unannounced orchids arrive in the spring, and nobody may know yet.";
    let (project, old) = (
        Project::new().env("TOKEN", "s3cr3t-value"),
        Site::guide().serve(),
    );
    let new = Site::guide()
        .with_guide(&joined([heading("Soon"), paragraph(DRAFT), guide()]))
        .serve();
    project
        .scan_to_all_formats(
            &new.origin,
            &format!("--header-env x-token=TOKEN --baseline {}", old.origin),
        )
        .exits(0);
    project
        .all_formats()
        .iter()
        .for_each(|text| assert_lacks(text, "Unannounced"));
    assert_lacks(project.read("out.json"), "Soon");
    assert_has(project.read("out.html"), "[a paragraph of about");
}

#[test]
fn the_comment_quotes_what_was_lost_and_lists_what_changed() {
    let (project, old) = (Project::new(), Site::guide().serve());
    project.run(&format!(
        "scan {} --allow-private --json base.json",
        old.origin
    ));
    let reworded =
        |site: Site| site.edit("/docs", "how it delivers. This", "when it delivers. This");
    for lose in [Site::cut_from_page, Site::cut_from_mirror] {
        let new = reworded(lose(Site::guide(), &tab("Windows"))).serve();
        for baseline in [old.origin.as_str(), "base.json"] {
            project
                .scan_to_all_formats(&new.origin, &format!("--baseline {baseline}"))
                .exits(1)
                .prints("- winget install greenhouse");
            let comment = project.read("out.md");
            assert_has(&comment, "  winget install greenhouse\n");
            assert_has(
                &comment,
                "<details><summary>2 pages read differently for agents</summary><ul><li><code>/guide/setup</code>",
            );
            assert_has(
                project.read("out.html"),
                "<del>winget install greenhouse</del>",
            );
            project.run("report out.json --markdown again.md");
            assert_eq!(project.read("again.md"), comment);
        }
    }

    let new = reworded(Site::guide()).serve();
    project
        .scan_to_all_formats(&new.origin, &format!("--baseline {}", old.origin))
        .exits(0);
    assert_has(project.read("out.html"), "<mark>when </mark>");
}

#[test]
fn a_diff_costs_no_request_and_only_so_many_are_made() {
    let (old, new) = (
        Site::guide().serve(),
        Site::guide().in_main("/docs", "<p>More.</p>").serve(),
    );
    Project::new()
        .scan(
            &new,
            &format!("--negotiate never --baseline {}", old.origin),
        )
        .exits(0);
    assert_eq!(
        [
            new.requests_for("/docs"),
            new.requests_for("/pricing"),
            old.requests_for("/docs")
        ],
        [1, 1, 1]
    );

    let many = || Site::healthy().add_many("/p", 60);
    let (old, new) = (
        many().serve(),
        (0..60)
            .fold(many(), |site, number| {
                site.in_main(&format!("/p{number}"), &format!("<p>Note {number}.</p>"))
            })
            .serve(),
    );
    let run = Project::new().scan(&new, &format!("--baseline {}", old.origin));
    let changes = run.target()["comparison"]["readings"].as_array().unwrap();
    assert_eq!(
        (
            changes.len(),
            changes
                .iter()
                .filter(|change| change["lines"].is_array())
                .count()
        ),
        (60, 40)
    );
}

#[test]
fn a_site_s_text_stays_text_in_a_diff() {
    let hostile = "``` @octocat &lt;script&gt;alert(1)&lt;/script&gt; &lt;/details&gt; \u{1b}[31m ::error::x ##[error]y";
    let with = |panel: &str| {
        alone()
            .edit(GUIDE, &tab("Windows").html, panel)
            .in_head(GUIDE, "<meta charset=utf-8>")
    };
    let (project, old, new) = (
        Project::new(),
        with(&format!("<pre>{hostile}\n/close\n{hostile}</pre>")).serve(),
        with("").serve(),
    );
    let run = project.scan_to_all_formats(&new.origin, &format!("--baseline {}", old.origin));
    for text in project
        .all_formats()
        .into_iter()
        .chain([run.exits(1).text()])
    {
        assert!(!text.contains('\u{1b}') && !text.contains("##["), "{text}");
    }
    assert_lacks(project.read("out.html"), "<script>alert");
    assert_lacks(project.read("out.md"), "\n/close");
    assert_has(project.read("out.md"), "  ````\n  ``` @octocat");
}
