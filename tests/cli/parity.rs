//! Whether a page's Markdown says what the page does.

use crate::support::guide::*;
use crate::support::{Project, Reply, Run, Site, blocks, compare_served, passes, prose, scan};

fn with_mirror(text: &str) -> Site {
    Site::guide().set(GUIDE_MD, markdown(text))
}

#[track_caller]
fn is_faithful(html: &str, text: &str) {
    let content = joined([
        paragraph(&prose("a", 2)),
        Stretch {
            html: html.into(),
            markdown: format!("{text}\n\n"),
        },
        table(),
        paragraph(&prose("b", 2)),
    ]);
    let run = scan(Site::guide().with_guide(&content));
    assert_eq!(
        run.check("content/parity")["findings"],
        serde_json::json!([]),
        "{html}"
    );
}

#[test]
fn a_faithful_mirror_has_no_finding() {
    assert_eq!(
        scan(Site::guide()).check("content/parity")["observation"],
        "5 pages read: the Markdown of each says what it does."
    );
}

#[test]
fn what_is_only_another_way_to_write_it_is_no_gap() {
    for (html, text) in [
        (
            "<p>Water <em>only</em> when the soil is <b>quite</b> dry.</p>",
            "Water _only_ when the soil is __quite__ dry.",
        ),
        (
            "<p>Wrap it in a <code>&lt;section&gt;</code> or a <code>&lt;Card/&gt;</code> first.</p>",
            "Wrap it in a `<section>` or a `<Card/>` first.",
        ),
        (
            "<h2>1. Prepare the pot</h2><h3>1.2 Add some gravel</h3>",
            "## 1\\. Prepare the pot\n\n### Add some gravel",
        ),
        (
            "<p>Set max_depth to 3 * n, as in [1] and C:\\pots.</p>",
            "Set max\\_depth to 3 \\* n, as in \\[1\\] and C:\\\\pots.",
        ),
        (
            "<div><span>POST</span><span>/v2/plants</span></div><div><b>limit</b><i>integer</i><u>required</u> How many to list</div>",
            "POST `/v2/plants`\n\n`limit` integer, required\n\nHow many to list",
        ),
        (
            "<p>Use **strong** light, as [the guide](/docs) says for every plant.</p>",
            "Use **strong** light, as [the guide](/docs) says for every plant.",
        ),
        (
            "<p>[![build](https://badges.example/build.svg)](https://ci.example/runs)</p>",
            "[![build](https://badges.example/build.svg)](https://ci.example/runs)",
        ),
        (
            "<p>The plan costs $29<sup><a href=#n id=n>1</a></sup> each month.</p>",
            "The plan costs $29[^1] each month.\n\n[^1]: A note.",
        ),
        (
            "<p>The plan costs $19<sup>99</sup> each month.</p>",
            "The plan costs $19.99 each month.",
        ),
        (
            "<p>The large plan costs $1,200 for each year.</p>",
            "The large plan costs $1.2k for each year.",
        ),
        (
            "<pre>theme:\n  name: material #<span class=md-annotation></span></pre>",
            "```\ntheme:\n  name: material # (1)!\n```",
        ),
        (
            "<p>It’s “wet” — not <i>soaked</i>… at 20&nbsp;°C or a bit more.</p>",
            "It's \"wet\" -- not\nsoaked... at 20 °C\nor a bit more.",
        ),
        (
            "<ul><li>Ferns like a damp and shady corner<ul><li>Mist them on every dry day</ul></ul>",
            "* Ferns like a damp and shady corner\n    + Mist them on every dry day",
        ),
        (
            "<p>The first line of an address<br>and the second line of it.</p>",
            "The first line of an address\n\nand the second line of it.",
        ),
        (
            "<pre><span class=lineno>1</span>$ feed --weekly\n<span class=lineno>2</span>$ rest</pre>",
            "~~~\nfeed --weekly # [!code highlight]\nrest\n~~~",
        ),
        (
            "<dl><dt>Perlite</dt><dd>A light stone that keeps the soil open.</dd></dl>",
            "<dl><dt>Perlite</dt><dd>A light stone that keeps the soil open.</dd></dl>",
        ),
        (
            "<p>Café au lait is the name of a dahlia.</p>",
            "Cafe\u{301} au lait is the name of a dahlia.",
        ),
        (
            "<div data-markdown-ignore><p>Click the green button below to try it in your browser.</p></div>",
            "",
        ),
        (
            "<ul><li><a href=/docs>The previous page of this manual</a></ul><nav>Home, and then the rest of the menu</nav>",
            "",
        ),
    ] {
        is_faithful(html, text);
    }
}

#[test]
fn a_mirror_may_be_saved_with_any_line_ending_or_byte_order_mark() {
    let text = format!("# Setup\n\n{}", guide().markdown);
    for bytes in [
        text.replace('\n', "\r").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        format!("\u{FEFF}{text}").into_bytes(),
        crate::support::utf16(&text),
    ] {
        let run = passes(
            Site::guide(),
            Site::guide().set(GUIDE_MD, Reply::new("text/markdown", bytes)),
        );
        assert!(run.is("content/parity", "pass").target()["comparison"]["readings"].is_null());
    }
}

#[test]
fn a_finding_says_what_is_missing() {
    let now = ["Linux", "macOS", "Windows"]
        .iter()
        .fold(Site::guide(), |site, system| {
            let tab = tab(system).markdown;
            site.edit(GUIDE_MD, &tab[tab.find("```").unwrap()..], "")
        });
    let now = now.cut_from_mirror(&table());
    let words = "3 of 4 code blocks, and the table under “Limits”";
    scan(now.clone()).says("content/parity", "warn", words);
    blocks(Site::guide(), now, &["content/parity:blocks-lost"]).prints(words);
}

#[test]
fn a_mirror_that_loses_a_tab_code_or_a_table_blocks_unless_the_page_does_too() {
    for stretch in [
        tab("Windows"),
        code("greenhouse serve --port 8080"),
        table(),
        paragraph(&prose("care", 4)),
    ] {
        blocks(
            Site::guide(),
            Site::guide().cut_from_mirror(&stretch),
            &["content/parity:blocks-lost"],
        );
    }
    let without_tab =
        Site::guide()
            .edit(GUIDE, &tab_label("Windows"), "")
            .edit(GUIDE, &tab_panel("Windows"), "");
    passes(Site::guide(), without_tab.cut_from_mirror(&tab("Windows")));
    passes(Site::guide(), Site::guide().cut_from_both(&table()));
}

#[test]
fn what_a_mirror_never_had_is_advice_and_stays_so() {
    let lacking = || Site::guide().cut_from_mirror(&table());
    passes(lacking(), lacking());
    passes(
        Site::guide(),
        Site::guide().in_main(GUIDE, &code("greenhouse prune --all").html),
    )
    .prints("lacks a code block under “Care”");
    blocks(
        lacking(),
        lacking().cut_from_mirror(&tab("macOS")),
        &["content/parity:blocks-lost"],
    );
}

#[test]
fn one_block_lost_from_the_mirror_of_a_long_page_blocks() {
    let long = || {
        Site::guide().with_guide(&joined(
            (0..600).map(|number| paragraph(&prose(&format!("long {number}"), 1))),
        ))
    };
    for number in [100, 300, 500] {
        let one = paragraph(&prose(&format!("long {number}"), 1));
        blocks(
            long(),
            long().cut_from_mirror(&one),
            &["content/parity:blocks-lost"],
        );
    }
    passes(
        long(),
        long().in_main(GUIDE, &paragraph(&prose("new", 2)).html),
    );
}

#[test]
fn a_mirror_that_is_not_the_page_is_broken() {
    let source = "import Tabs from '@theme/Tabs';\n\n# Setup\n\n<Intro />\n\n<InstallTabs tool=\"greenhouse\" />\n\n<PriceTable />\n";
    let other = format!("# On /guide/soil\n\n{}\n", prose("/guide/soil", 12));
    for (text, cause) in [
        ("# Setup\n", "empty"),
        (
            "---\ntitle: Setup\n---\n\n# Setup\n\n> Documentation index: /llms.txt\n",
            "empty",
        ),
        (source, "raw-source"),
        ("# 404\n\nThis page could not be found.\n", "error-text"),
        ("{\"error\":\"Internal Server Error\"}", "error-text"),
        (&other, "other-page"),
    ] {
        blocks(
            Site::guide(),
            with_mirror(text),
            &[&format!("content/parity:{cause}")],
        );
    }
    let new_page = Site::guide()
        .add_article("/new", "news")
        .set("/new.md", markdown("# On news\n"));
    blocks(Site::guide(), new_page, &["content/parity:empty"]);
}

#[test]
fn a_page_of_cards_whose_mirror_has_only_the_cards_is_not_empty() {
    let card = Stretch {
        html: "<a href=/docs><p>All that there is to know about ferns</p></a>".into(),
        markdown: "[All that there is to know about ferns](/docs)\n".into(),
    };
    let cards = Site::guide()
        .with_guide(&joined([paragraph(TERMS), card]))
        .cut_from_mirror(&paragraph(TERMS));
    scan(cards).says("content/parity", "warn", "lacks a paragraph");
}

#[test]
fn wrapper_tags_with_the_text_inside_are_advice() {
    let wrapped = Site::guide()
        .edit(
            GUIDE_MD,
            "# Setup",
            "import { Tabs, Tab } from 'nextra/components'\n\n# Setup",
        )
        .edit(
            GUIDE_MD,
            "**Linux**\n\n",
            "<Tabs>\n  <Tab title=\"Linux\">\n    ",
        )
        .edit(
            GUIDE_MD,
            "**macOS**\n\n",
            "</Tab>\n<Tab title=\"macOS\">\n\n",
        )
        .edit(GUIDE_MD, TERMS, &format!("<Callout text=\"{TERMS}\" />"));
    passes(Site::guide(), wrapped).prints("components");
}

#[test]
fn a_mirror_may_drop_navigation_and_the_theme_s_words() {
    const FEEDBACK: &str = "Was this page helpful? Tell us what you think.";
    let pages = ["/guide/water", "/guide/light", "/guide/soil", GUIDE];
    let themed = pages.iter().fold(Site::guide(), |site, path| {
        site.in_main(
            path,
            &format!("<p>{FEEDBACK}</p><p><a href=/docs>Next: all about the documentation</a></p>"),
        )
    });
    let with_all = pages.iter().fold(themed.clone(), |site, path| {
        site.map(&format!("{path}.md"), |mut reply| {
            reply.body.extend(
                format!("\n{FEEDBACK}\n\n[Next: all about the documentation](/docs)\n").bytes(),
            );
            reply
        })
    });
    passes(with_all, themed).is("content/parity", "pass");
}

#[test]
fn the_root_s_mirror_may_be_the_index() {
    let text = "This page tells what the plant shop sells, and how it delivers. ".repeat(6);
    let faithful = Site::guide().set("/index.md", markdown(&format!("# About /\n\n{text}\n")));
    let index = Site::guide().set(
        "/index.md",
        markdown("# Shop\n\n> Plants.\n\n## Guides\n\n- [Setup](/guide/setup.md): How to start\n"),
    );
    passes(faithful.clone(), index).is("content/parity", "pass");
    blocks(
        faithful,
        Site::guide().set("/index.md", markdown("# Shop\n")),
        &["content/parity:empty"],
    );
}

#[test]
fn a_fact_that_changes_on_the_page_alone_blocks() {
    for (old, new, words) in [
        (
            "$12.50",
            "$15",
            "“$12.50” where the page has “$15” under “Limits”",
        ),
        ("$19", "$190", "“$19” where the page has “$190”"),
        ("$19", "€19", "“$19” where the page has “€19”"),
        (
            "30 days",
            "14 days",
            "“30 days” where the page has “14 days”",
        ),
        (
            "--port 8080",
            "--listen 8080",
            "the code “greenhouse serve --port 8080”",
        ),
    ] {
        let stale = Site::guide().edit(GUIDE, old, new);
        blocks(
            Site::guide(),
            stale.clone(),
            &["content/parity:other-facts"],
        )
        .prints(words);
        passes(Site::guide(), stale.edit(GUIDE_MD, old, new));
    }
    let stale = || Site::guide().edit(GUIDE, "$12.50", "$15");
    passes(stale(), stale().edit(GUIDE, "$15", "$16"));
    blocks(
        stale(),
        stale().edit(GUIDE, "$90", "$95"),
        &["content/parity:other-facts"],
    );
}

fn saying(html: &str, text: &str) -> Site {
    let stretch = Stretch {
        html: html.into(),
        markdown: format!("{text}\n\n"),
    };
    Site::guide()
        .with_guide(&joined([
            paragraph(&prose("a", 2)),
            stretch,
            paragraph(&prose("b", 2)),
        ]))
        .in_head(GUIDE, "<meta charset=utf-8>")
}

#[test]
fn a_figure_is_compared_wherever_it_stands() {
    for (html, text, old, new) in [
        (
            "<p>Updated pricing: Pro is $29 a month.</p>",
            "Updated pricing: Pro is $29 a month.",
            "$29",
            "$39",
        ),
        (
            "<h3>Basic</h3><p>$9</p><h3>Plus</h3><p>$29</p>",
            "### Basic\n\n$9\n\n### Plus\n\n$29",
            "$9<",
            "$29<",
        ),
        (
            "<div>$</div><div>29</div><div>per month</div>",
            "$29 per month",
            ">29<",
            ">39<",
        ),
        (
            "<dl><dt>Seats</dt><dd>10</dd></dl>",
            "Seats: 10",
            ">10<",
            ">25<",
        ),
        (
            "<p>السعر ٢٩ دولارا في الشهر</p>",
            "السعر ٢٩ دولارا في الشهر",
            "٢٩",
            "٣٩",
        ),
        (
            "<p>Each account has 10 GB of storage.</p>",
            "Each account has 10 GB of storage.",
            "GB",
            "TB",
        ),
        (
            "<p>Pro is $29 a month.</p>",
            "Pro is $29 a month.",
            "$29",
            "<del>$29</del> $19",
        ),
    ] {
        blocks(
            saying(html, text),
            saying(html, text).edit(GUIDE, old, new),
            &["content/parity:other-facts"],
        );
    }
}

#[test]
fn a_price_or_a_column_of_numbers_that_leaves_the_mirror_blocks() {
    let priced = || saying("<p>Price: $12</p>", "Price: $12");
    blocks(
        priced(),
        priced().edit(GUIDE_MD, "Price: $12", ""),
        &["content/parity:blocks-lost"],
    );
    for slip in ["$undefined", "{price}", "<Price plan=\"starter\" />"] {
        blocks(
            Site::guide(),
            Site::guide().edit(GUIDE_MD, "$19", slip),
            &["content/parity:blocks-lost"],
        );
    }
    let without_column = ["10", "200", "5,000"]
        .iter()
        .fold(Site::guide(), |site, cell| {
            site.edit(GUIDE_MD, &format!("| {cell} |"), "| |")
        });
    blocks(
        Site::guide(),
        without_column,
        &["content/parity:blocks-lost"],
    );
    passes(
        Site::guide(),
        Site::guide()
            .edit(GUIDE_MD, "30 days", "one month")
            .edit(GUIDE_MD, "$19", "19 dollars"),
    );
}

#[test]
fn the_same_facts_in_other_words_pass_and_other_facts_in_other_words_do_not() {
    let reworded = |terms: &str| {
        let sentences = "Shelf is $4 for 10 plants. Room is $12.50 for 200 plants. Nursery is $90.00 for 5000 plants.\n\n";
        Site::guide()
            .edit(GUIDE_MD, TERMS, terms)
            .edit(GUIDE_MD, &table().markdown, sentences)
    };
    passes(
        Site::guide(),
        reworded("You pay $19 monthly for Starter once your 30-day trial is over."),
    );
    blocks(
        Site::guide(),
        reworded("You pay $15 monthly for Starter once your 30-day trial is over."),
        &["content/parity:other-facts"],
    );
    let stamped = |page: &str, mirror: &str| {
        Site::guide()
            .in_main(GUIDE, &format!("<p>Last updated {page}</p>"))
            .edit(
                GUIDE_MD,
                "## Care",
                &format!("Last updated {mirror}\n\n## Care"),
            )
    };
    passes(
        stamped("2026-03-01 10:00", "2026-03-01 10:00"),
        stamped("2026-03-02 09:59", "2026-03-02 10:00"),
    );
}

const JAPANESE: [&str; 5] = [
    "シダは湿った土を好みます。表面が乾いたら、たっぷり水を与えてください。",
    "冬の間は成長が止まるため、水やりの回数を減らします。",
    "春から秋にかけて、月に2回ほど薄めた液体肥料を与えます。",
    "直射日光は葉焼けの原因になるので、明るい日陰に置いてください。",
    "根が鉢の底から出てきたら、一回り大きな鉢に植え替えます。",
];

fn japanese() -> Site {
    Site::guide()
        .with_guide(&joined(JAPANESE.map(paragraph)))
        .in_head(GUIDE, "<meta charset=utf-8>")
}

#[test]
fn a_script_with_no_spaces_is_compared_like_any_other() {
    let cut = JAPANESE[1..].iter().fold(japanese(), |site, text| {
        site.cut_from_mirror(&paragraph(text))
    });
    blocks(japanese(), cut, &["content/parity:blocks-lost"]).prints("4 of 5 paragraphs");
    blocks(
        japanese(),
        japanese().edit(GUIDE, "2回", "3回"),
        &["content/parity:other-facts"],
    );
    passes(
        japanese(),
        japanese()
            .edit(GUIDE_MD, "。", "。\n")
            .edit(GUIDE_MD, "2回", "２回"),
    )
    .is("content/parity", "pass");
}

fn served_as(site: Site, media_type: &str) -> Site {
    site.map(GUIDE_MD, |reply| {
        reply
            .without("content-type")
            .with("content-type", media_type)
    })
}

fn served(before: Site, now: Site) -> Run {
    compare_served(&Project::new(), before, now)
}

#[test]
fn a_lost_charset_blocks_where_the_script_needs_one() {
    for (media_type, cause) in [
        ("text/markdown", "content/serving:no-charset"),
        (
            "text/markdown; charset=iso-8859-1",
            "content/parity:garbled",
        ),
    ] {
        assert_eq!(
            served(japanese(), served_as(japanese(), media_type)).causes(),
            [cause]
        );
    }
    let accented = || {
        Site::guide().edit(GUIDE, "A trial", "A café’s trial").edit(
            GUIDE_MD,
            "A trial",
            "A café’s trial",
        )
    };
    served(accented(), served_as(accented(), "text/plain"))
        .exits(0)
        .prints("plain text");
    assert_eq!(
        served(
            Site::guide(),
            served_as(Site::guide(), "application/octet-stream")
        )
        .causes(),
        ["content/serving:wrong-type"]
    );
    served(
        Site::guide(),
        Site::guide().map(GUIDE_MD, |reply| {
            reply.with("cache-control", "max-age=604800")
        }),
    )
    .exits(0)
    .prints("7 days");
}

#[test]
fn a_fence_that_never_closes_blocks_and_a_longer_fence_does_not() {
    let open = Site::guide().edit(GUIDE_MD, "--port 8080\n```", "--port 8080");
    blocks(Site::guide(), open, &["content/parity:open-fence"]);
    let nested = Stretch {
        html: "<pre>```sh\nmist\n```</pre>".into(),
        markdown: "````md\n```sh\nmist\n```\n````\n".into(),
    };
    passes(
        Site::guide(),
        Site::guide().with_guide(&joined([guide(), nested])),
    )
    .is("content/parity", "pass");
}

#[test]
fn links_in_a_mirror_are_resolved_against_the_mirror() {
    let linking =
        |href: &str| Site::guide().edit(GUIDE_MD, "## Care", &format!("[More]({href})\n\n## Care"));
    for dead in ["../soil.md", "/guide/nothing", "{origin}/guide/gone.md"] {
        blocks(
            Site::guide(),
            linking(dead),
            &["content/mirror-links:dead-link"],
        );
    }
    blocks(
        Site::guide(),
        linking("http://localhost:4321/guide/soil.md"),
        &["crawl/addresses:build-host"],
    );
    passes(Site::guide(), linking("soil.md#top")).prints("relative");
    passes(Site::guide(), linking("/pricing.md")).prints("Markdown that is not there");
    passes(linking("/guide/nothing"), linking("/guide/nothing"));
    passes(Site::guide(), linking("https://elsewhere.example/nothing"));
    let on_both = linking("/guide/nothing.md").link(GUIDE, "/guide/nothing");
    blocks(Site::guide(), on_both, &["crawl/status:dead-link"]);
}
