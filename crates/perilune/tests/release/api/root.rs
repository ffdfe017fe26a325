//! The names at the crate's root in release 0.1, and its modules under glob imports.

use std::marker::PhantomData;

use perilune::{scene, sim, sky, survey};

/// Compiles only if both paths name one type.
macro_rules! same {
    ($($short:ty = $long:ty,)+) => { $(const _: PhantomData<$short> = PhantomData::<$long>;)+ };
}

same! {
    perilune::Asset = scene::Asset,
    perilune::Epoch = sky::Epoch,
    perilune::Mission = sim::Mission,
    perilune::MissionOptions = sim::MissionOptions,
    perilune::SimError = sim::SimError,
    perilune::Simulation = sim::Simulation,
    perilune::SimulationPlugin = sim::SimulationPlugin,
    perilune::SkyReading = survey::SkyReading,
}

const _: sim::SimulationPlugin = perilune::SimulationPlugin;
const _: fn(&str) -> Result<scene::Asset, sim::SimError> = perilune::builtin_scene;

/// A program that imports a module whole, beside Bevy's prelude, can still use that prelude's everyday
/// names: a new export with one of them would make it ambiguous.
macro_rules! beside_bevy {
    ($($name:ident: $($module:ident)::+,)+) => {$(
        #[allow(unused_imports, reason = "only the names are resolved")]
        mod $name {
            use bevy::prelude::*;
            use $($module)::+::*;

            use self::{
                Added as _, App as _, AppExit as _, Changed as _, ChildOf as _, Children as _, Command as _,
                Commands as _, Component as _, Dir3 as _, Entity as _, Event as _, First as _, FixedUpdate as _,
                GlobalTransform as _, In as _, Last as _, Local as _, Message as _, MessageReader as _,
                MessageWriter as _, Mut as _, Name as _, Observer as _, On as _, Plugin as _, PostUpdate as _,
                PreUpdate as _, Quat as _, Query as _, Ref as _, Res as _, ResMut as _, Resource as _,
                Result as _, Schedule as _, Single as _, Startup as _, System as _, SystemSet as _, Time as _,
                Timer as _, Transform as _, Update as _, Vec2 as _, Vec3 as _, With as _, Without as _,
                World as _, default as _,
            };
        }
    )+};
}

beside_bevy! {
    root_glob: perilune,
    frames_glob: perilune::frames,
    sky_glob: perilune::sky,
    terrain_glob: perilune::terrain,
    scene_glob: perilune::scene,
    survey_glob: perilune::survey,
    script_glob: perilune::script,
    sim_glob: perilune::sim,
    camera_glob: perilune::sim::camera,
    edit_glob: perilune::sim::edit,
    fmu_glob: perilune::sim::fmu,
    link_glob: perilune::sim::link,
    physics_glob: perilune::sim::physics,
    power_glob: perilune::sim::power,
    spacecraft_glob: perilune::sim::spacecraft,
}

#[cfg(feature = "render")]
beside_bevy! {
    view_glob: perilune::view,
    window_glob: perilune::view::window,
}
