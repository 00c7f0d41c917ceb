//! What a page or robots.txt loses, and which kinds of finding block under which rules.

use crate::support::{
    Project, Reply, Site, blocks, compare, compare_served, compare_under, passes, scan,
};

const CANONICAL: &str = "rel=\"canonical\"";
const SCRIPT: &str = "<script src=/theme.js></script>";

fn without_json_ld(site: Site, path: &str) -> Site {
    site.edit(path, "application/ld+json", "text/x-unused")
}

fn selling(product: &str) -> Site {
    let block = format!(
        r#"<script type="application/ld+json">{{"@context":"https://schema.org",{product}}}</script>"#
    );
    Site::healthy().in_main("/pricing", &format!("{block}<p>A fern is $45.</p>"))
}

const PRODUCT: &str = r#""@type":"Product","name":"Fern","offers":{"@type":"Offer","price":"45","priceCurrency":"USD"}"#;

#[test]
fn what_is_missing_blocks_only_where_the_baseline_had_it() {
    let with_new = || Site::manual().add_article("/new", "news");
    type Spoil = fn(Site, &str) -> Site;
    let spoils: [(Spoil, &str); 3] = [
        (|site, path| site.without_h1(path), "page/h1:none"),
        (
            |site, path| site.edit(path, CANONICAL, "rel=bookmark"),
            "crawl/canonical:none",
        ),
        (without_json_ld, "page/structured-data:none"),
    ];
    for (spoil, cause) in spoils {
        blocks(
            Site::manual(),
            spoil(Site::manual(), "/guide/soil"),
            &[cause],
        );
        passes(Site::manual(), spoil(with_new(), "/new"));
    }
}

#[test]
fn advice_is_shown_when_new_and_does_not_block() {
    let thin =
        Reply::html("<title>Thanks</title><meta name=robots content=noindex><h1>Thanks</h1>");
    passes(
        Site::manual(),
        Site::manual().set("/thanks", thin).link("/docs", "/thanks"),
    );
    for (markup, advice) in [
        ("<h1>Also</h1>", "several H1s"),
        ("<img src=fern.png>", "no alt text"),
        ("<div hidden id=S:0><p>More on ferns.</p></div>", "streamed"),
        ("<p>Itâ€™s a cafÃ© â€” open late.</p>", "garbled"),
        (
            "<code>npm i <a class=__cf_email__ href=/cdn-cgi/l/email-protection data-cfemail=abcd>[email protected]</a></code>",
            "masks",
        ),
    ] {
        passes(Site::manual(), Site::manual().in_main("/docs", markup)).prints(advice);
    }
    passes(
        Site::manual(),
        Site::manual().in_head("/docs", "<link rel=alternate hreflang=de href=/de/docs>"),
    )
    .prints("hreflang");
    passes(
        Site::manual(),
        Site::manual().edit(
            "/sitemap.xml",
            "/docs</loc>",
            "/docs</loc><lastmod>soon</lastmod>",
        ),
    )
    .prints("lastmod");
    let open = Site::manual().map("/llms.txt", |reply| {
        reply.with("access-control-allow-origin", "*")
    });
    compare_served(&Project::new(), open, Site::manual())
        .exits(0)
        .prints("other origins");
}

#[test]
fn a_lost_type_or_offer_blocks_and_a_regrouped_product_does_not() {
    let plain = Site::healthy().in_main("/pricing", "<p>A fern is $45.</p>");
    blocks(selling(PRODUCT), plain, &["page/structured-data:type-lost"]).prints("“Product”");
    blocks(
        selling(PRODUCT),
        selling(r#""@type":"Product","name":"Fern""#),
        &["page/structured-data:type-lost"],
    )
    .prints("“Offer”");
    passes(
        selling(PRODUCT),
        selling(&format!(
            r#""@type":"ProductGroup","name":"Ferns","hasVariant":[{{{PRODUCT}}}]"#
        )),
    );
}

#[test]
fn three_capitals_are_a_currency_only_if_iso_4217_says_so() {
    let saying = |text: &str| {
        let offer = r#"<script type="application/ld+json">{"@context":"https://schema.org","@type":"Offer","price":"45"}</script>"#;
        Site::healthy().in_main("/pricing", &format!("{offer}<p>{text}</p>"))
    };
    passes(
        saying("Yours for 45."),
        saying("Yours for 45, at MSC 2026."),
    );
    blocks(
        saying("Yours for 45."),
        saying("Yours for 45, or CHF 2026."),
        &["page/claims:price-not-shown"],
    );
}

#[test]
fn a_thin_page_that_gains_a_script_has_lost_nothing() {
    let index = "<title>Guides</title><main><h1>Guides</h1><a href=/docs>Docs</a> <a href=/pricing>Pricing</a></main>";
    let with = |html: String| {
        Site::healthy()
            .set("/guides", Reply::html(html))
            .link("/", "/guides")
    };
    passes(with(index.into()), with(format!("{index}{SCRIPT}")));
    passes(Site::healthy(), with(format!("{index}{SCRIPT}")));
    compare(
        with(index.into()),
        with(format!("<title>Guides</title><div id=app></div>{SCRIPT}")),
    )
    .exits(1);
}

#[test]
fn robots_txt_that_covers_a_file_for_agents_blocks() {
    for rule in ["/openapi.json", "/*.md$"] {
        let now = Site::manual().robots(&format!("User-agent: *\nDisallow: {rule}"));
        blocks(Site::manual(), now, &["crawl/agents:file-shut"]);
    }
    for groups in [
        "User-agent: *\nDisallow: /api/\nAllow: /openapi.json",
        "User-agent: *\nAllow: /\n\nUser-agent: Googlebot\nDisallow: /*.md$",
        "User-agent: *\nAllow: /\n\nUser-agent: GPTBot\nAllow: /",
    ] {
        passes(Site::manual(), Site::manual().robots(groups));
    }
    passes(
        Site::manual().robots("User-agent: *\nDisallow: /drafts/"),
        Site::manual(),
    );
}

#[test]
fn a_captcha_that_answers_202_is_not_the_site() {
    scan(Site::healthy().map("/", |root| root.code(202).with("sg-captcha", "challenge")))
        .unseen("challenge");
}

#[test]
fn block_and_require_decide_whether_advice_blocks() {
    let second_h1 = || Site::healthy().in_main("/docs", "<h1>Also</h1>");
    for (policy, code) in [
        ("", 0),
        ("[gate]\nblock = 'losses'", 0),
        ("[gate]\nblock = 'all'", 1),
        ("[gate]\nrequire = ['page/h1']", 0),
        ("[gate]\nrequire = ['page/h1:several']", 1),
    ] {
        assert_eq!(
            compare_under(policy, Site::healthy(), second_h1()).code,
            code,
            "{policy}"
        );
    }
}

#[test]
fn rules_block_and_faults_that_do_not_exist_are_refused() {
    for (policy, named) in [
        ("rules = 3", "rules"),
        ("[gate]\nblock = 'some'", "losses"),
        ("[gate]\nrequire = ['page/h1:severl']", "several"),
    ] {
        Project::with_policy(policy)
            .build("dist", &Site::healthy())
            .scan_at("dist", "")
            .exits(2)
            .prints(named);
    }
}

#[test]
fn a_vanished_file_is_blamed_and_the_link_to_it_is_not() {
    blocks(
        Site::manual(),
        Site::manual().remove("/.well-known/api-catalog"),
        &["discovery/api-catalog:none"],
    );
}

#[test]
fn markdown_that_only_llms_txt_names_is_a_file_for_agents() {
    let before = || {
        Site::healthy()
            .set("/docs.md", Reply::text("# Docs"))
            .in_llms_txt("/docs.md")
    };
    blocks(
        before(),
        before().robots("User-agent: *\nDisallow: /docs.md"),
        &["crawl/agents:file-shut"],
    );
    blocks(
        before(),
        before().robots("User-agent: *\nDisallow: /docs"),
        &["crawl/agents:shut-out"],
    );
}

#[test]
fn an_emptied_page_is_one_cause_and_blames_scripts_only_if_it_waits_for_one() {
    let with = |main: &str| {
        Site::healthy().in_head("/docs", SCRIPT).edit(
            "/docs",
            "<main>",
            &format!("<div id=theme><main><h1>Docs</h1>{main}</main><!--"),
        )
    };
    blocks(Site::healthy(), with(""), &["crawl/content:text-lost"]);
    blocks(
        Site::healthy(),
        with("<div id=app></div>"),
        &["crawl/content:needs-javascript"],
    );
}

#[test]
fn llms_txt_and_the_link_to_it_are_one_loss() {
    let unlinked = || Site::healthy().map("/", |root| root.without("link"));
    let before = unlinked().in_head("/", "<link rel=describedby href=/llms.txt>");
    blocks(
        before.clone(),
        unlinked().remove("/llms.txt"),
        &["content/llms-txt:gone"],
    );
    blocks(before, unlinked(), &["discovery/describedby:none"]);
}

#[test]
fn applebot_takes_googlebots_rules_where_it_has_none() {
    let shut_out = |groups: &str| {
        compare(Site::healthy(), Site::healthy().robots(groups))
            .exits(1)
            .blocked()
            .join("\n")
    };
    let only_google = "User-agent: *\nDisallow: /private\n\nUser-agent: Googlebot\nDisallow: /";
    crate::support::assert_has(shut_out(only_google), "Applebot");
    crate::support::assert_lacks(
        shut_out(&format!("{only_google}\n\nUser-agent: Applebot\nAllow: /")),
        "Applebot",
    );
}
