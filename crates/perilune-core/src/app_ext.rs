//! How a plugin joins the simulation.

use bevy::prelude::*;
use perilune_frames::Diagnostic;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    CommandRegistry, Describe, QueryRegistry, SimCommand, SimError,
    attributes::KnownProperties,
    lifecycle::{SceneResources, require_loaded},
    results::Describers,
};

/// Registers a plugin's commands, queries, attributes and state.
pub trait SimAppExt {
    /// Lets scripts send `C` by its name.
    fn add_command<C: SimCommand>(&mut self) -> &mut Self;

    /// Adds a script function. Its arguments arrive as a tuple: `|world, (path,): (String,)| ...`.
    fn add_query<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        name: &'static str,
        query: fn(&mut World, A) -> Result<R, SimError>,
    ) -> &mut Self;

    /// Adds a resource that returns to its default whenever a scene is unloaded.
    fn init_scene_resource<R: Resource + Default>(&mut self) -> &mut Self;

    /// Names the `perilune:*` attributes that a plugin reads. Any other is warned of as misspelt.
    fn declare_attributes(&mut self, names: &[&'static str]) -> &mut Self;

    /// Names the `perilune:*` relationships that a plugin reads. Any other is warned of as misspelt.
    fn declare_relationships(&mut self, names: &[&'static str]) -> &mut Self;
}

impl SimAppExt for App {
    fn add_command<C: SimCommand>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<CommandRegistry>().add::<C>();
        self
    }

    fn add_query<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        name: &'static str,
        query: fn(&mut World, A) -> Result<R, SimError>,
    ) -> &mut Self {
        self.world_mut().get_resource_or_init::<QueryRegistry>().add(
            name,
            None,
            move |world, arguments, _| Ok(query(world, arguments)?),
        );
        self
    }

    fn init_scene_resource<R: Resource + Default>(&mut self) -> &mut Self {
        let reset: fn(&mut World) = |world| world.insert_resource(R::default());
        self.world_mut().get_resource_or_init::<SceneResources>().0.push(reset);
        self.init_resource::<R>()
    }

    fn declare_attributes(&mut self, names: &[&'static str]) -> &mut Self {
        self.world_mut().get_resource_or_init::<KnownProperties>().attributes.extend(names);
        self
    }

    fn declare_relationships(&mut self, names: &[&'static str]) -> &mut Self {
        self.world_mut().get_resource_or_init::<KnownProperties>().relationships.extend(names);
        self
    }
}

/// Registers a plugin's results, and the script functions of it that fail with a [`Diagnostic`].
pub trait AppExt {
    /// Adds a script function, which is refused while no scene is loaded. Its arguments arrive as a
    /// tuple: `|world, (path,): (String,)| ...`.
    fn add_function<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        name: &'static str,
        function: fn(&mut World, A) -> Result<R, Diagnostic>,
    ) -> &mut Self;

    /// Adds a script function whose answer has a field, `history`, that grows with the run. The
    /// function's last argument says whether that field is wanted, so that polling the rest stays cheap.
    fn add_function_with_history<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        name: &'static str,
        history: &'static str,
        function: fn(&mut World, A, bool) -> Result<R, Diagnostic>,
    ) -> &mut Self;

    /// Shows each `C` in summaries, reports, the HUD and sweeps, after the kinds already added.
    fn add_results<C: Describe>(&mut self) -> &mut Self;
}

impl AppExt for App {
    fn add_function<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        name: &'static str,
        function: fn(&mut World, A) -> Result<R, Diagnostic>,
    ) -> &mut Self {
        self.world_mut().get_resource_or_init::<QueryRegistry>().add(
            name,
            None,
            move |world, arguments, _| require_loaded(world).and_then(|()| function(world, arguments)),
        );
        self
    }

    fn add_function_with_history<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        name: &'static str,
        history: &'static str,
        function: fn(&mut World, A, bool) -> Result<R, Diagnostic>,
    ) -> &mut Self {
        let mut registry = self.world_mut().get_resource_or_init::<QueryRegistry>();
        registry.add(name, Some(history), move |world, arguments, is_wanted| {
            require_loaded(world).and_then(|()| function(world, arguments, is_wanted))
        });
        self
    }

    fn add_results<C: Describe>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Describers>().add::<C>();
        self
    }
}
