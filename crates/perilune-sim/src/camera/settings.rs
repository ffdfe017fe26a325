//! The user's camera settings, and the file that keeps them.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use directories::ProjectDirs;
use perilune_core::{SimAppExt, SimError, TypedCommand, Warnings};
use perilune_frames::{Code, Diagnostic, StagedFile, inputs, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::check_range;

const VERSION: i64 = 1;

/// How the camera answers to input. They outlast a scene.
#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CameraInputSettings {
    /// The clearance at which surface mode engages, which is also the orbit's floor.
    pub surface_mode_engage_altitude_m: f64,
    /// The clearance at which surface mode lets go. Between the two, the mode holds.
    pub surface_mode_disengage_altitude_m: f64,
    /// How long an orbit animation takes.
    pub orbit_direction_animation_duration_s: f64,
    /// How long a zoom takes.
    pub zoom_duration_s: f64,
    /// The factor by which a notch of the wheel changes the clearance.
    pub zoom_step: f64,
    /// How far dragging turns the view.
    pub look_deg_per_pixel: f64,
    /// Whether dragging up looks down.
    pub invert_look: bool,
    /// How fast keys move the camera by the ground.
    pub move_speed_mps: f64,
    /// The vertical field of view of the surface, orbit and follow rigs.
    pub field_of_view_deg: f64,
}

impl Default for CameraInputSettings {
    fn default() -> Self {
        Self {
            surface_mode_engage_altitude_m: 1000.0,
            surface_mode_disengage_altitude_m: 2000.0,
            orbit_direction_animation_duration_s: 2.0,
            zoom_duration_s: 1.0,
            zoom_step: 1.25,
            look_deg_per_pixel: 0.15,
            invert_look: false,
            move_speed_mps: 5.0,
            field_of_view_deg: 45.0,
        }
    }
}

impl CameraInputSettings {
    /// These settings with some changed, if the outcome is valid as a whole.
    fn with<'a>(&self, changes: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Self, Diagnostic> {
        let mut all: serde_json::Map<String, Value> = serde_json::to_value(self)
            .and_then(serde_json::from_value)
            .map_err(|error| Diagnostic::new(Code::InvalidValue, error))?;
        for (name, value) in changes {
            let Some(old) = all.get_mut(name) else {
                return Err(Diagnostic::new(
                    Code::UnknownName,
                    format!("`{name}` is not a setting{}", text::did_you_mean(name, all.keys())),
                ));
            };
            if (old.is_boolean(), old.is_number()) != (value.is_boolean(), value.is_number()) {
                let kind = if old.is_boolean() { "true or false" } else { "a finite number" };
                return Err(Diagnostic::new(
                    Code::InvalidValue,
                    format!("{name} must be {kind}, not {value}"),
                ));
            }
            *old = value;
        }
        let settings: Self =
            serde_json::from_value(all.into()).map_err(|error| Diagnostic::new(Code::InvalidValue, error))?;
        settings.validate().map(|()| settings)
    }

    fn validate(&self) -> Result<(), Diagnostic> {
        let (engage_m, disengage_m) =
            (self.surface_mode_engage_altitude_m, self.surface_mode_disengage_altitude_m);
        check_range("surface_mode_engage_altitude_m", engage_m, 1.0, 1e9)?;
        if disengage_m <= engage_m {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!(
                    "surface_mode_disengage_altitude_m ({disengage_m}) must be above surface_mode_engage_altitude_m ({engage_m})"
                ),
            ));
        }
        check_range(
            "orbit_direction_animation_duration_s",
            self.orbit_direction_animation_duration_s,
            0.0,
            3600.0,
        )?;
        check_range("zoom_duration_s", self.zoom_duration_s, 0.0, 3600.0)?;
        check_range("zoom_step", self.zoom_step, 1.001, 10.0)?;
        check_range("look_deg_per_pixel", self.look_deg_per_pixel, 0.001, 10.0)?;
        check_range("move_speed_mps", self.move_speed_mps, 0.001, 1e6)?;
        check_range("field_of_view_deg", self.field_of_view_deg, 0.01, 170.0).map(drop)
    }
}

/// Where settings persist: at first `camera.toml` in the user's config folder. With none, they do not.
#[derive(Resource, Clone, Debug)]
pub struct SettingsFile(pub Option<PathBuf>);

impl Default for SettingsFile {
    fn default() -> Self {
        Self(ProjectDirs::from("", "", "perilune").map(|folders| folders.config_dir().join("camera.toml")))
    }
}

/// Takes up the settings in the [`SettingsFile`], if it exists. Nothing else reads them into a run.
/// An error leaves both the settings and the file as they are.
pub fn load_settings(world: &mut World) -> Result<(), SimError> {
    Ok(read_settings(world)?)
}

/// Does what [`load_settings`] does, and fails with a [`Diagnostic`].
#[doc(hidden)]
pub fn read_settings(world: &mut World) -> Result<(), Diagnostic> {
    if let Some(path) = world.resource::<SettingsFile>().0.clone() {
        world.insert_resource(read(&path)?.1);
    }
    Ok(())
}

/// The file's own entries, and the settings that they make of the defaults.
fn read(path: &Path) -> Result<(toml::Table, CameraInputSettings), Diagnostic> {
    let broken = |problem: &dyn std::fmt::Display| {
        let problem = problem.to_string();
        Diagnostic::new(
            Code::Malformed,
            format!("{}; the file is left alone, so mend or delete it", problem.trim_end()),
        )
        .in_file(path.display())
    };
    let mut table: toml::Table = match text::read(path) {
        Ok(text) => text.parse().map_err(|error| broken(&error))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => toml::Table::new(),
        Err(error) => return Err(broken(&error)),
    };
    if let Some(version) = table.remove("version").filter(|version| version.as_integer() != Some(VERSION)) {
        return Err(broken(&format!("its version is {version}, and this program reads version {VERSION}")));
    }
    let entries =
        table.iter().map(|(name, value)| (name.as_str(), serde_json::to_value(value).unwrap_or_default()));
    let settings = CameraInputSettings::default().with(entries).map_err(|error| broken(&error))?;
    Ok((table, settings))
}

/// Changes one entry of the file. Those that were set for this run alone stay out of it.
fn persist(path: &Path, name: &str, value: &Value) -> Result<(), Diagnostic> {
    let (mut table, stored) = read(path)?;
    let file = path.display();
    stored
        .with([(name, value.clone())])
        .map_err(|error| Diagnostic::new(Code::InvalidValue, format!("in {file}, {error}")))?;
    table.insert(
        name.to_owned(),
        toml::Value::try_from(value).map_err(|error| Diagnostic::new(Code::InvalidValue, error))?,
    );
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        StagedFile::write_whole(path, format!("version = {VERSION}\n{table}"))
    };
    write().map_err(|error| Diagnostic::new(Code::Unwritable, format!("cannot write {file}: {error}")))
}

/// Changes one of the [`CameraInputSettings`].
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SetSetting {
    /// The field's name.
    pub name: String,
    /// A number or a flag.
    pub value: Value,
    /// Whether it is also written to the [`SettingsFile`]. Otherwise it lasts for the run.
    #[serde(default)]
    pub persist: bool,
}

impl TypedCommand for SetSetting {
    const NAME: &'static str = "SetSetting";
    const NEEDS_SCENE: bool = false;

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let settings =
            world.resource::<CameraInputSettings>().with([(self.name.as_str(), self.value.clone())])?;
        match world.resource::<SettingsFile>().0.as_deref() {
            _ if !self.persist => {}
            Some(path) => inputs::unrecorded(|| persist(path, &self.name, &self.value))?,
            None => {
                let warning = format!("{} is not saved, as this run has no settings file", self.name);
                world.resource_mut::<Warnings>().add(Diagnostic::new(Code::Ignored, warning));
            }
        }
        world.insert_resource(settings);
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<CameraInputSettings>()
        .init_resource::<SettingsFile>()
        .add_command::<SetSetting>()
        .add_query("settings", |world, ()| Ok(world.resource::<CameraInputSettings>().clone()));
}
