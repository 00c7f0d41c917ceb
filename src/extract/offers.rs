//! Whether a page's marked-up offer says what its text does: the price, its currency and the stock.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::Regex;

use crate::parse::html::Document;
use crate::parse::prices::{self, Shown};
use crate::reading::BlockKind;
use crate::util::text::{excerpt, pattern};
use crate::util::thresholds::SENTENCE;

/// The group has the ways to say that it is there. The first match counts, so "not in stock" is read as a whole.
static STOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)out of stock|sold out|not in stock|no longer available|currently unavailable|ausverkauft|nicht (?:auf lager|vorrätig|lieferbar)|épuisé|rupture de stock|agotado|sin stock|esaurito|売り切れ|在庫切れ|在庫なし|(\b(?:in stock|auf lager|vorrätig|en stock)\b|在庫あり)",
    )
});
static OF_THE_FUTURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(back|when|if|soon|almost|nearly|before|until|wieder|bald|fast|bientôt|pronto|casi)\b|\?",
    )
});

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum PriceFault {
    Malformed(String),
    NotShown {
        marked_up: String,
        shown: Vec<String>,
    },
    StruckOut(String),
    OtherCurrency {
        marked_up: String,
        shown: String,
    },
    OtherStock {
        marked_up: String,
        shown: String,
    },
}

pub fn price_faults(document: &Document) -> Vec<PriceFault> {
    let (sound, malformed): (Vec<&String>, Vec<&String>) = document
        .json_ld
        .prices
        .iter()
        .partition(|price| prices::marked_up_value(price).is_some());
    // A price on a tab that is not open, such as the yearly plan, is shown too.
    let shown = (!sound.is_empty()).then(|| Shown::read(&document.text.joined(|_| true)));
    let malformed = malformed
        .into_iter()
        .map(|price| PriceFault::Malformed(price.clone()));
    malformed
        .chain(shown.iter().flat_map(|shown| {
            [
                unshown_prices(document, &sound, shown),
                misstated_prices(document, &sound, shown),
            ]
            .concat()
        }))
        .chain(other_stock(document))
        .collect()
}

fn unshown_prices(document: &Document, marked_up: &[&String], shown: &Shown) -> Vec<PriceFault> {
    let parted = LazyCell::new(|| {
        document
            .text
            .parted()
            .map(|text| Shown::read(&text.joined(|_| true)))
            .unwrap_or_default()
    });
    let is_shown = |price: &str| {
        prices::marked_up_value(price)
            .is_some_and(|value| shown.includes(value) || parted.includes(value))
    };
    // A shop marks up every variant, and shows the price of the one that is chosen.
    if has_variants(document) && marked_up.iter().any(|price| is_shown(price)) {
        return Vec::new();
    }
    let unshown = marked_up.iter().filter(|price| !is_shown(price));
    unshown
        .map(|price| PriceFault::NotShown {
            marked_up: (*price).clone(),
            shown: shown.prices.clone(),
        })
        .collect()
}

/// Prices that the page shows, but not as the markup has them.
fn misstated_prices(document: &Document, marked_up: &[&String], shown: &Shown) -> Vec<PriceFault> {
    let struck = Shown::read(&document.struck_text);
    let values = || {
        marked_up
            .iter()
            .filter_map(|price| Some((*price, prices::marked_up_value(price)?)))
    };
    let is_only_struck = |value: f64| (1..=struck.times(value)).contains(&shown.times(value));
    // A shop may mark up the list price beside the one that holds.
    let states_a_price_that_holds =
        values().any(|(_, value)| shown.times(value) > struck.times(value));
    let has_another_price = shown.number_of_prices() > struck.number_of_prices();
    let old_price = values()
        .find(|(_, value)| is_only_struck(*value))
        .filter(|_| has_another_price && !states_a_price_that_holds);

    let currencies = &document.json_ld.currencies;
    let currency = currencies
        .first()
        .filter(|code| currencies.len() == 1 && prices::is_a_code(code));
    let other_currency = currency.and_then(|code| {
        let sign = values().find_map(|(_, value)| shown.other_currency(value, code))?;
        Some(PriceFault::OtherCurrency {
            marked_up: code.clone(),
            shown: sign.to_owned(),
        })
    });
    old_price
        .map(|(price, _)| PriceFault::StruckOut(price.clone()))
        .into_iter()
        .chain(other_currency)
        .collect()
}

/// Only what stands under the page's first heading counts, since other products follow further down.
fn other_stock(document: &Document) -> Option<PriceFault> {
    let states = &document.json_ld.availability;
    let marked_up = states
        .first()
        .filter(|_| states.len() == 1 && !has_variants(document))?;
    let is_in_stock = match marked_up.as_str() {
        "InStock" | "LimitedAvailability" => true,
        "OutOfStock" | "SoldOut" | "Discontinued" => false,
        _ => return None,
    };
    let reading = &document.main.reading;
    let below_title = reading
        .blocks
        .iter()
        .skip_while(|block| block.kind() != BlockKind::Heading)
        .skip(1);
    let own = below_title.take_while(|block| block.kind() != BlockKind::Heading);
    let texts: Vec<String> = own
        .filter(|block| !block.traits.is_marginal && !block.starts_with_link)
        .map(|block| reading.opening(block, 500))
        .collect();
    let sentences = texts
        .iter()
        .flat_map(|text| text.split_inclusive(['.', '!', '?', '·', '|', '。', '—']));
    let statements: Vec<(&str, bool)> = sentences
        .filter_map(|sentence| Some((sentence, says_in_stock(sentence)?)))
        .collect();
    let (first, _) = statements
        .first()
        .filter(|_| statements.iter().all(|(_, says)| *says != is_in_stock))?;
    Some(PriceFault::OtherStock {
        marked_up: marked_up.clone(),
        shown: excerpt(first, 100),
    })
}

fn says_in_stock(sentence: &str) -> Option<bool> {
    // A whole sentence is about stock in general.
    let is_a_statement = sentence.trim().len() < SENTENCE && !OF_THE_FUTURE.is_match(sentence);
    let says = STOCK.captures(sentence).map(|found| found.get(1).is_some());
    says.filter(|_| is_a_statement)
}

fn has_variants(document: &Document) -> bool {
    document.marks.offers_a_choice || document.json_ld.types.contains("ProductGroup")
}
