//! The scene tree.

use std::collections::BTreeSet;

use bevy::{ecs::change_detection::Tick, prelude::*};
use bevy_egui::egui::{self, Align2, FontId, Sense, Stroke, Ui, pos2, vec2};
use perilune_sim::PrimIndex;

use super::{Editor, select};
use crate::window::hud::{theme, widgets};

const ROW_HEIGHT: f32 = 18.0;
const INDENT: f32 = 12.0;
const ROWS_SHOWN: f32 = 9.0;

struct Row {
    path: String,
    has_children: bool,
}

#[derive(Default)]
pub(super) struct Tree {
    /// Top-level prims are open unless they are named here, and all others only if they are.
    switched: BTreeSet<String>,
    filter: String,
    /// Kept until the prims change, since a stage may have a hundred thousand.
    rows: Option<(Tick, Vec<Row>)>,
    scroll_to: Option<String>,
}

fn depth(path: &str) -> usize {
    path.matches('/').count().saturating_sub(1)
}

fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').skip(1).map(|(end, _)| &path[..end])
}

impl Tree {
    fn is_open(&self, path: &str) -> bool {
        (depth(path) == 0) != self.switched.contains(path)
    }

    fn switch(&mut self, path: &str) {
        if !self.switched.remove(path) {
            self.switched.insert(path.to_owned());
        }
        self.rows = None;
    }

    /// Opens all above a prim, and scrolls to it.
    pub fn reveal(&mut self, path: &str) {
        for ancestor in ancestors(path) {
            if !self.is_open(ancestor) {
                self.switch(ancestor);
            }
        }
        self.scroll_to = Some(path.to_owned());
    }

    fn list(&self, index: &PrimIndex) -> Vec<Row> {
        let (paths, wanted) = (index.paths(), self.filter.trim().to_lowercase());
        let is_listed = |path: &str| match wanted.as_str() {
            "" => ancestors(path).all(|ancestor| self.is_open(ancestor)),
            _ => widgets::leaf(path).to_lowercase().contains(&wanted),
        };
        let listed = paths.iter().enumerate().filter(|(_, path)| is_listed(path));
        let is_parent =
            |place: usize| paths.get(place + 1).is_some_and(|next| depth(next) > depth(paths[place]));
        listed
            .map(|(place, path)| Row {
                path: (*path).to_owned(),
                has_children: wanted.is_empty() && is_parent(place),
            })
            .collect()
    }
}

pub(super) fn show(world: &mut World, ui: &mut Ui, width: f32) {
    let mut clicked = None;
    world.resource_scope(|world, mut editor: Mut<Editor>| {
        let (Editor { tree, selected, .. }, index) = (&mut *editor, world.resource_ref::<PrimIndex>());
        widgets::card(ui, width, |ui| {
            let search =
                egui::TextEdit::singleline(&mut tree.filter).hint_text("Find a prim").desired_width(150.0);
            if widgets::split(ui, |ui| _ = ui.label(widgets::caption("Scene")), |ui| ui.add(search)).changed()
            {
                tree.rows = None;
            }
            let kept = tree.rows.take().filter(|(listed, _)| *listed == index.last_changed());
            let (listed, rows) = kept.unwrap_or_else(|| (index.last_changed(), tree.list(&index)));
            clicked = show_rows(ui, tree, &rows, selected.as_deref());
            tree.rows = Some((listed, rows));
        });
    });
    match clicked {
        Some((path, true)) => world.resource_mut::<Editor>().tree.switch(&path),
        Some((path, false)) => {
            select(world, Some(path));
            world.resource_mut::<Editor>().tree.scroll_to = None;
        }
        None => {}
    }
}

/// Gives the path that was clicked, and whether that was on its arrow.
fn show_rows(ui: &mut Ui, tree: &mut Tree, rows: &[Row], selected: Option<&str>) -> Option<(String, bool)> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = ROW_HEIGHT * ROWS_SHOWN;
    let mut area =
        egui::ScrollArea::vertical().id_salt("tree").max_height(height).min_scrolled_height(height);
    if let Some(place) = tree.scroll_to.take().and_then(|path| rows.iter().position(|row| row.path == path)) {
        area = area.vertical_scroll_offset(((place as f32 - ROWS_SHOWN / 2.0) * ROW_HEIGHT).max(0.0));
    }
    let mut clicked = None;
    area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
        for row in rows.get(shown).unwrap_or_default() {
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
            let (painter, is_found) = (ui.painter(), !tree.filter.trim().is_empty());
            if selected == Some(&row.path) {
                painter.rect_filled(rect, 4.0, ui.visuals().selection.bg_fill);
            } else if response.hovered() {
                painter.rect_filled(rect, 4.0, theme::RAISED);
            }
            let (indent, name) =
                if is_found { (0, &*row.path) } else { (depth(&row.path), widgets::leaf(&row.path)) };
            let arrow = pos2(rect.left() + 8.0 + INDENT * indent as f32, rect.center().y);
            if row.has_children {
                let ahead = if tree.is_open(&row.path) { vec2(0.0, 3.5) } else { vec2(3.5, 0.0) };
                let corners = [ahead, -0.7 * ahead - ahead.rot90(), -0.7 * ahead + ahead.rot90()];
                painter.add(egui::Shape::convex_polygon(
                    corners.map(|corner| arrow + corner).into(),
                    theme::MUTED,
                    Stroke::NONE,
                ));
            }
            painter.text(
                arrow + vec2(9.0, 0.0),
                Align2::LEFT_CENTER,
                name,
                FontId::proportional(13.0),
                theme::TEXT,
            );
            if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                clicked = Some((row.path.clone(), row.has_children && at.x < arrow.x + 8.0));
            }
        }
    });
    clicked
}
