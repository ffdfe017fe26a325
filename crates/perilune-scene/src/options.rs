//! What a caller can change about a load.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use perilune_frames::Setting;

use crate::asset::{BUNDLE_SCHEME, tidy};
use crate::{Asset, Bundle};

/// Where assets are found, and which values to replace.
#[derive(Clone, Default)]
pub struct LoadOptions {
    /// The folder that each URL scheme stands for: `lunco://x` is `x` in `lunco`'s folder.
    pub asset_roots: Vec<(String, PathBuf)>,
    /// Values that beat every layer's, in memory only. The last for an attribute wins.
    pub overrides: Vec<Override>,
    /// What `perilune://` stands for.
    pub bundle: Bundle,
}

impl LoadOptions {
    /// The asset that `reference` names when it is written in `anchor`, or why it names none.
    pub fn locate(&self, reference: &str, anchor: &Asset) -> Result<Asset, String> {
        if let Some((package, members)) =
            reference.strip_suffix(']').and_then(|inner| inner.split_once(".usdz["))
        {
            let package = self.locate(&format!("{package}.usdz"), anchor)?;
            return Ok(members.trim_end_matches(']').split('[').fold(package, Asset::member));
        }
        let Some((scheme, rest)) = reference.split_once("://") else {
            return Ok(locate_path(reference, anchor));
        };
        match self
            .asset_roots
            .iter()
            .rfind(|(root, _)| root.trim_end_matches([':', '/']).eq_ignore_ascii_case(scheme))
        {
            Some((_, folder)) => Ok(Asset::File(tidy(&folder.join(rest.trim_start_matches('/'))))),
            None if scheme == BUNDLE_SCHEME => {
                Ok(Asset::Bundled { bundle: self.bundle, name: rest.to_owned() })
            }
            None if scheme == "file" => Ok(Asset::File(rest.into())),
            None => {
                Err(format!("no folder stands for `{scheme}://`; give {} {scheme}=DIR", Setting::AssetRoots))
            }
        }
    }
}

/// In a package, a path with no leading dot may also count from the root layer's folder.
fn locate_path(path: &str, anchor: &Asset) -> Asset {
    let beside = anchor.sibling(path);
    match anchor {
        Asset::Packaged { package, .. } if !path.starts_with('.') && !beside.exists() => {
            (**package).clone().root_layer().map_or(beside, |root| root.sibling(path))
        }
        _ => beside,
    }
}

impl fmt::Debug for LoadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("LoadOptions");
        fields
            .field("asset_roots", &self.asset_roots)
            .field("overrides", &self.overrides)
            .finish_non_exhaustive()
    }
}

/// A new value for one attribute, written `/Prim.attribute=value`.
///
/// The value is spelt as in a usda file, but the quotes around text, the `@` signs around a path
/// and the brackets around a vector or a list may be left out. A relationship takes prims' paths.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    /// The prim's path.
    pub prim: String,
    /// The attribute's name.
    pub attribute: String,
    /// The new value, as typed.
    pub value: String,
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts =
            text.split_once('=').and_then(|(target, value)| Some((target.trim().split_once('.')?, value)));
        match parts {
            Some(((prim, attribute), value)) if prim.starts_with('/') && !attribute.is_empty() => Ok(Self {
                prim: prim.to_owned(),
                attribute: attribute.to_owned(),
                value: value.trim().to_owned(),
            }),
            _ => Err(format!("`{text}` is not an override; write one as `/Prim.attribute=value`")),
        }
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}={}", self.prim, self.attribute, self.value)
    }
}
