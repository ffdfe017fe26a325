//! The buffers and images of a model, inside its file or beside it.

use std::borrow::Cow;

use gltf::buffer::{Data, Source};

use crate::{Asset, LoadOptions};

/// Where a model's buffers and images come from.
pub(super) struct Resources<'a> {
    pub file: &'a Asset,
    pub options: &'a LoadOptions,
    pub buffers: Vec<Cow<'a, [u8]>>,
}

impl Resources<'_> {
    /// The asset that a URI names.
    pub fn locate(&self, uri: &str) -> Result<Asset, String> {
        let path = urlencoding::decode(uri).unwrap_or(uri.into());
        self.options.locate(&path, self.file)
    }

    pub fn view(&self, view: &gltf::buffer::View<'_>) -> Result<&[u8], String> {
        let bytes = self
            .buffers
            .get(view.buffer().index())
            .and_then(|buffer| buffer.get(view.offset()..)?.get(..view.length()));
        bytes.ok_or_else(|| {
            format!("buffer view {} runs past the end of its buffer; export the model again", view.index())
        })
    }
}

/// The bytes of a `data:` URI.
pub(super) fn inline_bytes(uri: &str) -> Option<Result<Vec<u8>, String>> {
    let read = || {
        Data::from_source(Source::Uri(uri), None)
            .map(|data| data.0)
            .map_err(|error| format!("its embedded data is damaged: {error}"))
    };
    uri.starts_with("data:").then(read)
}
