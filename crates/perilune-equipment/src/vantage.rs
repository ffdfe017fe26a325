//! The skyline that an instrument keeps while it stands still.

use std::sync::Arc;

use bevy::prelude::Component;
use glam::DVec3;
use perilune_core::{Mission, Stage};
use perilune_survey::Lookout;

/// The view from a point of the site frame. The skyline is kept for as long as the point stays put.
#[derive(Component, Default)]
pub struct Vantage(Option<(DVec3, Arc<Lookout>)>, Option<Box<Lookout>>);

impl Vantage {
    /// The lookout at `point_m`; there is none in a scene without a site.
    pub fn at(&mut self, mission: &Mission, point_m: DVec3) -> Option<&Lookout> {
        if self.kept_at(point_m).is_none() {
            self.0 = Some((point_m, mission.lookout(point_m)?));
        }
        self.0.as_ref().map(|(_, lookout)| &**lookout)
    }

    /// The lookout at `point_m`, which takes its skyline from the ends of a route's stage if it is on one.
    pub(crate) fn along(
        &mut self,
        mission: &Mission,
        point_m: DVec3,
        stage: Option<Stage>,
    ) -> Option<&Lookout> {
        let Some(Stage { ends, share }) = stage else { return self.at(mission, point_m) };
        let [behind, ahead] = ends.map(|end| mission.lookout(end.translation));
        let eye_fixed_m = mission.site?.pose.transform_point(point_m);
        Some(self.1.insert(Box::new(Lookout::passing([behind?, ahead?], share, eye_fixed_m))))
    }

    /// The lookout that is kept, if it is at this point.
    pub(crate) fn kept_at(&self, point_m: DVec3) -> Option<&Arc<Lookout>> {
        self.0.as_ref().filter(|(kept_m, _)| *kept_m == point_m).map(|(_, lookout)| lookout)
    }
}
