//! What changed for an agent in the pages and the sitemap, and the losses among that which are regressions.

use std::collections::BTreeMap;

use super::Objections;
use super::compare::Side;
use crate::common::page_path::key;
use crate::common::text::{count, quote, some_of};
use crate::report::{Page, PageKind, ViolationKind};

/// Sentences about single pages, of each kind.
const PAGES_NAMED: usize = 5;
/// Two pages may be merged. This many that are still linked, and redirect to one place, have been lost.
const SHARING_A_REDIRECT: usize = 3;

pub fn describe(before: &Side, now: &Side, objections: &mut Objections) -> Vec<String> {
    let pairs: Vec<(&Page, &Page)> = now
        .target
        .pages
        .iter()
        .filter_map(|page| Some((*before.pages.get(key(&page.path))?, page)))
        .collect();
    let (still_html, no_longer): (Vec<_>, Vec<_>) = pairs
        .into_iter()
        .filter(|(old, _)| old.kind == PageKind::Html)
        .partition(|(_, page)| page.kind == PageKind::Html);
    let mut sentences = unavailable(&no_longer, now, objections);
    sentences.extend(lost_text(&still_html, objections));
    sentences.extend(unreachable(&still_html, before, now, objections));
    sentences.extend(changed_types(&still_html));
    sentences.extend(changed_sitemap(before, now, objections));
    sentences
}

pub fn removed_pages(before: &Side, now: &Side) -> Vec<String> {
    let is_gone = |page: &&Page| {
        now.pages
            .get(key(&page.path))
            .map_or(!now.knows(&page.path), |page| {
                page.kind == PageKind::Redirect
            })
    };
    before
        .target
        .html_pages()
        .filter(is_gone)
        .map(|page| page.path.clone())
        .collect()
}

fn pages_named(pages: &[&str]) -> String {
    match pages {
        [one] => quote(one),
        many => format!(
            "{} ({})",
            count(many.len(), "page"),
            some_of(many.iter().map(quote), 3)
        ),
    }
}

fn unavailable(pairs: &[(&Page, &Page)], now: &Side, objections: &mut Objections) -> Vec<String> {
    let still_named = |page: &&Page| now.discovered.contains(key(&page.path));
    let mut arrivals: BTreeMap<&str, usize> = BTreeMap::new();
    for to in pairs
        .iter()
        .map(|(_, page)| *page)
        .filter(still_named)
        .filter_map(|page| page.redirects_to.as_deref())
    {
        *arrivals.entry(to).or_default() += 1;
    }
    let is_catch_all =
        |to: &str| key(to) == key(&now.target.site.root) || arrivals[to] >= SHARING_A_REDIRECT;
    let mut by_fate: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (_, page) in pairs {
        let fate = match (page.kind, page.status) {
            (PageKind::Broken, Some(status @ 400..)) => format!("a {status}"),
            (PageKind::Broken, Some(200..300)) => "a catch-all".into(),
            (PageKind::Login, _) => "a login".into(),
            (PageKind::File, _) => "something other than HTML".into(),
            (PageKind::Redirect, _) => match page
                .redirects_to
                .as_deref()
                .filter(|to| still_named(page) && is_catch_all(to))
            {
                Some(to) => format!("a redirect to {}", quote(to)),
                None => continue,
            },
            _ => continue,
        };
        // No check objects to these on a page that was always so.
        if page.kind != PageKind::Broken {
            let message = format!(
                "{}: It was an HTML page in the baseline, and an agent now gets {fate}.",
                quote(&page.path)
            );
            objections.violate(
                ViolationKind::Regression,
                "crawl/status",
                &page.path,
                "the page is no longer served",
                message,
            );
        }
        by_fate.entry(fate).or_default().push(&page.path);
    }
    by_fate
        .into_iter()
        .map(|(fate, pages)| format!("An agent now gets {fate} for {}.", pages_named(&pages)))
        .collect()
}

fn unreachable(
    pairs: &[(&Page, &Page)],
    before: &Side,
    now: &Side,
    objections: &mut Objections,
) -> Option<String> {
    let is_lost = |page: &&Page| {
        page.extra
            && before.discovered.contains(key(&page.path))
            && now.target.site.unsampled_pages == 0
    };
    let lost: Vec<&str> = pairs
        .iter()
        .map(|(_, page)| *page)
        .filter(is_lost)
        .map(|page| page.path.as_str())
        .collect();
    let sentence = |pages: &[&str]| {
        format!(
            "No link from the root and no sitemap leads to {} any more.",
            pages_named(pages)
        )
    };
    for page in lost.iter().filter(|_| lost.len() * 2 > pairs.len()) {
        objections.violate(
            ViolationKind::Regression,
            "crawl/orphans",
            page,
            "over half of the pages can no longer be found",
            sentence(&[page]),
        );
    }
    (!lost.is_empty()).then(|| sentence(&lost))
}

fn lost_text(pairs: &[(&Page, &Page)], objections: &mut Objections) -> Vec<String> {
    let keeps_under = |(old, page): (&Page, &Page), parts: u64| {
        old.characters >= 40 && u64::from(page.characters) * parts < u64::from(old.characters)
    };
    let sentence = |(old, page): (&Page, &Page)| {
        format!(
            "{} fell from {} to {}.",
            quote(&page.path),
            count(old.words as usize, "word"),
            page.words
        )
    };
    for &pair in pairs.iter().filter(|&&pair| keeps_under(pair, 5)) {
        objections.violate(
            ViolationKind::Regression,
            "crawl/content",
            &pair.1.path,
            "the page lost over 80% of its text",
            sentence(pair),
        );
    }
    let mut halved: Vec<_> = pairs
        .iter()
        .copied()
        .filter(|&pair| keeps_under(pair, 2))
        .collect();
    halved.sort_by_key(|(old, page)| std::cmp::Reverse(old.characters - page.characters));
    let rest = halved.len().checked_sub(PAGES_NAMED + 1).map(|rest| {
        format!(
            "{} lost over half of the text too.",
            count(rest + 1, "other page")
        )
    });
    halved
        .into_iter()
        .take(PAGES_NAMED)
        .map(sentence)
        .chain(rest)
        .collect()
}

fn changed_types(pairs: &[(&Page, &Page)]) -> Vec<String> {
    let (mut gone, mut come) = (
        BTreeMap::<&str, Vec<&str>>::new(),
        BTreeMap::<&str, Vec<&str>>::new(),
    );
    for (old, page) in pairs {
        old.types
            .iter()
            .filter(|name| !page.types.contains(name))
            .for_each(|name| gone.entry(name).or_default().push(&page.path));
        page.types
            .iter()
            .filter(|name| !old.types.contains(name))
            .for_each(|name| come.entry(name).or_default().push(&page.path));
    }
    let sentences = |types: BTreeMap<&str, Vec<&str>>, verb: &str| -> Vec<String> {
        // Types that came or went together, as those of one block do, share a sentence.
        let mut by_pages: BTreeMap<Vec<&str>, Vec<&str>> = BTreeMap::new();
        types
            .into_iter()
            .for_each(|(name, pages)| by_pages.entry(pages).or_default().push(name));
        let mut by_reach: Vec<_> = by_pages.into_iter().collect();
        by_reach.sort_by_key(|(pages, _)| std::cmp::Reverse(pages.len()));
        let sentence = |(pages, names): (Vec<&str>, Vec<&str>)| {
            format!(
                "{} {} {verb} {}.",
                some_of(names.iter().map(quote), 4),
                if names.len() == 1 { "is" } else { "are" },
                pages_named(&pages)
            )
        };
        by_reach
            .into_iter()
            .take(PAGES_NAMED)
            .map(sentence)
            .collect()
    };
    [sentences(gone, "gone from"), sentences(come, "new on")].concat()
}

fn changed_sitemap(before: &Side, now: &Side, objections: &mut Objections) -> Option<String> {
    let (old, new) = before
        .target
        .site
        .sitemap_urls
        .zip(now.target.site.sitemap_urls)
        .filter(|(old, new)| old != new)?;
    let sentence = format!(
        "The sitemap {} from {} to {new}.",
        if new < old { "fell" } else { "grew" },
        count(old, "URL")
    );
    if new * 2 < old {
        objections.violate(
            ViolationKind::Regression,
            "crawl/sitemap",
            &now.target.site.root,
            "the sitemap lost over half its URLs",
            sentence.clone(),
        );
    }
    Some(sentence)
}
