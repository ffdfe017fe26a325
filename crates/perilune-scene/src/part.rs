//! Which part of a file an entity is made of.

/// The part of an asset to load as an entity.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// Its default prim, or a whole model.
    Default,
    /// A top-level prim, or a model's node or mesh.
    Named(&'a str),
}

impl<'a> Part<'a> {
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Default => None,
            Self::Named(name) => Some(name),
        }
    }
}
