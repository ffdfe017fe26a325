//! Soil under wheels and pads, where the scene names one. Every other contact stays with Avian.

mod authoring;
mod fitting;
mod surfaces;

use bevy::prelude::*;
use perilune_terrain::soil::{SoilMap, Tracks};

pub(super) use self::{
    authoring::{ATTRIBUTES, adopt, place_patches},
    fitting::fit,
};

/// The site's soil with its patches, or none if the ground is rigid.
#[derive(Resource, Default)]
pub struct SiteSoil(pub Option<SoilMap>);

/// The ruts that wheels have left in the soil, in the site frame.
#[derive(Resource, Default)]
pub struct WheelTracks(pub Tracks);
