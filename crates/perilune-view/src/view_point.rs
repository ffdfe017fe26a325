//! Where a picture is taken from, and the sky and ground that follow from that.

use bevy::prelude::*;
use glam::{DVec2, DVec3};
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_render::{Detail, Frame, GroundRequest, GroundView, Lamp, Lens, Look, Object, Sky};
use perilune_scene::{Content, LightKind};
use perilune_sim::{
    FramePose, Frames, Mission, PrimRef, SitePose, camera,
    physics::{SiteSoil, WheelTracks},
};

/// What the brightest light of a scene without a site is scaled to: daylight, to a camera that has no Sun.
const KEY_LIGHT_LUX: f64 = 90.0;

/// A camera as it is drawn. A window keeps the active camera's as a resource.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct ViewPoint {
    /// In the camera's own frame, where it is most precise.
    pub placed: FramePose,
    /// In the site frame.
    pub in_site: Pose,
    /// In the fixed frame of the site's body, if the scene has a site.
    pub in_body: Option<Pose>,
    /// Its projection.
    pub lens: Lens,
    /// How far through the last step it looks: 1, unless a window draws between ticks.
    pub(crate) share: f64,
}

impl ViewPoint {
    pub(crate) fn new(world: &World, placed: FramePose, lens: Lens) -> Result<Self, Diagnostic> {
        let frames = world.resource::<Frames>();
        let in_body = world
            .resource::<Mission>()
            .site
            .map(|site| frames.fixed(site.body).and_then(|fixed| frames.express(placed, fixed)));
        let in_site = frames.express(placed, frames.site)?;
        Ok(Self { placed, in_site, in_body: in_body.transpose()?, lens, share: 1.0 })
    }

    /// Where a point of the site frame is seen, in pixels from the top left, unless it is behind the camera.
    pub fn project(&self, point_m: DVec3) -> Option<DVec2> {
        self.lens.project(self.in_site.inverse_transform_point(point_m))
    }

    /// The origin and unit direction of what a pixel sees, in the site frame.
    pub fn ray(&self, pixel: DVec2) -> (DVec3, DVec3) {
        let (origin, direction) = self.lens.ray(pixel);
        (self.in_site.transform_point(origin), self.in_site.rotation * direction)
    }

    pub(crate) fn over_ground(&self, detail: Detail) -> Option<GroundRequest> {
        self.in_body.map(|camera| GroundRequest { camera, lens: self.lens, detail })
    }

    /// The frame that holds `ground` and `objects`, under the tick's one celestial sample.
    pub(crate) fn frame(
        &self,
        world: &mut World,
        look: Look,
        mut ground: Option<GroundView>,
        objects: Vec<Object>,
    ) -> Result<Frame, Diagnostic> {
        let mut lamps = self.lamps(world);
        let mission = world.resource::<Mission>();
        if let Some((view, site)) = ground.as_mut().zip(mission.site) {
            if world.resource::<SiteSoil>().0.is_some() {
                view.add_soil_texture();
            }
            view.press_tracks(&world.resource::<WheelTracks>().0, site.pose);
        }
        let sky = match mission.site.zip(self.in_body) {
            Some((site, camera)) => {
                // A distant light stands for the Sun in other programs; here the ephemeris aims it.
                lamps.retain(|lamp| !is_distant(lamp));
                Sky::from_sample(world.resource::<perilune_sim::Sky>(), &mission.ephemeris, site.body, camera)
                    .ok_or_else(|| {
                        Diagnostic::new(
                            Code::NotCovered,
                            format!("the kernels do not place {} at this epoch", site.body),
                        )
                    })?
            }
            None => self.studio(&mut lamps),
        };
        Ok(Frame { lens: self.lens, look, sky, ground, objects, lamps, lines: Vec::new() })
    }

    fn lamps(&self, world: &mut World) -> Vec<Lamp> {
        let mut prims = world.query::<(&PrimRef, &SitePose)>();
        let lamps = prims.iter(world).filter_map(|(prim, pose)| match prim.content {
            Content::Light(light) if prim.visible && light.intensity > 0.0 => {
                Some(Lamp { light, pose: pose.at(self.share).relative_to(self.in_site) })
            }
            _ => None,
        });
        lamps.collect()
    }

    /// Without a site, the brightest distant light casts the shadows. With no light at all, one is lent.
    fn studio(&self, lamps: &mut Vec<Lamp>) -> Sky {
        let into_camera = self.in_site.rotation.conjugate();
        let distant = lamps.iter().enumerate().filter(|(_, lamp)| is_distant(lamp));
        let brightest = distant
            .max_by(|(_, a), (_, b)| a.light.intensity.total_cmp(&b.light.intensity))
            .map(|(index, _)| index);
        let Some(Lamp { light, pose }) = brightest.map(|index| lamps.swap_remove(index)) else {
            let colour = Vec3::splat(if lamps.is_empty() { 1.0 } else { 0.1 });
            return Sky::lit_from(
                DVec3::new(-0.4, 0.6, 0.7).normalize(),
                2.0,
                colour,
                into_camera * DVec3::Y,
            );
        };
        for lamp in lamps {
            lamp.light.intensity *= KEY_LIGHT_LUX / light.intensity;
        }
        let angle_deg = if let LightKind::Distant { angle_deg } = light.kind { angle_deg } else { 0.0 };
        Sky::lit_from(
            pose.rotation * light.aim * DVec3::Z,
            angle_deg,
            light.colour.into(),
            into_camera * DVec3::Y,
        )
    }
}

fn is_distant(lamp: &Lamp) -> bool {
    matches!(lamp.light.kind, LightKind::Distant { .. })
}

/// An authored camera keeps its width of view whatever the picture's shape; a rig keeps its height.
pub(crate) fn fit_lens(lens: &camera::Lens, size: UVec2) -> Lens {
    match lens.prim {
        Some(_) => Lens::of_camera(size, &lens.camera),
        None => Lens::with_vertical_fov(size, lens.camera.vertical_fov_rad()),
    }
}
