//! How a plugin joins the simulation.

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    CommandRegistry, QueryRegistry, SimCommand, SimError, attributes::KnownProperties,
    lifecycle::SceneResources,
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

    /// The same for its `perilune:*` relationships.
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
        self.world_mut().get_resource_or_init::<QueryRegistry>().add(name, query);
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
