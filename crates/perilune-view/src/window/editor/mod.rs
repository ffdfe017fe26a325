//! Editing: a selection, and a proposed pose for it that one `TransformEntity` commits.
//!
//! Nothing here writes a pose. While a handle is held the renderer shifts the selection to the
//! proposal, and the simulation goes on as if nothing had happened.

mod attributes;
mod drag;
mod gizmo;
mod inspector;
mod proposal;
mod tree;

use std::fmt::Debug;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use glam::{DAffine3, DVec2};
use perilune_sim::{
    CommandQueue, Mission, PrimIndex, PrimRef, SimAppExt, SimCommand,
    edit::{self, Edits, Redo, RemoveEntity, SaveEdits, TransformEntity, Undo},
};

use self::{drag::Drag, gizmo::Gizmo, proposal::Proposal};
use super::{Level, notices, reload::Reload, send};
use crate::{DrawSettings, ViewPoint, pick};

/// What the gizmo's handles do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

/// It names prims by path, and so outlasts a reload.
#[derive(Resource, Default)]
struct Editor {
    is_open: bool,
    tool: Tool,
    selected: Option<String>,
    tree: tree::Tree,
}

/// The change under way.
#[derive(Resource, Default)]
struct Draft {
    proposal: Option<Proposal>,
    drag: Option<Drag>,
    /// The proposal has been sent, and is still shown until a tick applies it.
    is_sent: bool,
}

/// What the user has done to the running scene.
#[derive(Resource, Default)]
struct Work {
    has_begun: bool,
    is_saving: bool,
}

pub(super) fn is_open(world: &World) -> bool {
    world.resource::<Editor>().is_open
}

pub(super) fn switch(world: &mut World) {
    world.resource_mut::<Editor>().is_open ^= true;
    world.insert_resource(Draft::default());
}

pub(super) fn choose(world: &mut World, tool: Tool) {
    if world.resource::<Draft>().drag.is_none() {
        world.resource_mut::<Editor>().tool = tool;
    }
}

/// The selected prim, while the editor is open and the prim exists.
fn selection(world: &World) -> Option<(String, Entity)> {
    let editor = world.resource::<Editor>();
    let path = editor.selected.clone().filter(|_| editor.is_open)?;
    world.resource::<PrimIndex>().get(&path).map(|entity| (path, entity))
}

fn select(world: &mut World, path: Option<String>) {
    let editor = world.resource_mut::<Editor>().into_inner();
    path.iter().for_each(|path| editor.tree.reveal(path));
    editor.selected = path;
    world.insert_resource(Draft::default());
}

/// The proposal, or else the selection as it stands.
fn shown(world: &World) -> Option<Proposal> {
    let (_, entity) = selection(world)?;
    world.resource::<Draft>().proposal.or_else(|| Proposal::of(world, entity))
}

fn gizmo(world: &World, pixels_per_point: f32) -> Option<Gizmo> {
    let proposal = shown(world)?;
    Gizmo::new(proposal.view(world)?, &proposal, world.resource::<Editor>().tool, pixels_per_point)
}

/// Selects the whole thing under a pixel or, if that is selected already, the next part down.
pub(super) fn click(world: &mut World, pixel: DVec2) {
    let Some((origin_m, direction)) =
        world.get_resource::<ViewPoint>().filter(|_| is_open(world)).map(|view| view.ray(pixel))
    else {
        return;
    };
    let hit = pick(world, origin_m, direction).and_then(|(entity, _)| world.get::<PrimRef>(entity));
    let path = hit.map(|prim| {
        let scene = &world.resource::<Mission>().scene;
        let site_root = scene.site.as_ref().map(|site| &*scene.prim(site.prim).path);
        let selected = world.resource::<Editor>().selected.as_deref();
        let is_above = |root: &&str| prim.path.strip_prefix(*root).is_some_and(|rest| rest.starts_with('/'));
        let above = selected.filter(is_above).or(site_root.filter(is_above)).map_or(0, str::len);
        let end = prim.path.match_indices('/').map(|(index, _)| index).find(|index| *index > above);
        prim.path[..end.unwrap_or(prim.path.len())].to_owned()
    });
    select(world, path);
}

/// Takes hold of the handle under a pixel, if there is one.
pub(super) fn grab(world: &mut World, pixel: DVec2, pixels_per_point: f32) -> bool {
    let drag = gizmo(world, pixels_per_point)
        .zip(shown(world))
        .and_then(|(gizmo, from)| Drag::begin(&gizmo, from, pixel));
    let is_held = drag.is_some();
    if is_held {
        world.insert_resource(Draft { proposal: shown(world), drag, is_sent: false });
    }
    is_held
}

pub(super) fn drag(world: &mut World, pixel: DVec2, snaps: bool) {
    if let Some(proposal) =
        world.resource::<Draft>().drag.as_ref().and_then(|drag| drag.follow(world, pixel, snaps))
    {
        world.resource_mut::<Draft>().proposal = Some(proposal);
    }
}

/// Commits the drag, up to and including the place where the button was let go.
pub(super) fn release(world: &mut World, pixel: DVec2, snaps: bool) {
    drag(world, pixel, snaps);
    match world.resource_mut::<Draft>().drag.take() {
        Some(drag) if drag.has_left(pixel) => commit(world),
        _ => world.insert_resource(Draft::default()),
    }
}

fn commit(world: &mut World) {
    let command = selection(world).zip(world.resource::<Draft>().proposal);
    if let Some(command) = command.and_then(|((path, _), proposal)| proposal.command(world, path)) {
        send_edit(world, command);
    }
    world.resource_mut::<Draft>().is_sent = true;
}

/// Gives up the drag or, with none, the selection.
pub(super) fn cancel(world: &mut World) {
    match world.resource::<Draft>().drag {
        Some(_) => world.insert_resource(Draft::default()),
        None => select(world, None),
    }
}

pub(super) fn snap_to_ground(world: &mut World) {
    if let Some((path, _)) = selection(world) {
        send_edit(world, TransformEntity { path, snap_to_ground: true, ..TransformEntity::default() });
    }
}

pub(super) fn remove(world: &mut World) {
    if let Some((path, _)) = selection(world) {
        send_edit(world, RemoveEntity { path });
    }
}

pub(super) fn undo(world: &mut World) {
    send_edit(world, Undo {});
}

pub(super) fn redo(world: &mut World) {
    send_edit(world, Redo {});
}

pub(super) fn save(world: &mut World) {
    if world.resource::<Edits>().is_unsaved() || world.resource::<CommandQueue>().pending().next().is_some() {
        send(world, SaveEdits {});
        world.resource_mut::<Work>().is_saving = true;
    }
}

fn send_edit(world: &mut World, command: impl SimCommand + Debug) {
    world.resource_mut::<Work>().has_begun = true;
    send(world, command);
}

/// Whether the user has work to lose. What a script alone has changed, it will change again.
pub(super) fn is_unsaved(world: &World) -> bool {
    world.resource::<Work>().has_begun && world.resource::<Edits>().is_unsaved()
}

/// Catches up with the commands that ticks have applied.
pub(super) fn poll(world: &mut World) {
    if world.resource::<CommandQueue>().pending().next().is_some() {
        return;
    }
    if world.resource::<Draft>().is_sent {
        world.insert_resource(Draft::default());
    }
    if std::mem::take(&mut world.resource_mut::<Work>().is_saving) && !world.resource::<Edits>().is_unsaved()
    {
        let news =
            format!("Saved {}. Open that file to see the edits again.", edit::layer_path(world).display());
        notices::post(world, Level::Note, news);
        if world.resource::<Edits>().attribute_names().next().is_some() {
            world.resource_mut::<Reload>().request(false);
        }
    }
}

/// Draws the handles, and has the renderer tint the selection and show it where it is proposed.
pub(super) fn show_gizmo(world: &mut World, ctx: &egui::Context) {
    let (selection, draft) = (selection(world), world.resource::<Draft>());
    let shift = selection
        .as_ref()
        .zip(draft.proposal)
        .and_then(|((_, entity), proposal)| proposal.shift(world, *entity));
    if let Some(gizmo) = gizmo(world, ctx.pixels_per_point()) {
        gizmo.paint(ctx, draft.drag.as_ref().map(Drag::handle));
    }
    let mut settings = world.resource_mut::<DrawSettings>();
    settings.highlight = selection.map(|(path, _)| path);
    settings.highlight_shift = shift.unwrap_or(DAffine3::IDENTITY);
}

pub(super) fn show_panels(world: &mut World, ui: &mut Ui, width: f32) {
    tree::show(world, ui, width);
    inspector::show(world, ui, width);
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Editor>().init_scene_resource::<Draft>().init_scene_resource::<Work>();
}
