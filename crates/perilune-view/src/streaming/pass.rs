//! The renderer as a pass in Bevy's render world.

use bevy::{
    core_pipeline::{Core2d, Core2dSystems},
    prelude::*,
    render::{
        Extract, RenderApp,
        extract_component::ExtractComponentPlugin,
        renderer::{RenderContext, RenderQueue, ViewQuery},
        view::ViewTarget,
    },
};
use perilune_render::{Gpu, Renderer};

use super::{NextFrame, WorldView};

pub(super) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_some() {
        app.add_plugins(ExtractComponentPlugin::<WorldView>::default());
        app.sub_app_mut(RenderApp)
            .init_resource::<NextFrame>()
            .add_systems(ExtractSchedule, extract)
            .add_systems(Core2d, draw.in_set(Core2dSystems::Prepass));
    }
}

fn extract(composed: Extract<Res<NextFrame>>, mut next: ResMut<NextFrame>) {
    next.0.clone_from(&composed.0);
}

fn draw(
    view: ViewQuery<(&ViewTarget, &WorldView)>,
    next: Res<NextFrame>,
    queue: Res<RenderQueue>,
    mut renderer: Local<Option<Renderer>>,
    mut context: RenderContext,
) {
    let ((target, _), Some(frame)) = (view.into_inner(), &next.0) else { return };
    let gpu = || Gpu::new(context.render_device().wgpu_device().clone(), (**queue.0).clone());
    let renderer = renderer.get_or_insert_with(|| Renderer::new(gpu()));
    // Taking the attachment tells later passes to keep what is there instead of clearing it.
    let attachment = target.get_unsampled_color_attachment();
    renderer.draw(frame, context.command_encoder(), attachment.view, target.main_texture_format());
}
