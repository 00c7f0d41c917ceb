//! `readygate view`.

use crate::support::guide::*;
use crate::support::{Project, Reply, Run, Site, assert_has, assert_lacks, prose};

fn view(site: Site, arguments: &str) -> Run {
    Project::new()
        .build("dist", &site)
        .run(&format!("view dist {arguments}"))
}

fn view_served(site: Site, arguments: &str) -> Run {
    let server = site.serve();
    Project::new().run(&format!(
        "view {} {arguments} --allow-private",
        server.origin
    ))
}

/// The Markdown that a page with this content and no mirror gives, after its title.
fn converted(html: &str) -> String {
    let page = format!(
        "<meta charset=utf-8><nav>Menu</nav><main><h1>T</h1>{html}</main><footer>Imprint</footer>"
    );
    let run = view(Site::healthy().set("/a/b", Reply::html(page)), "/a/b");
    run.exits(0)
        .stdout
        .strip_prefix("# T\n")
        .unwrap()
        .trim()
        .to_owned()
}

#[test]
fn it_prints_the_mirror_wherever_that_is() {
    let wanted = format!("# Setup\n\n{}", guide().markdown);
    for page in [
        "/guide/setup",
        "guide/setup",
        "/guide/setup#",
        "https://example.com/guide/setup",
        "/guide/setup.md",
    ] {
        assert_eq!(
            view(Site::guide(), page)
                .exits(0)
                .prints("the file “/guide/setup.md”")
                .stdout,
            wanted
        );
    }
    assert_eq!(view(Site::guide().hide_mirror(GUIDE), GUIDE).stdout, wanted);
    let negotiated = Site::guide()
        .hide_mirror(GUIDE)
        .negotiating(|_, accept| accept.starts_with("text/markdown"))
        .remove(GUIDE_MD);
    assert_eq!(
        view_served(negotiated, GUIDE)
            .prints("answer to `Accept`")
            .stdout,
        wanted
    );
}

#[test]
fn a_converted_page_is_a_faithful_mirror_of_itself() {
    let run = view(Site::guide().remove(GUIDE_MD), GUIDE);
    run.exits(0)
        .prints("advertises Markdown, but “/guide/setup.md” answers 404");
    assert_eq!(
        run.stdout.replace(" --- ", "---").trim(),
        format!("# Setup\n\n{}", guide().markdown).trim()
    );
}

#[test]
fn structure_survives_conversion() {
    for (html, wanted) in [
        ("<h2>Care<a href=#care>¶</a></h2>", "## Care"),
        (
            "<ol start=3><li>Dig<ul><li>deep</ul><li>Fill</ol>",
            "3. Dig\n   - deep\n4. Fill",
        ),
        (
            "<table><tr><td>a|b<td><b>c</b><tr><td>1<td></table>",
            "| a\\|b | **c** |\n| --- | --- |\n| 1 | |",
        ),
        (
            "<div class=language-rust><button>Copy</button><pre><code><div>fn a() {</div><div>    b &lt; c</div></code></pre></div>",
            "```rust\nfn a() {\n    b < c\n```",
        ),
        (
            "<pre data-language=md>```\nx\n```</pre>",
            "````md\n```\nx\n```\n````",
        ),
        (
            "<table class=highlighttable><tr><td class=linenos><pre>1</pre><td><pre>mist</pre></table>",
            "```\nmist\n```",
        ),
        (
            "<p><a href=../c?d#e>rel</a> <a href=https://a.example/x>abs</a> <img src=f.png alt=Fern></p>",
            "[rel](/c?d#e) [abs](https://a.example/x) ![Fern](/a/f.png)",
        ),
        (
            "<a href=/docs><h3>Card</h3><p>Its text</p></a>",
            "### [Card](/docs)\n\nIts text",
        ),
        (
            "<p><a href=/docs><code>run()</code></a> and <code><a href=/docs>Plant</a></code></p>",
            "[`run()`](/docs) and [`Plant`](/docs)",
        ),
        (
            "<p># 1. not *markup* &lt;b&gt;</p>",
            "\\# 1. not \\*markup\\* \\<b>",
        ),
        (
            "<details><summary>Why?</summary><p>Because.</p></details>",
            "Why?\n\nBecause.",
        ),
        ("<br><p>One<br><br>Two</p><br>", "One  \nTwo"),
        (
            "<table><tr><th rowspan=2>Plan<th colspan=2>Price<tr><td>Month<td>Year</table>",
            "| Plan | Price | |\n| --- | --- | --- |\n|  | Month | Year |",
        ),
        (
            "<div role=table><div role=row><span role=cell>Seats</span><span role=cell><svg aria-label=Yes></svg></span></div></div>",
            "| Seats | Yes |\n| --- | --- |",
        ),
        (
            "<pre><span class=line>first()</span><span class=line>second()</span>\n<span class=line>third()</span></pre>",
            "```\nfirst()\nsecond()\nthird()\n```",
        ),
        (
            "<p>Click <button>Save</button> for 10<sup>6</sup>, at <del>$29</del>.</p>",
            "Click Save for 10^6, at ~~$29~~.",
        ),
        ("<dl><dt>Term<dd>Meaning</dl>", "Term\n\nMeaning"),
        (
            "<p>Kept</p><p data-markdown-ignore>Left out</p><script>x</script><nav>On this page</nav>",
            "Kept",
        ),
        (
            "<ul role=tablist><li><a role=tab href=#a><b>npm</b></a><li><a role=tab href=#b>yarn</a></ul><div role=tabpanel>One</div><div role=tabpanel hidden>Two</div>",
            "**npm**\n\nOne\n\n**yarn**\n\nTwo",
        ),
        (
            "<div><div role=tablist><button role=tab>npm</button><button role=tab>yarn</button></div><div role=tabpanel>One</div></div><p>After</p>",
            "**npm**\n\nOne\n\n**yarn**\n\nAfter",
        ),
    ] {
        assert_eq!(converted(html), wanted);
    }
}

#[test]
fn depth_is_bounded() {
    for opening in [
        "<div>",
        "<ul><li>a",
        "<blockquote>a",
        "<table><tr><td>a",
        "<b><i>a",
    ] {
        let text = converted(&format!("{}end", opening.repeat(20_000)));
        assert!(
            text.contains("end") && text.len() < 3_000_000,
            "{opening}: {} bytes",
            text.len()
        );
    }
}

#[test]
fn a_page_that_does_not_exist_names_the_nearest() {
    view(Site::guide(), "/guide/setpu")
        .exits(2)
        .prints("there is no such page")
        .prints("the nearest is “/guide/setup”");
    view_served(Site::guide(), "soil")
        .exits(2)
        .prints("“/guide/soil”");
    view(Site::guide(), "https://other.example/guide/soil")
        .exits(2)
        .prints("not on the site");
    view_served(Site::guide().set(GUIDE, Reply::status(500)), GUIDE)
        .exits(3)
        .prints("answers 500");
    view_served(Site::guide().set("/", Reply::status(401)), GUIDE)
        .exits(3)
        .prints("not observed");
}

#[test]
fn a_baseline_gives_a_unified_diff() {
    let project = Project::new();
    project.build("old", &Site::guide()).build(
        "new",
        &Site::guide()
            .edit(GUIDE_MD, "$90", "$95")
            .add_article("/new", "news"),
    );
    let run = project.run("view new /guide/setup --baseline old");
    assert_has(
        &run.exits(0).stdout,
        "\n-| Nursery | 5,000 | $90 |\n+| Nursery | 5,000 | $95 |\n",
    );
    assert!(run.stdout.starts_with("--- baseline: ") && run.stdout.contains("\n@@ -"));
    assert_eq!(
        project
            .run("view new /guide/soil --baseline old")
            .exits(0)
            .prints("the same")
            .stdout,
        ""
    );
    project
        .run("view new /new --baseline old")
        .exits(0)
        .prints("--- baseline: no such page")
        .prints("+# On news");
    project
        .run("view old /new --baseline new")
        .exits(0)
        .prints("-# On news");
    project.run("view new /neither --baseline old").exits(2);
    project.scan_at("old", "");
    project
        .run("view new /new --baseline out.json")
        .exits(0)
        .prints("+# On news");
}

#[test]
fn an_agent_gets_what_its_accept_value_gives_and_stops_where_it_does() {
    let long = || {
        Site::guide()
            .with_guide(&joined([guide(), paragraph(&prose("long", 1_000))]))
            .negotiating(|_, accept| accept.starts_with("text/markdown"))
    };
    let run = view_served(long(), "/guide/setup --as opencode");
    let (read, _) = run
        .stdout
        .split_once("\n[readygate: OpenCode stops reading here, at 51,200 characters.]")
        .unwrap();
    assert_eq!(read.trim_end().chars().count().div_ceil(2), 25_600);
    assert_lacks(
        &view_served(long(), "/guide/setup --as 'Claude Code'")
            .prints("reads all of it")
            .stdout,
        "readygate:",
    );
    assert!(
        view_served(long(), "/guide/setup --as gemini")
            .stdout
            .starts_with("[Home](/)")
    );
    view_served(long(), "/guide/setup --as codex").prints("the file");
    view(Site::guide(), "/ --as nobody")
        .exits(2)
        .prints("claude-code");
}

#[test]
fn control_characters_and_secrets_never_reach_the_terminal() {
    let hostile = "a\u{1b}]0;title\u{7}b\u{9b}31m\u{202E}c\n::set-output name=x::y\n##[error]z\n::: tip\n\tkept s3cr3t-value";
    for site in [
        Site::guide().set(GUIDE_MD, markdown(hostile)),
        Site::guide()
            .remove(GUIDE_MD)
            .in_main(GUIDE, &format!("<pre>{hostile}</pre>"))
            .in_head(GUIDE, "<meta charset=utf-8>"),
    ] {
        let (old, new) = (Site::guide().serve(), site.serve());
        for more in [String::new(), format!("--baseline {}", old.origin)] {
            let run = Project::new().env("TOKEN", "s3cr3t-value").run(&format!(
                "view {} {GUIDE} --allow-private --header-env x-token=TOKEN {more}",
                new.origin
            ));
            assert!(
                !run.text()
                    .contains(|c: char| c.is_control() && !"\n\t".contains(c) || c == '\u{202E}')
            );
            ["\n::set", "##[", "s3cr3t"]
                .iter()
                .for_each(|unwanted| assert_lacks(run.text(), unwanted));
            run.prints("::: tip").prints("\tkept");
        }
    }
}
