//! The loaded kernels, and the questions they answer.

use std::{
    fmt,
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use glam::DVec3;
use perilune_frames::{BodyId, Diagnostic};

use crate::{
    Epoch, SkyError, SkySample,
    kernels::{Body, Catalogue, Loader},
};

static BUILT_IN: LazyLock<Result<Arc<Catalogue>, SkyError>> = LazyLock::new(|| catalogue(&[]));

/// Positions and orientations from SPICE kernels. A clone shares the data.
#[derive(Clone)]
pub struct Ephemeris {
    catalogue: Arc<Catalogue>,
}

impl Ephemeris {
    /// The built-in kernels, then the given SPKs, binary and text PCKs, FKs and meta-kernels. As in
    /// SPICE, what is loaded later has priority.
    pub fn load(extra_kernels: &[PathBuf]) -> Result<Self, SkyError> {
        let catalogue = if extra_kernels.is_empty() { BUILT_IN.clone() } else { catalogue(extra_kernels) };
        Ok(Self { catalogue: catalogue? })
    }

    /// What in the kernels is not used, and why.
    pub fn warnings(&self) -> &[String] {
        self.catalogue.warnings.texts()
    }

    /// What in the kernels is not used, and why, each with its code and place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.catalogue.warnings.diagnostics()
    }

    /// The kernels, in the order loaded.
    pub fn sources(&self) -> Vec<String> {
        self.catalogue.sources.clone()
    }

    /// The first and last epochs that can be sampled. Users' kernels may leave gaps between them.
    pub fn span(&self) -> (Epoch, Epoch) {
        self.catalogue.coverage.bounds()
    }

    /// Succeeds if every epoch from `from` to `to` can be sampled.
    pub fn check_span(&self, from: Epoch, to: Epoch) -> Result<(), SkyError> {
        self.catalogue.coverage.first_outside(from, to).map_or(Ok(()), |epoch| Err(self.out_of_span(epoch)))
    }

    /// Every body, by ascending id.
    pub fn bodies(&self) -> &[Body] {
        &self.catalogue.bodies
    }

    /// One of [`bodies`](Self::bodies).
    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.catalogue.body(id)
    }

    /// The geometric position and velocity of any SPK object from any other, in metres and ecliptic
    /// J2000 axes. It is summed only as far as their nearest common centre.
    pub fn state(&self, target: BodyId, centre: BodyId, epoch: Epoch) -> Result<(DVec3, DVec3), SkyError> {
        let state = self.catalogue.chains().relative(target, centre, epoch)?;
        Ok((state.position_m, state.velocity_mps))
    }

    /// Every object that an SPK gives, spacecraft and barycentres included, by ascending id.
    pub fn objects(&self) -> Vec<BodyId> {
        self.catalogue.objects()
    }

    /// The first and last epochs at which an SPK gives this object, if any does.
    pub fn object_span(&self, object: BodyId) -> Option<(Epoch, Epoch)> {
        self.catalogue.object_coverage(object).map(|coverage| coverage.bounds())
    }

    /// The sky at an epoch.
    pub fn sample(&self, epoch: Epoch) -> Result<SkySample, SkyError> {
        SkySample::new(&self.catalogue, epoch).map_err(|error| match error {
            SkyError::NotCovered { .. } => self.out_of_span(epoch),
            other => other,
        })
    }

    pub(crate) fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    fn out_of_span(&self, epoch: Epoch) -> SkyError {
        SkyError::OutOfSpan { epoch, covered: self.catalogue.coverage.to_string() }
    }
}

impl fmt::Debug for Ephemeris {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ephemeris").field("sources", &self.catalogue.sources).finish_non_exhaustive()
    }
}

fn catalogue(extra_kernels: &[PathBuf]) -> Result<Arc<Catalogue>, SkyError> {
    let mut loader = Loader::built_in()?;
    for path in extra_kernels {
        loader.add_file(path)?;
    }
    Catalogue::new(loader).map(Arc::new)
}
