//! llms.txt, the bundles and SKILL.md beside the pages that they repeat.

use serde_json::json;

use crate::support::{Reply, Site, blocks, passes, prose, scan};

const PRICE: &str = "The greenhouse plan costs $12 a month for each gardener.";
const COMMAND: &str = "greenhouse water --fern maidenhair --litres 2";
const SKILL: &str = "/.well-known/agent-skills/order/SKILL.md";
const OTHER_FACTS: [&str; 1] = ["content/drift:other-facts"];

/// Its page on water states a price and a command, and has no mirror.
fn shop() -> Site {
    Site::manual().add("/plans").in_main(
        "/plans",
        &format!(
            "<h2>Plans</h2><p>{}</p><p>{PRICE}</p><pre>{COMMAND}</pre>",
            prose("plans", 4)
        ),
    )
}

fn with_a_bundle() -> Site {
    let article = |path: &str| {
        format!(
            "# On {path}\n\nSource: {{origin}}{path}\n\n{}\n\n",
            prose(path, 12)
        )
    };
    let plans = format!(
        "## Plans\n\n{}\n\n{PRICE}\n\n```sh\n{COMMAND}\n```\n\n",
        prose("plans", 4)
    );
    shop().set(
        "/llms-full.txt",
        Reply::text([article("/guide/water"), plans, article("/guide/soil")].concat()),
    )
}

fn with_a_skill(text: &str) -> Site {
    let index = json!({ "skills": [{ "name": "order", "description": "Orders plants", "files": ["SKILL.md"] }] });
    let skill = Reply::new(
        "text/markdown",
        format!("---\nname: order\ndescription: Orders plants\n---\n\n# Ordering\n\n{text}\n"),
    );
    shop()
        .set("/.well-known/skills/index.json", Reply::json(index))
        .set(&SKILL.replace("agent-", ""), skill)
}

#[test]
fn a_bundle_that_does_not_follow_a_price_or_a_command_blocks() {
    for (old, new) in [("$12", "$15"), ("--litres 2", "--cups 2")] {
        let changed = with_a_bundle().edit("/plans", old, new);
        blocks(with_a_bundle(), changed.clone(), &OTHER_FACTS).prints("where “/plans” has");
        scan(changed.clone()).is("content/drift", "fail");
        passes(with_a_bundle(), changed.edit("/llms-full.txt", old, new));
    }
    passes(
        with_a_bundle(),
        with_a_bundle().edit("/plans", "for each gardener", "for each person who gardens"),
    );
}

#[test]
fn a_bundle_that_loses_its_code_blocks_unless_the_page_loses_it_too() {
    let without = with_a_bundle().edit("/llms-full.txt", &format!("```sh\n{COMMAND}\n```"), "");
    blocks(
        with_a_bundle(),
        without.clone(),
        &["content/drift:code-lost"],
    );
    passes(
        with_a_bundle(),
        without.edit("/plans", &format!("<pre>{COMMAND}</pre>"), ""),
    );
}

#[test]
fn a_skill_or_llms_txt_that_keeps_an_old_price_blocks_in_any_words() {
    let in_llms_txt = shop().edit(
        "/llms.txt",
        "- [Home]",
        "- [Plans](/plans): From $12\n- [Home]",
    );
    for site in [
        with_a_skill(PRICE),
        with_a_skill("Tell people that it is $12."),
        in_llms_txt,
    ] {
        blocks(
            site.clone(),
            site.edit("/plans", "$12", "$15"),
            &OTHER_FACTS,
        );
    }
    let of_another_page = with_a_skill("Tell people that a pot is $12.")
        .in_main("/pricing", "<p>One clay pot: $12</p>");
    passes(
        of_another_page.clone(),
        of_another_page.edit("/plans", "$12", "$15"),
    );
    let command = with_a_skill(&format!("```\n{COMMAND}\n```"));
    blocks(
        command.clone(),
        command.edit("/plans", "--litres 2", "--cups 2"),
        &OTHER_FACTS,
    );
}

#[test]
fn a_number_with_no_unit_is_stale_only_in_a_copy_of_its_own_block() {
    const EDITION: &str = "The newest edition of our guide to ferns is number 30.";
    const OTHER: &str = "Read the small print before you buy a greenhouse from anyone";
    let with = |text: &str| {
        with_a_skill(text).in_main("/plans", &format!("<p>{EDITION}</p><p>{OTHER}</p>"))
    };
    let dated = with(&format!("{OTHER} (2026-07-30)"));
    passes(
        dated.clone(),
        dated.edit("/plans", "number 30", "number 31"),
    );
    let copied = with(EDITION);
    blocks(
        copied.clone(),
        copied.edit("/plans", "number 30", "number 31"),
        &OTHER_FACTS,
    )
    .prints("-F -e 30");
}

#[test]
fn a_dead_link_blocks_in_a_skill_and_is_advice_in_a_bundle() {
    let linking = |to: &str| with_a_skill(&format!("See [the plans]({to})."));
    blocks(
        linking("/plans"),
        linking("/plan"),
        &["content/drift:dead-link-in-skill"],
    );
    passes(linking("/plans"), linking("/pricing"));
    passes(
        with_a_bundle(),
        with_a_bundle().edit("/llms-full.txt", "## Plans\n", "## Plans\n\n[Old](/old)\n"),
    )
    .prints("a bundle links to something broken");
}

#[test]
fn what_a_withdrawn_page_leaves_behind_is_advice_that_names_each_file() {
    let run = passes(
        with_a_bundle(),
        with_a_bundle().remove_cleanly("/guide/soil").edit(
            "/llms.txt",
            "- [x](/guide/soil.md)\n",
            "",
        ),
    );
    let advice = run.target()["comparison"]["advice"].to_string();
    for file in ["/guide/soil.md", "/llms-full.txt"] {
        assert!(
            advice.contains(&format!("“{file}” still has its text")),
            "{advice}"
        );
    }
    let cleanly = with_a_bundle().remove_article("/guide/soil").edit(
        "/llms-full.txt",
        &prose("/guide/soil", 12),
        "",
    );
    assert!(
        !passes(with_a_bundle(), cleanly)
            .text()
            .contains("still has its text")
    );
}

#[test]
fn what_a_generator_leaves_unresolved_is_advice_that_names_the_file() {
    let broken = with_a_bundle()
        .edit(
            "/llms.txt",
            "- [Home]",
            "- [Plans](/plans): undefined\n- [Home]",
        )
        .edit(
            "/llms-full.txt",
            "## Plans\n",
            "## Plans\n\n```{eval-rst}\n.. autofunction:: garden.water\n```\n",
        );
    passes(with_a_bundle(), broken)
        .prints("“/llms.txt” has 1 line such as “Plans: undefined”")
        .prints("“/llms-full.txt” has 1 line such as “.. autofunction::");
    scan(with_a_bundle()).is("content/drift", "pass");
}

#[test]
fn a_sentence_that_another_page_has_too_does_not_make_a_part_that_pages() {
    let limits = "<p>A shelf holds 40 pots at most, whatever their size.</p>";
    let site = with_a_bundle().in_main("/guide/light", limits);
    let quoting = site.edit(
        "/llms-full.txt",
        "## Plans\n",
        &format!(
            "{}\n\nA window holds 6 pots.\n\n## Plans\n",
            prose("/guide/light", 12)
        ),
    );
    scan(quoting).is("content/drift", "pass");
}
