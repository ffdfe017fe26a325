//! The live view's frames, which reach the renderer through big_space.

use bevy::{camera::RenderTargetInfo, prelude::*};
use big_space::prelude::Stationary;
use perilune_render::{Frame, Gpu, Look, Renderer};
use perilune_sim::{FramePose, SetClockRate};
use perilune_view::{DrawPlugin, NextFrame, Streaming, WorldView};

use super::*;

fn watched(usda: &str) -> TestResult<Simulation> {
    let mut simulation = load(tempfile::tempdir()?.path(), usda, |app| _ = app.add_plugins(DrawPlugin))?;
    let mut camera = Camera::default();
    camera.computed.target_info =
        Some(RenderTargetInfo { physical_size: UVec2::splat(SIDE), scale_factor: 1.0 });
    simulation.world_mut().spawn((WorldView, camera));
    Ok(simulation)
}

fn streamed(simulation: &mut Simulation) -> TestResult<Frame> {
    simulation.present();
    while !simulation.world().resource::<Streaming>().is_finished() {
        std::thread::sleep(std::time::Duration::from_millis(5));
        simulation.present();
    }
    Ok(simulation.world().resource::<NextFrame>().frame().ok_or("no frame")?.clone())
}

fn draw(frame: &Frame, layer: Layer) -> TestResult<Picture> {
    let look = Look { layer, samples: 2, stars: false, shadow_texels: 512, ..frame.look };
    Ok(Renderer::new(Gpu::headless()?).capture(&Frame { look, ..frame.clone() })?)
}

/// A mast with a part a centimetre thick, and a camera 3 m from it.
fn lander(x_m: f64) -> String {
    format!(
        r#"def Xform "Far" {{
            {}
            {}
            def Sphere "Tank" {{
                double radius = 0.5
                {}
                def Cube "Vane" {{
                    {}
                }}
            }}
        }}"#,
        at(x_m, 0.0, -x_m),
        camera([0.3, 1.0, 3.0], [-10.0, 5.0, 0.0]),
        at(0.0, 0.5, 0.0),
        placed([0.0, 0.6, 0.2], [20.0, 30.0, 0.0], [0.6, 0.005, 0.3])
    )
}

#[test]
fn a_scene_a_million_kilometres_out_looks_as_it_does_at_the_origin() -> TestResult {
    let (mut near, mut far) = (watched(&unsited(&lander(0.0)))?, watched(&unsited(&lander(1e9)))?);
    let expected = take(&mut near, Layer::Colour)?.picture;
    assert!(pixels().filter(|&(x, y)| colour(&expected, x, y)[1] > 40).count() > 300);
    assert_eq!(differing(&expected, &take(&mut far, Layer::Colour)?.picture, 2), 0);
    assert_eq!(differing(&expected, &draw(&streamed(&mut far)?, Layer::Colour)?, 2), 0);
    Ok(())
}

#[test]
fn nothing_jitters_beside_a_lander_at_full_speed() -> TestResult {
    let mut simulation = watched(&sited(-85.0, 31.0, "2027-03-01", &lander(40.0)))?;
    simulation.send(SetClockRate { rate: 100_000.0 })?;
    let first = streamed(&mut simulation)?;
    for _ in 0..300 {
        simulation.step();
        simulation.present();
    }
    let last = streamed(&mut simulation)?;
    assert!(
        first.sky.sun.centre_m.angle_between(last.sky.sun.centre_m) > 1.0,
        "the Sun has gone a fifth of the way round"
    );
    assert_eq!(draw(&first, Layer::Depth)?, draw(&last, Layer::Depth)?);
    Ok(())
}

#[test]
fn tiles_are_stationary_and_lie_where_f64_puts_them() -> TestResult {
    let mut simulation = watched(&sited(
        20.0,
        -140.0,
        "2027-03-01",
        &lander(900.0).replace("def Xform \"Far\" {", "def Xform \"Far\" {\nbool perilune:onGround = 1"),
    ))?;
    let frame = streamed(&mut simulation)?;
    let tiles = frame.ground.as_ref().ok_or("no ground")?.ground.tiles().len();
    let world = simulation.world_mut();
    assert_eq!(world.query_filtered::<(), (With<FramePose>, With<Stationary>)>().iter(world).count(), tiles);

    let (live, still) = (draw(&frame, Layer::Depth)?, take(&mut simulation, Layer::Depth)?.picture);
    let ground: Vec<_> = pixels().filter(|&(_, y)| y > 36).collect();
    let mut snapped = 0;
    for &(x, y) in &ground {
        let [live_m, still_m, above_m] = [(&live, y), (&still, y), (&still, y - 1)]
            .map(|(picture, y)| picture.number(x, y).unwrap_or_default());
        // Vulkan lets a driver snap vertices to a sixteenth of a pixel, so rounding may move a few by that much.
        let (apart_m, snap_m) = ((live_m - still_m).abs(), (above_m - still_m).abs() / 16.0);
        assert!(live_m > 0.0 && apart_m < 1e-3 + snap_m, "at {x}, {y}: {live_m} and {still_m}");
        snapped += usize::from(apart_m >= 1e-3);
    }
    assert!(snapped < ground.len() / 10, "{snapped} pixels are a millimetre or more apart");
    Ok(())
}

#[test]
fn the_view_empties_on_unloading_and_returns_on_reloading() -> TestResult {
    let mut simulation = watched(&sited(0.0, 0.0, "2027-02-19", &lander(0.0)))?;
    let (before, mission) = (draw(&streamed(&mut simulation)?, Layer::Depth)?, simulation.mission().clone());
    perilune_sim::unload(simulation.world_mut());
    simulation.present();
    assert!(
        simulation.world().resource::<NextFrame>().frame().is_none()
            && !simulation.world().resource::<Streaming>().is_finished()
    );
    simulation.load(mission)?;
    assert_eq!(before, draw(&streamed(&mut simulation)?, Layer::Depth)?);
    Ok(())
}
