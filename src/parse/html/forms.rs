//! The forms of a page, as an agent with no script would fill them in.

use super::elements::Element;
use super::tag::Tag;
use crate::util::limits::{ELEMENTS_PER_PAGE, VALUES_PER_PAGE};
use crate::util::text::excerpt;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Form {
    /// As written.
    pub action: Option<String>,
    /// The names of the controls that a person sees.
    pub fields: Vec<String>,
    pub unlabelled: Vec<String>,
    can_be_sent: bool,
}

#[derive(Debug, Default)]
pub struct Forms {
    forms: Vec<Form>,
    is_in_a_form: bool,
    is_in_a_label: bool,
    /// The controls that only a label elsewhere could name: each with its form's place, its name and its id.
    waiting: Vec<(usize, String, Option<String>)>,
    labelled_ids: foldhash::HashSet<String>,
}

impl Forms {
    #[inline(always)]
    pub(super) fn open(&mut self, tag: &Tag) {
        match tag.element {
            Element::Form if !self.is_in_a_form && self.forms.len() < ELEMENTS_PER_PAGE => {
                let action = tag.get("action").filter(|action| {
                    !action.is_empty()
                        && !action.starts_with('#')
                        && !action.starts_with("javascript:")
                });
                let can_be_sent = action.is_some() || tag.is("method", "post");
                self.forms.push(Form {
                    action: action.map(|action| excerpt(action, 200)),
                    can_be_sent,
                    ..Form::default()
                });
                self.is_in_a_form = true;
            }
            Element::Label if self.labelled_ids.len() < ELEMENTS_PER_PAGE => {
                self.labelled_ids.extend(tag.get("for").map(str::to_owned));
                self.is_in_a_label = true;
            }
            Element::Input | Element::Select | Element::Textarea | Element::Button
                if self.is_in_a_form =>
            {
                self.add_control(tag)
            }
            _ => {}
        }
    }

    pub(super) fn close(&mut self, element: Element) {
        self.is_in_a_form &= element != Element::Form;
        self.is_in_a_label &= element != Element::Label;
    }

    fn add_control(&mut self, tag: &Tag) {
        let place = self.forms.len().saturating_sub(1);
        let Some(form) = self.forms.last_mut() else {
            return;
        };
        let (is_a_button, is) = (tag.element == Element::Button, |kinds: &[&str]| {
            kinds.iter().any(|kind| tag.is("type", kind))
        });
        form.can_be_sent |= is(&["submit", "image"]) || is_a_button && !is(&["button", "reset"]);
        let is_filled_in = !is_a_button && !is(&["submit", "image", "button", "reset", "hidden"]);
        let name = tag
            .get("name")
            .filter(|name| is_filled_in && !name.is_empty())
            .map(|name| excerpt(name, 100));
        let Some(name) =
            name.filter(|name| form.fields.len() < VALUES_PER_PAGE && !form.fields.contains(name))
        else {
            return;
        };
        let names_itself = ["aria-label", "aria-labelledby", "title", "placeholder"]
            .iter()
            .any(|name| tag.get(name).is_some_and(|text| !text.is_empty()));
        if !names_itself && !self.is_in_a_label {
            self.waiting
                .push((place, name.clone(), tag.get("id").map(str::to_owned)));
        }
        form.fields.push(name);
    }

    /// How many forms there are, and how many fields the largest has.
    pub(super) fn sizes(&self) -> (usize, usize) {
        let fields = self.forms.iter().map(|form| form.fields.len());
        (self.forms.len(), fields.max().unwrap_or(0))
    }

    /// A theme's search box with no address and no button works only by its script, and is left out.
    pub fn usable(&self) -> Vec<Form> {
        let mut forms = self.forms.clone();
        for (place, name, _) in self
            .waiting
            .iter()
            .filter(|(.., id)| !id.as_ref().is_some_and(|id| self.labelled_ids.contains(id)))
        {
            forms[*place].unlabelled.push(name.clone());
        }
        forms.retain(|form| form.can_be_sent && (form.action.is_some() || !form.fields.is_empty()));
        forms
    }
}
