//! Losses that only the whole text shows, each beside the nearest harmless change.

use crate::support::guide::*;
use crate::support::{Site, blocks, passes, prose, scan};

const HOLLOWED: &[&str] = &["crawl/content:hollowed"];
const OTHER_FACTS: &[&str] = &["content/parity:other-facts"];
const BLOCKS_LOST: &[&str] = &["content/parity:blocks-lost"];

fn with(content: &Stretch) -> Site {
    Site::guide().with_guide(&joined([
        guide(),
        heading("More"),
        Stretch {
            html: content.html.clone(),
            markdown: content.markdown.clone(),
        },
    ]))
}

fn unmirrored(site: Site) -> Site {
    site.hide_mirror(GUIDE).remove(GUIDE_MD)
}

fn apart(html: &str, markdown: &str) -> Site {
    with(&Stretch {
        html: html.into(),
        markdown: format!("{markdown}\n\n"),
    })
}

fn numbered(number: usize) -> Stretch {
    paragraph(&prose(&number.to_string(), 1))
}

#[test]
fn one_paragraph_of_a_long_page_gives_way_to_a_mount_point() {
    let long = || unmirrored(Site::guide().with_guide(&joined((0..600).map(numbered))));
    for place in [0, 311, 599] {
        blocks(
            long(),
            long().edit(GUIDE, &numbered(place).html, "<div id=app></div>"),
            HOLLOWED,
        );
    }
    passes(long(), long().cut_from_page(&numbered(311)));
}

#[test]
fn no_name_excuses_an_empty_element_and_the_theme_s_own_is_none() {
    let three = joined((0..3).map(numbered));
    let before = || unmirrored(with(&three));
    for name in [
        "id=download-table",
        "id=thread-list",
        "class=search-results",
    ] {
        blocks(
            before(),
            before().edit(GUIDE, &three.html, &format!("<div {name}></div>")),
            HOLLOWED,
        );
    }
    let pages = ["/guide/water", "/guide/light", "/guide/soil", GUIDE];
    let rated = pages
        .iter()
        .fold(before().cut_from_page(&three), |site, path| {
            site.in_main(path, "<div id=rating></div>")
        });
    passes(before(), rated);
}

#[test]
fn a_rewritten_page_may_have_links_that_look_like_tabs() {
    let links = "<div role=tablist><a role=tab href=/docs>Docs</a><a role=tab href=/pricing>Prices</a></div>";
    let rewritten = Stretch {
        html: format!("{links}{}", paragraph(&prose("anew", 4)).html),
        markdown: String::new(),
    };
    passes(
        unmirrored(Site::guide()),
        unmirrored(Site::guide().with_guide(&rewritten)),
    );
}

#[test]
fn a_class_hides_no_prose_that_a_mirror_loses() {
    let text = "Pass the cursor of one answer to get the next.";
    let html = format!("<section class=pagination><p>{text}</p></section>");
    blocks(apart(&html, text), apart(&html, ""), BLOCKS_LOST);
    let menu =
        "<ul class=pagination><li>Page 1<li><a href=/docs>The next chapter of this manual</a></ul>";
    passes(
        apart(menu, "Page 1 [The next chapter of this manual](/docs)"),
        apart(menu, ""),
    )
    .is("content/parity", "pass");
}

#[test]
fn a_mirror_may_lack_only_the_labels_and_names_that_it_never_had() {
    let unlabelled = || {
        ["Linux", "macOS", "Windows"]
            .iter()
            .fold(Site::guide(), |site, label| {
                site.edit(GUIDE_MD, &format!("**{label}**"), "")
            })
    };
    blocks(Site::guide(), unlabelled(), BLOCKS_LOST).prints("tab labels");
    passes(
        unlabelled(),
        unlabelled().edit(GUIDE_MD, "## Care", "## Care\n\nRead on."),
    );

    let html =
        "<div role=tabpanel><div hidden>greenhouse.config.toml</div><pre>port = 80</pre></div>";
    passes(
        apart(
            html,
            "The settings go in a file of their own:\n\n```\nport = 80\n```",
        ),
        apart(html, "```\nport = 80\n```"),
    );
}

#[test]
fn a_sign_or_a_word_for_a_price_is_another_fact() {
    for (page, mirror) in [
        ("Keep it above -5 degrees.", "Keep it above 5 degrees."),
        ("Keep it above −5 degrees.", "Keep it above 5 degrees."),
        ("$9", "Free"),
        (
            "The starter plan is $9 a month.",
            "The starter plan is free.",
        ),
        ("Delivery: Free", "Delivery: $7"),
    ] {
        blocks(
            with(&paragraph(page)),
            apart(&paragraph(page).html, mirror),
            OTHER_FACTS,
        );
    }
    for (page, mirror) in [
        ("Keep it above −5 degrees.", "Keep it above -5 degrees."),
        ("Delivery: $0", "Delivery: Free"),
        (
            "We are ISO 27001 certified for how we keep data.",
            "Our models were audited, and are ISO 42001 certified.",
        ),
        ("价格 $1,000，3天送达。", "价格 $1,000，\n\n3天送达。"),
        (
            "The pot costs $9, and holds 2 plants.",
            "For $9 you get a pot with room for 2 plants.",
        ),
    ] {
        passes(
            Site::guide(),
            apart(&format!("<meta charset=utf-8><p>{page}</p>"), mirror),
        );
    }
}

#[test]
fn the_root_s_mirror_is_not_another_page_s() {
    let root = |text: &str| Site::manual().set("/index.md", markdown(text));
    let summary = "# On /guide/soil\n\nA shop that sells plants, and delivers them to your door.\n";
    blocks(
        Site::manual(),
        root(&format!(
            "# On /guide/soil\n\n{}\n",
            prose("/guide/soil", 12)
        )),
        &["content/parity:other-page"],
    );
    passes(Site::manual(), root(summary));
}

#[test]
fn every_page_may_name_llms_txt_as_its_markdown() {
    let link = "<link rel=alternate type=text/markdown href=/llms.txt>";
    let named = |site: Site| {
        ["/docs", "/pricing", GUIDE]
            .iter()
            .fold(site, |site, path| {
                site.edit(path, "<head>", &format!("<head>{link}"))
            })
    };
    passes(Site::guide(), named(Site::guide()));
    scan(named(Site::guide())).is("content/parity", "pass");
}

#[test]
fn code_that_loses_its_layout_blocks_unless_its_author_joined_it() {
    let script = "if dry:\n    water()\nrest()";
    let before = || with(&code(script));
    blocks(
        before(),
        before().edit(GUIDE, script, "if dry: water() rest()"),
        &["crawl/content:damaged-code"],
    )
    .prints("line breaks");
    blocks(
        before(),
        before().edit(GUIDE_MD, "    water", "water"),
        &["content/parity:damaged-code"],
    )
    .prints("indentation");
    passes(before(), with(&code("if dry:\n\twater()\nrest()")));
    let beside = |list: &str| with(&joined([code(script), code(list)]));
    passes(beside("[1,\n 2]"), beside("[1, 2]"));
}

#[test]
fn a_typeset_option_is_advice_and_shows_in_the_diff() {
    let saying = |option: &str| {
        with(&paragraph(&format!("Pass {option} to choose the size.")))
            .in_head(GUIDE, "<meta charset=utf-8>")
    };
    let run = passes(saying("--pot"), saying("–pot"));
    run.prints("“--pot” now reads “–pot”");
    assert_eq!(run.target()["comparison"]["readings"][0]["added"], 1);
}
