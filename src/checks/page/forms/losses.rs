//! Forms that agents could fill in, and that the site no longer has anywhere.

use foldhash::HashSet;

use super::{FORMS, LOST, name_of};
use crate::checks::loss_prelude::*;
use crate::contract::Form;
use crate::util::text::{code, some_of};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let now = &sides.now.target.site.forms;
    let unchanged: HashSet<_> = now
        .iter()
        .map(|form| (&form.action, &form.fields))
        .collect();
    let gone: Vec<&Form> = sides
        .before
        .target
        .site
        .forms
        .iter()
        .filter(|old| !unchanged.contains(&(&old.action, &old.fields)))
        .filter(|old| !now.iter().any(|new| is_the_same(old, new)))
        .collect();
    if gone.is_empty() {
        return;
    }
    // A form goes with its page, when that is deleted.
    for (old, page) in sides.html_pairs() {
        for form in gone.iter().filter(|form| form.page == old.path) {
            let fields = if form.fields.is_empty() {
                String::new()
            } else {
                format!(
                    " with {}",
                    some_of(form.fields.iter().map(|field| code(field)), 3)
                )
            };
            let action = if form.action.is_empty() {
                String::new()
            } else {
                format!(" for {}", quote(&form.action))
            };
            let finding = Loss::new(&FORMS, &LOST, &sides.now).on_page(
                &page.path,
                &format!("The form{action}{fields} is on no page now."),
            );
            changes.lost(
                FORMS.id,
                Finding {
                    item: Some(name_of(form).into()),
                    ..finding
                },
            );
        }
    }
}

/// Its address may change, or its fields, and it is still that form.
fn is_the_same(old: &Form, new: &Form) -> bool {
    let shared = old
        .fields
        .iter()
        .filter(|field| new.fields.contains(field))
        .count();
    let has_its_fields = is_half(shared, old.fields.len().max(new.fields.len()));
    old.action == new.action && (!old.action.is_empty() || old.page == new.page) || has_its_fields
}
