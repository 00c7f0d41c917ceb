//! A site that has taken another address.

use super::{ADDRESSES, SITE_URL_CHANGED};
use crate::checks::loss_prelude::*;
use url::Url;

/// Where no policy names production, a build that is wrong throughout agrees with itself. Only its old self shows the fault.
pub fn compare(sides: &Sides, changes: &mut Changes) {
    let (before, now) = (&sides.before.target.site, &sides.now.target.site);
    let parse = |url: &Option<String>| Url::parse(url.as_ref()?).ok();
    let Some((old, new)) = parse(&before.production_url)
        .zip(parse(&now.production_url))
        .filter(|_| now.production_is_inferred)
    else {
        return;
    };
    let lost_https = old.scheme() == "https" && new.scheme() == "http";
    let lost_base = old.path() != "/" && new.path() == "/";
    if old.host() == new.host()
        && (lost_https || lost_base)
        && sides.baseline_looked_for(ADDRESSES.id, SITE_URL_CHANGED.code)
    {
        let observation = format!(
            "Its canonicals now name {}, and named {} before.",
            quote(&new),
            quote(&old)
        );
        changes.lost(
            ADDRESSES.id,
            Loss::new(&ADDRESSES, &SITE_URL_CHANGED, &sides.now)
                .on_site(sides.now.root(), &observation),
        );
    }
}
