//! The viewer without its window: egui is given made-up input, and its text is read back.

mod controls;
mod editing;
mod hud;
mod instruments;
mod pacing;
mod reloading;

use std::{cell::RefCell, fs, path::PathBuf, time::Duration};

use bevy::{camera::RenderTargetInfo, prelude::*};
use bevy_egui::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, pos2};
use glam::DVec3;
use perilune_scene::Asset;
use perilune_script::ScriptPlugin;
use perilune_sim::{Mission, MissionOptions, Simulation, TICK_S, camera};
use perilune_view::{
    DrawPlugin, DrawSettings, ViewPoint, WorldView,
    window::{self, Level, ViewerOptions, ViewerPlugin},
};

const SIZE: UVec2 = UVec2::new(1280, 720);
/// A point of the window that no card covers.
const OPEN_SKY: Pos2 = pos2(640.0, 200.0);

thread_local! {
    static REPORTS: RefCell<Vec<(Level, String)>> = const { RefCell::new(Vec::new()) };
}

/// A scene on the smooth Moon, at the middle of the near side on a morning, with these prims.
fn scene(prims: &str) -> String {
    format!(
        "#usda 1.0\n(metersPerUnit = 1\nupAxis = \"Y\")\ndef Xform \"Site\" {{\n\
         double perilune:site:latitude = 0\ndouble perilune:site:longitude = 0\n\
         token perilune:terrain:base = \"sphere\"\nstring perilune:clock:epoch = \"2027-01-18T00:00:00Z\"\n{prims}\n}}\n"
    )
}

struct Viewer {
    simulation: Simulation,
    ctx: egui::Context,
    folder: tempfile::TempDir,
    /// What the last frame wrote, and where.
    texts: Vec<(String, Pos2)>,
    is_focused: bool,
    has_closed: bool,
}

impl Viewer {
    fn new(scene: &str) -> Self {
        Self::with_files(&[("scene.usda", scene)])
    }

    /// Opens the first file, and draws two frames in no time.
    fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        for (name, text) in files {
            fs::write(folder.path().join(name), text).expect(name);
        }
        let source = Asset::File(folder.path().join(files[0].0));
        let mission = Mission::load(&source, &MissionOptions::default()).expect("the scene loads");
        let report =
            |level, text: &str| REPORTS.with_borrow_mut(|reports| reports.push((level, text.to_owned())));
        let plugins = (
            ScriptPlugin,
            DrawPlugin,
            ViewerPlugin(ViewerOptions { report, tick_budget: Duration::MAX, ..default() }),
        );
        let mut simulation =
            Simulation::with(mission.clone(), |app| _ = app.add_plugins(plugins)).expect("it runs");

        let (world, mut target) = (simulation.world_mut(), Camera::default());
        target.computed.target_info = Some(RenderTargetInfo { physical_size: SIZE, scale_factor: 1.0 });
        world.spawn((WorldView, target));
        world.resource_mut::<DrawSettings>().resolution_scale = 0.1;
        world.insert_resource(camera::SettingsFile(Some(folder.path().join("camera.toml"))));
        window::begin(world, mission).expect("the script starts");
        let mut viewer = Self {
            simulation,
            ctx: default(),
            folder,
            texts: Vec::new(),
            is_focused: true,
            has_closed: false,
        };
        viewer.frame(0.0, []);
        viewer.frame(0.0, []);
        viewer
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn frame(&mut self, wall_s: f64, events: impl IntoIterator<Item = Event>) {
        let world = self.simulation.world_mut();
        window::advance(world, wall_s);
        let screen_rect = Some(egui::Rect::from_min_max(Pos2::ZERO, pos2(SIZE.x as f32, SIZE.y as f32)));
        let input = egui::RawInput {
            screen_rect,
            events: Vec::from_iter(events),
            focused: self.is_focused,
            ..default()
        };
        let mut output = self.ctx.run_ui(input, |ui| window::interact(world, ui.ctx()));
        output.textures_delta.clear();
        let texts = output.shapes.iter().filter_map(|clipped| match &clipped.shape {
            egui::Shape::Text(text) => {
                Some((text.galley.text().to_owned(), text.visual_bounding_rect().center()))
            }
            _ => None,
        });
        self.texts = texts.collect();
        self.has_closed |= !world.resource::<Messages<AppExit>>().is_empty();
        self.simulation.present();
    }

    /// One frame with this input, and two for its commands to be applied and shown.
    fn input(&mut self, events: impl IntoIterator<Item = Event>) {
        self.frame(TICK_S, events);
        self.frame(TICK_S, []);
        self.frame(TICK_S, []);
    }

    fn wait(&mut self, seconds: f64) {
        for _ in 0..(seconds * 10.0).round() as u32 {
            self.frame(0.1, []);
        }
    }

    /// Draws frames until another thread has done its work.
    #[track_caller]
    fn wait_until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..2000 {
            if is_done(self) {
                return;
            }
            self.frame(0.1, []);
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("waited in vain for {what}: {:?}", self.texts);
    }

    fn press(&mut self, pressed: Key) {
        self.input([key(pressed, true, Modifiers::NONE), key(pressed, false, Modifiers::NONE)]);
    }

    fn press_with_ctrl(&mut self, pressed: Key) {
        self.input([key(pressed, true, Modifiers::COMMAND), key(pressed, false, Modifiers::COMMAND)]);
    }

    fn click(&mut self, at: Pos2) {
        self.frame(TICK_S, [Event::PointerMoved(at)]);
        self.frame(TICK_S, [button(at, true)]);
        self.input([button(at, false)]);
    }

    #[track_caller]
    fn find(&self, text: &str) -> Pos2 {
        let found = self.texts.iter().rfind(|(shown, _)| shown == text);
        found.unwrap_or_else(|| panic!("`{text}` is not among {:?}", self.texts)).1
    }

    #[track_caller]
    fn click_on(&mut self, text: &str) {
        self.click(self.find(text));
    }

    fn shows(&self, part: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(part))
    }

    #[track_caller]
    fn assert_shows(&self, part: &str) {
        assert!(self.shows(part), "`{part}` is not among {:?}", self.texts);
    }

    fn camera(&self) -> camera::CameraView {
        camera::view(self.simulation.world())
    }

    fn position_m(&self, path: &str) -> DVec3 {
        self.simulation.pose(path).expect(path).pose.translation
    }

    /// Where a point of the site frame is seen.
    fn pixel(&self, point_m: DVec3) -> Pos2 {
        let pixel = self.simulation.world().resource::<ViewPoint>().project(point_m).expect("it is in view");
        pos2(pixel.x as f32, pixel.y as f32)
    }
}

/// The reports of a level that begin so.
fn reported(level: Level, start: &str) -> Vec<String> {
    let wanted = |report: &&(Level, String)| report.0 == level && report.1.starts_with(start);
    REPORTS.with_borrow(|reports| reports.iter().filter(wanted).map(|(_, text)| text.clone()).collect())
}

fn key(key: Key, pressed: bool, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers }
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

/// A whole drag.
fn drag(from: Pos2, to: Pos2) -> [Event; 4] {
    [Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)]
}
