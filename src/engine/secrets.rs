//! The secrets of one scan. A site may echo them, and no report may hold them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use crate::fetch::Credentials;
use crate::reading::StoredText;
use crate::report::Target;
use crate::snapshot::Snapshot;
use crate::util::redaction::SiteText;
use crate::util::text::Voice;

pub struct Secrets(pub Arc<Credentials>);

impl Secrets {
    pub fn removed_from(&self, mut target: Snapshot) -> Snapshot {
        let (redactor, is_private) = (self.0.redactor(), target.site.access.has_credentials());
        let without_secrets = |text: StoredText| match &redactor {
            _ if is_private => text.fingerprints(),
            Some(redactor) => text.edited(&|text| redactor.redact(text, Voice::Site)),
            None => text,
        };
        for page in &mut target.pages {
            if is_private {
                page.text = page.min_hash().clone();
            }
            page.content = page.content.take().map(without_secrets);
            if is_private || redactor.is_some() {
                page.parse_result = Default::default();
            }
        }
        for file in &mut target.site.copies {
            file.own_text = file.own_text.take().map(without_secrets);
        }
        if is_private {
            target.site.symbols.clear();
        }
        if let Some(redactor) = redactor {
            target.edit_site_text(Voice::Site, &mut |text, voice| redactor.redact(text, voice));
        }
        target
    }

    pub fn removed_from_target(&self, mut target: Target) -> Target {
        if let Some(redactor) = self.0.redactor() {
            target
                .verdict
                .edit_site_text(Voice::Site, &mut |text, voice| redactor.redact(text, voice));
        }
        Target {
            snapshot: self.removed_from(target.snapshot),
            ..target
        }
    }

    pub fn removed_from_text(&self, mut text: String, voice: Voice) -> String {
        if let Some(redactor) = self.0.redactor() {
            redactor.redact(&mut text, voice);
        }
        text
    }

    /// A saved baseline was redacted. Where `own` has the same text, such as a page's path, that is put back.
    pub fn restored_in<'a>(&self, saved: &'a Snapshot, own: &mut Snapshot) -> Cow<'a, Snapshot> {
        let Some(redactor) = self.0.redactor() else {
            return Cow::Borrowed(saved);
        };
        let mut originals = HashMap::new();
        own.edit_site_text(Voice::Site, &mut |text, voice| {
            let mut redacted = text.clone();
            redactor.redact(&mut redacted, voice);
            if redacted != *text {
                originals.insert(redacted, text.clone());
            }
        });
        let mut restored = saved.clone();
        restored.edit_site_text(Voice::Site, &mut |text, _| {
            if let Some(original) = originals.get(text) {
                text.clone_from(original);
            }
        });
        Cow::Owned(restored)
    }
}
