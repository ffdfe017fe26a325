//! Pictures of the window itself, HUD and all.

use std::{
    error::Error,
    io::Cursor,
    path::{Path, PathBuf},
};

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use perilune_frames::StagedFile;
use perilune_sim::{Clock, Run, is_loaded};

use super::{Level, ViewerOptions, closing, hud, notices};
use crate::Streaming;

/// The HUD's layout and its pipeline take a few frames to appear.
const SETTLING_FRAMES: u32 = 4;

/// Saves the window in the current folder, under a name that is not yet taken.
pub(super) fn save_here(world: &mut World) {
    let stem = format!("perilune-{}", world.resource::<Clock>().epoch().to_string().replace(':', ""));
    let mut names = (1..).map(|copy| match copy {
        1 => PathBuf::from(format!("{stem}.png")),
        _ => PathBuf::from(format!("{stem}-{copy}.png")),
    });
    let Some(path) = names.find(|path| !path.exists()) else { return };
    capture(world, path, |world, saved| match saved {
        Ok(path) => notices::post(world, Level::Note, format!("Saved {}.", path.display())),
        Err(error) => notices::post(world, Level::Warning, error),
    });
}

fn capture(world: &mut World, path: PathBuf, then: fn(&mut World, Result<PathBuf, String>)) {
    let save = move |captured: On<ScreenshotCaptured>, mut commands: Commands| {
        let saved = write_png(&captured.image, &path).map(|()| path.clone());
        let saved = saved.map_err(|error| format!("cannot write {}: {error}", path.display()));
        commands.queue(move |world: &mut World| then(world, saved));
    };
    world.spawn(Screenshot::primary_window()).observe(save);
}

fn write_png(window: &Image, path: &Path) -> Result<(), Box<dyn Error>> {
    let mut png = Cursor::new(Vec::new());
    window.clone().try_into_dynamic()?.to_rgb8().write_to(&mut png, image::ImageFormat::Png)?;
    Ok(StagedFile::write_whole(path, png.into_inner())?)
}

fn save_and_close(world: &mut World, mut settled: Local<u32>) {
    let options = world.resource::<ViewerOptions>();
    let Some(path) = options.screenshot.clone().filter(|_| *settled < SETTLING_FRAMES) else { return };
    let is_due = !options.ends_with_run || world.resource::<Run>().has_ended();
    *settled += u32::from(is_due && world.resource::<Streaming>().is_finished() && hud::is_complete(world));
    if *settled == SETTLING_FRAMES {
        capture(world, path, |world, saved| {
            world.resource::<closing::ExitReport>().note(|closed| closed.screenshot_error = saved.err());
            closing::close(world);
        });
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(First, save_and_close.run_if(is_loaded));
}
