//! Whether what a page claims is in its text: declared phrases, marked-up prices and what images show.

use crate::checks::judgement::NO_PAGE;
use crate::checks::prelude::*;
use crate::crawl::PriceFault;
use crate::parse::html::Image;

const SHOW_PRICES: Show = Show::Matches(r#"price"?[^,}>]{0,40}"#);

pub const CLAIMS: Check = Check {
    id: "page/claims",
    title: "Claims appear as text",
    clause: "Each `text` entry is in the page's visible text, a marked-up price is a plain number that the page also shows, not struck out and in the same currency, marked-up stock is what the page says, and content images have `alt`.",
    outcomes: "Fails for missing text, or a malformed or unshown price; of a product's variants, one shown is enough. Warns for images with no `alt`.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 4; schema.org/price",
    remediation: "Write the claim as text in the HTML, and generate markup from the same value: `\"price\": \"1299.00\"`, with no sign or separator.",
    show: Show::Matches("<img[^>]*>"),
    why: "An agent repeats what the text and the markup say, and cannot see what is only in a picture.",
    bad: r#"The markup has `"price": "45"`, and the page shows `$57`."#,
    good: "Both come from one value.",
    faults: &[
        MISSING_TEXT,
        MALFORMED_PRICE,
        PRICE_NOT_SHOWN,
        STRUCK_PRICE,
        OTHER_CURRENCY,
        OTHER_STOCK,
        NO_ALT,
        NO_PAGE,
    ],
    judge: claims,
    ..Usual::LEVEL_2
};

const MISSING_TEXT: Fault = Fault {
    code: "missing-text",
    sentence: "declared text is missing",
    effect: "Agents cannot read a fact that the policy expects on this page.",
    fix: "Put the phrase back as text in the HTML, or update `text` in the policy if the fact has changed.",
    show: Some(Show::Phrase),
    ..Fault::BROKEN
};

const MALFORMED_PRICE: Fault = Fault {
    code: "malformed-price",
    sentence: "a marked-up price is malformed",
    effect: "Agents cannot read the price as a number.",
    fix: r#"Write it with no sign or separator, as in `"price": "1299.00"`."#,
    show: Some(SHOW_PRICES),
    ..Fault::BROKEN
};

const PRICE_NOT_SHOWN: Fault = Fault {
    code: "price-not-shown",
    sentence: "a marked-up price is not shown",
    effect: "Agents quote a price that people do not see.",
    fix: "Generate the markup and the visible price from the same value.",
    show: Some(SHOW_PRICES),
    ..Fault::BROKEN
};

const STRUCK_PRICE: Fault = Fault {
    code: "struck-price",
    sentence: "the marked-up price is the struck-out one",
    effect: "Agents quote a price that no longer holds.",
    fix: "Mark up the price that a buyer pays now.",
    ..PRICE_NOT_SHOWN
};

const OTHER_CURRENCY: Fault = Fault {
    code: "other-currency",
    sentence: "the marked-up currency is not the page's",
    effect: "Agents quote the price in the wrong currency.",
    fix: "Generate `priceCurrency` and the visible sign from the same value.",
    ..STRUCK_PRICE
};

const OTHER_STOCK: Fault = Fault {
    code: "other-stock",
    sentence: "the marked-up stock contradicts the page",
    effect: "Agents offer what is sold out, or pass over what is for sale.",
    fix: "Generate `availability` and the visible text from the same value.",
    show: Some(Show::Matches(r#"availability"?[^,}>]{0,60}"#)),
    ..STRUCK_PRICE
};

const NO_ALT: Fault = Fault {
    code: "no-alt",
    sentence: "an image has no alt text",
    effect: "Agents cannot tell what the image shows.",
    fix: r#"Describe the image in `alt`, or write `alt=""` if it is only decoration."#,
    ..Fault::ADVICE
};

fn claims(evidence: &Evidence) -> Judgement {
    let healthy = "no declared text is missing, and no price contradicts its page";
    let has_text = |path: &str| {
        evidence
            .wanted
            .for_page(path)
            .any(|wishes| !wishes.text.is_empty())
    };
    Judgement::of_pages(evidence, healthy, |_, facts| faults(facts))
        .with_missing_pages(evidence, has_text)
}

fn faults(facts: &PageFacts) -> Vec<Observation> {
    let text = facts
        .declared
        .iter()
        .flat_map(|declared| &declared.missing_text)
        .map(|phrase| missing_text(phrase));
    let prices = facts
        .price_faults
        .iter()
        .map(|fault| price(fault).at_line(facts.json_ld.line));
    let images = facts.marks.undescribed_images.iter().map(no_alt);
    text.chain(prices).chain(images).collect()
}

fn missing_text(phrase: &str) -> Observation {
    MISSING_TEXT
        .seen(format!("The visible text does not hold {}", quote(phrase)))
        .item(phrase)
        .with_phrase(phrase)
}

fn price(fault: &PriceFault) -> Observation {
    match fault {
        PriceFault::Malformed(price) => MALFORMED_PRICE
            .seen(format!(
                "The marked-up price {} is not a plain number",
                quote(price)
            ))
            .item(price),
        PriceFault::StruckOut(price) => STRUCK_PRICE.seen(format!(
            "The marked-up price is {}, which the page shows only struck out",
            quote(price)
        )),
        PriceFault::OtherCurrency { marked_up, shown } => OTHER_CURRENCY.seen(format!(
            "The marked-up currency is {}, and the page shows the price in {}",
            quote(marked_up),
            quote(shown)
        )),
        PriceFault::OtherStock { marked_up, shown } => OTHER_STOCK.seen(format!(
            "The markup says {}, and the page says {}",
            quote(marked_up),
            quote(shown)
        )),
        PriceFault::NotShown { marked_up, shown } => {
            let shown = if shown.is_empty() {
                "no price".into()
            } else {
                some_of(shown.iter().map(quote), 5)
            };
            PRICE_NOT_SHOWN
                .seen(format!(
                    "The marked-up price is {}, and the page shows {shown}",
                    quote(marked_up)
                ))
                .item(marked_up)
        }
    }
}

fn no_alt(image: &Image) -> Observation {
    // The file's name, since its folder and query change with the host, the page's depth and the build.
    let path = image.source.split(['?', '#']).next().unwrap_or_default();
    let name = path.rsplit('/').next().unwrap_or_default();
    NO_ALT
        .seen(format!("No `alt` on the image {}", quote(&image.source)))
        .item(name)
        .at_line(image.line)
}
