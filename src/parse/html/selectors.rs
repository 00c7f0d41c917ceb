//! The CSS selectors of a policy's `[reading]`, and which elements of a page they name.

use std::borrow::Cow;

use lol_html::html_content::Element;
use lol_html::{ElementContentHandlers, HtmlRewriter, Settings};

#[derive(Clone, Debug)]
pub struct Selector {
    pub text: String,
    /// It names the main content. Otherwise it names what is left out.
    pub is_main: bool,
    parsed: lol_html::Selector,
}

impl Selector {
    pub fn parse(text: &str, is_main: bool) -> Result<Self, String> {
        let parsed = text
            .parse::<lol_html::Selector>()
            .map_err(|error| error.to_string())?;
        Ok(Self {
            text: text.to_owned(),
            is_main,
            parsed,
        })
    }

    /// As the policy has it.
    pub fn setting(&self) -> String {
        format!(
            "{} = {:?}",
            if self.is_main { "main" } else { "ignore" },
            self.text
        )
    }
}

/// What selectors name on one page, as the sorted offsets of start tags.
#[derive(Debug, Default)]
pub struct Selection {
    pub main: Vec<usize>,
    pub ignored: Vec<usize>,
    /// For each selector, whether it names anything.
    pub matched: Vec<bool>,
}

impl Selection {
    pub fn of(html: &str, selectors: &[Selector]) -> Self {
        if selectors.is_empty() {
            return Self::default();
        }
        let mut offsets = vec![Vec::new(); selectors.len()];
        let mut settings = Settings::new().with_strict(false);
        for (selector, offsets) in selectors.iter().zip(&mut offsets) {
            let handlers = ElementContentHandlers::default().element(|element: &mut Element| {
                offsets.push(element.source_location().bytes().start);
                Ok(())
            });
            settings = settings
                .append_element_content_handler((Cow::Borrowed(&selector.parsed), handlers));
        }
        let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
        // Only a handler, strictness or a limit on memory can fail, and there is none of those.
        let _ = rewriter
            .write(html.as_bytes())
            .and_then(|()| rewriter.end());
        let named = |is_main: bool| {
            let of_kind = selectors
                .iter()
                .zip(&offsets)
                .filter(|(selector, _)| selector.is_main == is_main);
            let mut all: Vec<usize> = of_kind.flat_map(|(_, offsets)| offsets).copied().collect();
            all.sort_unstable();
            all
        };
        Self {
            main: named(true),
            ignored: named(false),
            matched: offsets.iter().map(|offsets| !offsets.is_empty()).collect(),
        }
    }
}
