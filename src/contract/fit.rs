//! Whether a value fits a shape. It looks at what every version of OpenAPI agrees on, and so errs towards yes.

use serde_json::Value;

use super::shape::as_json;
use super::{Shape, ShapeId, Shapes, Types};
use crate::util::text::excerpt;

/// Nested alternatives multiply the work. What is left then is taken to fit.
const STEPS: usize = 20_000;

/// Where and how it does not.
pub fn misfit(shapes: &Shapes, id: ShapeId, value: &Value) -> Option<String> {
    let (path, why) = Fitter {
        shapes,
        steps_left: STEPS,
    }
    .of(id, value)?;
    Some(excerpt(&format!("at '{path}': {why}"), 120))
}

struct Fitter<'a> {
    shapes: &'a Shapes,
    steps_left: usize,
}

/// A JSON pointer, and what is wrong there.
type Misfit = Option<(String, String)>;

impl Fitter<'_> {
    fn of(&mut self, id: ShapeId, value: &Value) -> Misfit {
        let mut misfits = Vec::new();
        for leaf in self.shapes.leaves(id) {
            misfits.push(self.of_leaf(self.shapes.get(leaf), value)?);
        }
        // Which of several alternatives was meant cannot be told, so none is blamed.
        match misfits.len() {
            0 | 1 => misfits.pop(),
            _ => Some((String::new(), "it fits none of the alternatives".into())),
        }
    }

    fn of_leaf(&mut self, shape: &Shape, value: &Value) -> Misfit {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if let Some(why) = own_misfit(shape, value) {
            return Some((String::new(), why));
        }
        let mut below = |step: &dyn std::fmt::Display, id, value| {
            self.of(id, value)
                .map(|(path, why)| (format!("/{step}{path}"), why))
        };
        match value {
            Value::Array(items) => items
                .iter()
                .enumerate()
                .find_map(|(place, item)| below(&place, shape.item(place), item)),
            Value::Object(members) => members
                .iter()
                .find_map(|(name, member)| below(name, shape.property(name)?.shape, member)),
            _ => None,
        }
    }
}

/// Leaving aside its items and the values of its properties.
pub(super) fn own_misfit(shape: &Shape, value: &Value) -> Option<String> {
    let types = Types::of(value);
    if !shape.types.has(types) {
        return Some(format!("want {}, but got {types}", shape.types));
    }
    if shape.values.is_some() && !shape.lists(&as_json(value)) {
        return Some("it is none of the listed values".into());
    }
    let measure = match value {
        Value::String(text) => text.chars().count() as f64,
        Value::Array(items) => items.len() as f64,
        Value::Object(members) => members.len() as f64,
        _ => value.as_f64()?,
    };
    if let Some(bound) = shape.bounds_on(types).find(|bound| !bound.admits(measure)) {
        return Some(format!(
            "it does not meet {}",
            bound.to_string().replace('`', "")
        ));
    }
    let mut always_there = shape.properties.iter().filter(|property| {
        property.is_required && !property.is_read_only && !property.is_write_only
    });
    let missing =
        always_there.find(|property| value.is_object() && value.get(&property.name).is_none())?;
    Some(format!("missing property '{}'", missing.name))
}
