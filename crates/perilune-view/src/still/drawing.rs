//! Draws the layers of one moment, which share its frames and its ground.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::*;
use perilune_core::choice;
use perilune_frames::{Diagnostic, Pose};
use perilune_render::{
    Detail, Frame, Gpu, GroundBuilder, GroundView, Layer, Look, Picture, Renderer,
    measure::{Drawing, Hapke, Measured, Optics, Quantity, trace_sunlight, unfold_normal},
};
use perilune_sim::{Clock, FramePose, Mission, PrimIndex, PrimRef, SitePose, sensors::Detector};
use perilune_terrain::Terrain;

use super::{
    Caption, Channel, Shot, Still, Take, Values, camera::Mount, files::Pixels, labels::label_all,
    lettering::burn_in,
};
use crate::{ViewPoint, drawn_prims};

/// The ground that one picture leaves for the next.
#[derive(Resource, Default)]
pub(super) struct StillGround(Option<(Arc<Terrain>, GroundBuilder)>);

/// Every simulation in the process shares it, so a suite of tests compiles the shaders once.
static RENDERER: Mutex<Option<Renderer>> = Mutex::new(None);

/// One moment as a camera sees it.
pub(super) struct Sitting {
    mount: Mount,
    optics: Optics,
    /// One for each of the optics' views.
    frames: Vec<Frame>,
    gpu: Gpu,
    /// The drawings that class and instance layers share, as do radiance and counts.
    kept: Vec<(Quantity, Arc<Measured>)>,
}

impl Sitting {
    pub fn new(world: &mut World, take: &Take) -> Result<Self, Diagnostic> {
        let (mount, gpu) = (Mount::of(world, take)?, Gpu::headless()?);
        let (placed, ideal) = (mount.view.placed, mount.view.lens);
        let optics =
            mount.intrinsics.map_or_else(|| Optics::ideal(ideal), |own| Optics::calibrated(ideal, &own));
        let shot = Shot { samples: optics.samples_for(take.shot.samples), ..take.shot.clone() };
        let frames = optics.views().iter().map(|&(turn, lens)| {
            let view = ViewPoint::new(
                world,
                FramePose { pose: placed.pose * Pose::from_rotation(turn), ..placed },
                lens,
            )?;
            frame(world, &view, &shot)
        });
        Ok(Self { frames: frames.collect::<Result<_, _>>()?, mount, optics, gpu, kept: Vec::new() })
    }

    fn draw(&self, quantity: Quantity) -> Result<Measured, Diagnostic> {
        let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
        let renderer = renderer.get_or_insert_with(|| Renderer::new(self.gpu.clone()));
        let views = self.frames.iter().zip(self.optics.views());
        let drawings = views.map(|(frame, &(turn, _))| renderer.measure(frame, Drawing { quantity, turn }));
        Ok(self.optics.gather(quantity, drawings.collect::<Result<_, _>>()?))
    }

    fn draw_once(&mut self, quantity: Quantity) -> Result<Arc<Measured>, Diagnostic> {
        if let Some((_, drawing)) = self.kept.iter().find(|(kept, _)| *kept == quantity) {
            return Ok(drawing.clone());
        }
        let drawing = Arc::new(self.draw(quantity)?);
        self.kept.push((quantity, drawing.clone()));
        Ok(drawing)
    }

    pub fn picture(&self, layer: Layer) -> Result<Picture, Diagnostic> {
        let first = self.frames.first().zip(self.optics.views().first());
        let Some((frame, turn, ground)) = first
            .and_then(|(it, view)| Some((it, view.0, it.ground.as_ref()?)))
            .filter(|_| layer == Layer::Sun)
        else {
            return Ok(Picture::of(layer, self.draw(Quantity::Layer(layer))?));
        };
        let mut shares = self.draw(Quantity::Unshaded)?;
        let sun_m = ground.camera.transform_point(frame.sky.sun.centre_m);
        let camera = ground.camera * Pose::from_rotation(turn.conjugate());
        trace_sunlight(
            &mut shares,
            &self.optics,
            ground.ground.terrain(),
            camera,
            (sun_m, frame.sky.sun.radius_m),
        );
        Ok(Picture::of(layer, shares))
    }

    pub fn caption(&self, world: &World, channel: Channel) -> Caption {
        Caption::new(world, &self.mount, channel)
    }

    pub fn still(&mut self, world: &World, channel: Channel, shows_utc: bool) -> Result<Still, Diagnostic> {
        let (size, mut caption, mut instances) =
            (self.mount.view.lens.size, self.caption(world, channel), Vec::new());
        let pixels = match (channel, channel.layer()) {
            (Channel::Colour, _) if shows_utc => {
                let mut drawing = self.draw(Quantity::Layer(Layer::Colour))?;
                let mut colours: Vec<_> = drawing
                    .numbers
                    .iter()
                    .map(|bits| [0, 1, 2].map(|part| bits.to_ne_bytes()[part]))
                    .collect();
                burn_in(&mut colours, size, &caption.clock_text());
                drawing.numbers = colours
                    .iter()
                    .map(|&[red, green, blue]| u32::from_ne_bytes([red, green, blue, u8::MAX]))
                    .collect();
                Pixels::Picture(Picture::of(Layer::Colour, drawing))
            }
            (_, Some(layer)) => {
                let picture = self.picture(layer)?;
                caption.describe(world, &picture);
                Pixels::Picture(picture)
            }
            (Channel::Normal, _) => {
                let Measured { numbers, depths_m, .. } = self.draw(Quantity::Normal)?;
                let normal = |(bits, depth_m): (u32, f32)| {
                    if depth_m > 0.0 { unfold_normal(bits).into() } else { [0.0; 3] }
                };
                Pixels::Values(Values::Vectors(numbers.into_iter().zip(depths_m).map(normal).collect()))
            }
            (Channel::Class | Channel::Instance, _) => {
                let drawing = self.draw_once(Quantity::Instance)?;
                let labelled =
                    label_all(world, &self.mount.view, &self.optics, &drawing, channel == Channel::Instance)?;
                caption.add_labels(&labelled);
                instances = labelled.instances;
                Pixels::Values(Values::Colours(labelled.colours))
            }
            _ => {
                let detector =
                    (channel == Channel::Raw).then(|| Detector::of(self.mount.prim.as_ref())).transpose()?;
                let drawing = self.draw_once(Quantity::Radiance(soil(world)?))?;
                let (radiances, clock) = (
                    drawing.numbers.iter().copied().map(f32::from_bits).collect::<Vec<_>>(),
                    world.resource::<Clock>(),
                );
                // Pictures of one tick from two places must not share their noise.
                let moment = [clock.epoch().et_s(), self.mount.view.in_site.translation.element_sum()]
                    .map(f64::to_bits);
                let number = clock.total_ticks() ^ moment[0].rotate_left(24) ^ moment[1].rotate_left(40);
                caption.detector = detector;
                Pixels::Values(match detector {
                    Some(detector) => Values::Counts(detector.expose(&radiances, number)),
                    None => Values::Numbers(radiances),
                })
            }
        };
        Ok(Still { channel, size, pixels, caption, instances })
    }
}

/// The soil that the site's `perilune:terrain:photometry` names.
fn soil(world: &World) -> Result<Hapke, Diagnostic> {
    let scene = &world.resource::<Mission>().scene;
    let root =
        scene.site.as_ref().and_then(|site| world.resource::<PrimIndex>().get(&scene.prim(site.prim).path));
    let named = |root| {
        choice(root, "perilune:terrain:photometry", [("highlands", Hapke::HIGHLANDS), ("mare", Hapke::MARE)])
    };
    root.and_then(|root| world.get::<PrimRef>(root)).map_or(Ok(Hapke::HIGHLANDS), named)
}

/// Any camera may be asked for at any point of a tick, so poses come straight from f64 rather than through the
/// floating origin, which follows only the active one.
fn frame(world: &mut World, view: &ViewPoint, shot: &Shot) -> Result<Frame, Diagnostic> {
    let place = |prim: EntityRef| {
        Some(prim.get::<SitePose>()?.now.pose.relative_to(view.in_site).to_affine().as_affine3a())
    };
    let objects = drawn_prims::objects(world, None, place);
    let shadow_texels = (2 * shot.size.max_element()).next_power_of_two().clamp(512, 4096);
    let look = Look {
        layer: shot.layer,
        exposure_ev: shot.exposure_ev,
        stars: shot.stars,
        samples: shot.samples,
        shadow_texels,
    };
    let ground = ground(world, view);
    Ok(Frame { lines: shot.guides.lines(world, view), ..view.frame(world, look, ground, objects)? })
}

fn ground(world: &mut World, view: &ViewPoint) -> Option<GroundView> {
    let mission = world.resource::<Mission>();
    let (body, terrain, viewpoint) =
        (mission.site?.body, mission.terrain.clone(), view.over_ground(Detail::still(view.lens.size))?);
    let kept = &mut world.resource_mut::<StillGround>().into_inner().0;
    kept.take_if(|(old, _)| !Arc::ptr_eq(old, &terrain));
    let (_, builder) = kept.get_or_insert_with(|| (terrain.clone(), GroundBuilder::new(terrain)));
    Some(GroundView::new(body, builder.build(&viewpoint), viewpoint.camera))
}
