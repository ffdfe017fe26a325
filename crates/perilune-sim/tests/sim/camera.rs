//! What scene tests cannot see of the camera: its entity, its grid, its lens and its settings file.

use bevy::prelude::*;
use big_space::prelude::FloatingOrigin;
use perilune_frames::BodyId;
use perilune_sim::{
    ActiveCamera, FrameGrids, FramePose, Frames, MissionOptions, Simulation,
    camera::{
        self, AnimateOrbitCameraDirection, BodyName, CameraInputSettings, CameraState, Lens, Look,
        LookThrough, OrbitBody, OrbitalView, SetSetting, SettingsFile, Zoom,
    },
};

use super::{TestResult, at, mission, simulation, sited};

fn scene(body: &str) -> String {
    sited(10.0, 20.0, "2027-03-01", body)
}

fn active<C: Component + Clone>(simulation: &mut Simulation) -> TestResult<C> {
    let world = simulation.world_mut();
    Ok(world.query_filtered::<&C, (With<ActiveCamera>, Without<FloatingOrigin>)>().single(world)?.clone())
}

fn orbit(body: BodyId) -> OrbitBody {
    OrbitBody { body: BodyName(body), duration_s: Some(0.0) }
}

#[test]
fn the_camera_migrates_to_the_grid_of_its_rig() -> TestResult {
    let mut simulation = simulation(&scene(""))?;
    let frames = simulation.world().resource::<Frames>().clone();
    for (clearance_m, frame) in [(5e4, frames.inertial(BodyId::MOON)?), (50.0, frames.fixed(BodyId::MOON)?)] {
        simulation.send(Zoom { clearance_m, duration_s: None })?;
        simulation.wait(2.0);
        simulation.present();
        assert_eq!(active::<FramePose>(&mut simulation)?.frame, frame);
        let parent = active::<ChildOf>(&mut simulation)?.parent();
        assert_eq!(Some(parent), simulation.world().resource::<FrameGrids>().get(frame));
    }
    Ok(())
}

#[test]
fn each_pose_of_an_animation_is_published() -> TestResult {
    let mut simulation = simulation(&scene(""))?;
    assert_eq!(simulation.world().resource::<OrbitalView>().body, None);
    simulation.send(orbit(BodyId::EARTH))?;
    simulation.send(AnimateOrbitCameraDirection { yaw_deg: 90.0, pitch_deg: 0.0, duration_s: Some(0.5) })?;
    for _ in 0..30 {
        simulation.step();
        let (view, pose) =
            (*simulation.world().resource::<OrbitalView>(), active::<FramePose>(&mut simulation)?.pose);
        assert_eq!(view.body, Some(BodyId::EARTH));
        assert!((view.direction * view.distance_m).distance(pose.translation) < 1e-6);
    }
    assert!(simulation.world().resource::<OrbitalView>().direction.abs_diff_eq(glam::DVec3::Y, 1e-12));
    Ok(())
}

#[test]
fn unloading_forgets_the_saved_views() -> TestResult {
    let mut simulation = simulation(&scene(""))?;
    let saved = |simulation: &Simulation| {
        simulation.world().resource::<CameraState>().history().bodies().collect::<Vec<_>>()
    };
    simulation.send(orbit(BodyId::EARTH))?;
    simulation.send(orbit(BodyId::MOON))?;
    simulation.send(Look { yaw_deg: 5.0, pitch_deg: 0.0 })?;
    simulation.send(orbit(BodyId::EARTH))?;
    assert_eq!(saved(&simulation), [BodyId::MOON], "only the Moon's view was chosen");

    simulation.load(mission(&scene(""), &MissionOptions::default())?)?;
    assert_eq!(saved(&simulation), []);
    active::<FramePose>(&mut simulation).map(drop)
}

#[test]
fn the_lens_is_the_authored_one_or_the_users() -> TestResult {
    let cameras = format!(
        "def Xform \"Rig\" {{\ndef Camera \"Buried\" {{\n{}\n}}\n}}\n\
         def Camera \"Long\" {{\nfloat focalLength = 200\nfloat horizontalAperture = 36\n}}",
        at(0.0, -3.0, 0.0)
    );
    let mut simulation = simulation(&scene(&cameras))?;
    let lens = active::<Lens>(&mut simulation)?;
    assert!(lens.prim.is_some() && (lens.camera.horizontal_fov_rad().to_degrees() - 10.2855).abs() < 1e-4);

    simulation.send(LookThrough { path: "/Site/Rig/Buried".into(), duration_s: None })?;
    assert!(
        simulation
            .warnings()
            .iter()
            .any(|warning| warning.contains("/Site/Rig/Buried: the camera is 3.00 m underground"))
    );

    simulation.send(Look::default())?;
    let lens = active::<Lens>(&mut simulation)?;
    assert!(lens.prim.is_none() && (lens.camera.vertical_fov_rad().to_degrees() - 45.0).abs() < 1e-9);
    Ok(())
}

#[test]
fn a_starting_camera_that_does_not_exist_fails_the_load() {
    let refusal = simulation(&scene("rel perilune:camera = </Site/Eye>\ndef Camera \"Eyes\" {\n}")).err();
    assert!(refusal.is_some_and(|error| error.to_string().contains("did you mean `/Site/Eyes`")));
}

fn with_settings_file(path: &std::path::Path) -> TestResult<Simulation> {
    let mut simulation = simulation(&scene(""))?;
    simulation.world_mut().insert_resource(SettingsFile(Some(path.to_owned())));
    Ok(simulation)
}

fn set(name: &str, value: f64, persist: bool) -> SetSetting {
    SetSetting { name: name.into(), value: value.into(), persist }
}

#[test]
fn only_what_is_persisted_reaches_a_run_that_asks_for_it() -> TestResult {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("new/camera.toml");
    let mut first = with_settings_file(&path)?;
    first.send(set("surface_mode_disengage_altitude_m", 9000.0, false))?;
    assert!(!path.exists());
    first.send(set("zoom_step", 2.0, true))?;
    assert!(
        first.send(set("surface_mode_engage_altitude_m", 5000.0, true)).is_err(),
        "the file would be invalid"
    );
    assert_eq!(std::fs::read_to_string(&path)?, "version = 1\nzoom_step = 2.0\n");

    let mut second = with_settings_file(&path)?;
    assert_eq!(*second.world().resource::<CameraInputSettings>(), CameraInputSettings::default());
    camera::load_settings(second.world_mut())?;
    assert_eq!(
        *second.world().resource::<CameraInputSettings>(),
        CameraInputSettings { zoom_step: 2.0, ..default() }
    );
    Ok(())
}

#[test]
fn a_broken_settings_file_is_reported_and_left_alone() -> TestResult {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("camera.toml");
    let mut simulation = with_settings_file(&path)?;
    for (text, cause) in [
        ("zoom_step = = 2", "line 1"),
        ("version = 2", "its version is 2"),
        ("zoom_stepp = 2", "did you mean `zoom_step`"),
        ("zoom_step = nan", "a finite number"),
        ("surface_mode_disengage_altitude_m = 1000", "must be above"),
    ] {
        std::fs::write(&path, text)?;
        for result in
            [camera::load_settings(simulation.world_mut()), simulation.send(set("zoom_step", 3.0, true))]
        {
            let message = result.err().ok_or(text)?.to_string();
            assert!(message.contains("camera.toml") && message.contains(cause), "{message}");
        }
        assert_eq!(std::fs::read_to_string(&path)?, text);
        assert_eq!(*simulation.world().resource::<CameraInputSettings>(), CameraInputSettings::default());
    }

    // As Notepad saves it, with the two altitudes in the order that is invalid on the way.
    let typed =
        "\u{feff}surface_mode_engage_altitude_m = 5000\r\nsurface_mode_disengage_altitude_m = 8e3\r\n";
    std::fs::write(&path, typed)?;
    camera::load_settings(simulation.world_mut())?;
    assert_eq!(simulation.world().resource::<CameraInputSettings>().surface_mode_engage_altitude_m, 5000.0);
    Ok(())
}
