//! Conversions between a type of the model and its stored twin.

use std::collections::BTreeMap;

use crate::contract::Reached;
use crate::reading::HoleKind;
use crate::report::{
    Edit, FaultKind, LevelState, Outcome, PageKind, Pillar, Reason, SubjectKind, Text,
};
use crate::sketch::Sketch;
use crate::web::agents::Purpose;

pub trait Twin<Model> {
    fn store(model: &Model) -> Self;
    fn open(self) -> Model;
}

/// For values that are stored as they are. Each enum among them spells out the name of every variant.
macro_rules! own_twin {
    ($($type:ty),+) => {$(
        impl Twin<$type> for $type {
            fn store(model: &Self) -> Self {
                model.clone()
            }

            fn open(self) -> Self {
                self
            }
        }
    )+};
}

own_twin!(bool, u8, u16, u32, u64, usize, f64, String, Text, BTreeMap<Pillar, Option<f64>>);
own_twin!(
    Edit,
    HoleKind,
    Reached,
    FaultKind,
    LevelState,
    Outcome,
    PageKind,
    Purpose,
    Reason,
    SubjectKind
);

impl Twin<Sketch> for String {
    fn store(sketch: &Sketch) -> Self {
        sketch.to_text()
    }

    fn open(self) -> Sketch {
        Sketch::from_text(&self)
    }
}

impl<Model, Stored: Twin<Model>> Twin<Vec<Model>> for Vec<Stored> {
    fn store(model: &Vec<Model>) -> Self {
        model.iter().map(Stored::store).collect()
    }

    fn open(self) -> Vec<Model> {
        self.into_iter().map(Stored::open).collect()
    }
}

impl<Model, Stored: Twin<Model>> Twin<Option<Model>> for Option<Stored> {
    fn store(model: &Option<Model>) -> Self {
        model.as_ref().map(Stored::store)
    }

    fn open(self) -> Option<Model> {
        self.map(Stored::open)
    }
}

impl<Model, Stored: Twin<Model>> Twin<[Model; 2]> for [Stored; 2] {
    fn store(model: &[Model; 2]) -> Self {
        model.each_ref().map(Stored::store)
    }

    fn open(self) -> [Model; 2] {
        self.map(Stored::open)
    }
}

/// Declares stored structs that have the fields of a model's, with both conversions. If the model's fields change, this
/// stops compiling, and the format does not change unseen.
macro_rules! twins {
    ($($(#[$meta:meta])* $name:ident for $model:ty { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ })+) => {$(
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* $field: $type,)+
        }

        impl Twin<$model> for $name {
            fn store(model: &$model) -> Self {
                Self { $($field: Twin::store(&model.$field),)+ }
            }

            fn open(self) -> $model {
                type Model = $model;
                Model { $($field: self.$field.open(),)+ }
            }
        }
    )+};
}
pub(super) use twins;
