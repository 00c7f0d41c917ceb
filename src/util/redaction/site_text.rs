//! Which fields of a report hold a site's text, so that secrets can be taken out of them.

use std::sync::Arc;

use crate::util::text::Voice;

pub type Edit<'a> = &'a mut dyn FnMut(&mut String, Voice);

pub trait SiteText {
    /// Visits every string that can hold a site's text. `voice` is for a value that has no fields of its own.
    fn edit_site_text(&mut self, voice: Voice, edit: Edit);
}

impl SiteText for String {
    fn edit_site_text(&mut self, voice: Voice, edit: Edit) {
        edit(self, voice);
    }
}

/// A text that is not changed stays shared.
impl SiteText for Arc<str> {
    fn edit_site_text(&mut self, voice: Voice, edit: Edit) {
        let mut edited = self.to_string();
        edit(&mut edited, voice);
        if *edited != **self {
            *self = edited.into();
        }
    }
}

impl<T: SiteText> SiteText for Option<T> {
    fn edit_site_text(&mut self, voice: Voice, edit: Edit) {
        self.iter_mut()
            .for_each(|one| one.edit_site_text(voice, edit));
    }
}

impl<T: SiteText> SiteText for Vec<T> {
    fn edit_site_text(&mut self, voice: Voice, edit: Edit) {
        self.iter_mut()
            .for_each(|one| one.edit_site_text(voice, edit));
    }
}

/// Sorts every field of a struct: it holds the site's own text, our sentences that may quote that, or none of it. A field
/// that is not named does not compile, so none can be left unredacted by oversight. `then` restores an order.
macro_rules! site_text {
    ($name:ident { $(site: [$($site:ident),+])? $(sentences: [$($sentence:ident),+])? $(none: [$($none:ident),+])? $(then: $then:expr)? }) => {
        impl $crate::util::redaction::SiteText for $name {
            fn edit_site_text(&mut self, _: $crate::util::text::Voice, edit: $crate::util::redaction::site_text::Edit) {
                let Self { $($($site,)+)? $($($sentence,)+)? $($($none: _,)+)? } = self;
                $($($site.edit_site_text($crate::util::text::Voice::Site, edit);)+)?
                $($($sentence.edit_site_text($crate::util::text::Voice::Ours, edit);)+)?
                $($then(self);)?
            }
        }
    };
}
pub(crate) use site_text;
