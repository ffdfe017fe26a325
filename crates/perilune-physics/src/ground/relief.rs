//! A tile's heights, with a rim of its neighbours' so that its edges are no different from its middle.

use avian3d::parry::{
    shape::{HeightField, HeightFieldCellStatus, SharedShape},
    utils::Array2,
};
use bevy::prelude::Component;
use glam::DVec3;
use perilune_core::Mission;

/// Along a tile's side.
pub const CELLS: usize = 16;
const NODES: usize = CELLS + 3;

#[derive(Component)]
pub struct Relief {
    /// The middle of the tile, at the height that the others count from.
    pub centre_m: DVec3,
    cell_m: f64,
    /// Z runs fastest. NaN where there is no ground.
    heights_m: Vec<f64>,
}

impl Relief {
    /// Samples the terrain for a tile, unless there is no ground there.
    pub fn sample(mission: &Mission, [column, row]: [i64; 2], cell_m: f64) -> Option<Self> {
        let at = |tile: i64, node: usize| (tile * CELLS as i64 + node as i64 - 1) as f64 * cell_m;
        let nodes = (0..NODES).flat_map(|x| (0..NODES).map(move |z| (at(column, x), at(row, z))));
        let mut heights_m: Vec<_> =
            nodes.map(|(x, z)| mission.on_ground(x, z, 0.0).map_or(f64::NAN, |point| point.y)).collect();
        let base_m = heights_m.iter().copied().find(|height| !height.is_nan())?;
        heights_m.iter_mut().for_each(|height| *height -= base_m);
        Some(Self {
            centre_m: DVec3::new(at(column, NODES / 2), base_m, at(row, NODES / 2)),
            cell_m,
            heights_m,
        })
    }

    fn corners(&self, x: usize, z: usize) -> Option<[f64; 4]> {
        let corners = [0, NODES, 1, NODES + 1].map(|corner| self.heights_m[x * NODES + z + corner]);
        corners.iter().all(|height| !height.is_nan()).then_some(corners)
    }

    /// The tile without its rim, about its centre.
    pub fn shape(&self) -> SharedShape {
        // Avian's own constructor would swap the axes.
        let heights = Array2::from_fn(CELLS + 1, CELLS + 1, |z, x| {
            Some(self.heights_m[(x + 1) * NODES + z + 1]).filter(|height| !height.is_nan()).unwrap_or(0.0)
        });
        let side_m = self.cell_m * CELLS as f64;
        let mut field = HeightField::new(heights, DVec3::new(side_m, 1.0, side_m));
        for (x, z) in (0..CELLS).flat_map(|x| (0..CELLS).map(move |z| (x, z))) {
            if self.corners(x + 1, z + 1).is_none() {
                field.set_cell_status(z, x, HeightFieldCellStatus::CELL_REMOVED);
            }
        }
        SharedShape::new(field)
    }

    /// How far a point of the site frame is from the plane of the triangle beneath it, and its normal.
    pub fn beneath(&self, point_m: DVec3) -> Option<(f64, DVec3)> {
        let local = point_m - self.centre_m;
        let [x, z] = [local.x, local.z].map(|along| along / self.cell_m + (NODES / 2) as f64);
        let span = 0.0..(NODES - 1) as f64;
        let [near, east, south, far] =
            (span.contains(&x) && span.contains(&z)).then(|| self.corners(x as usize, z as usize))??;
        let (u, v) = (x - (x as usize) as f64, z - (z as usize) as f64);
        let (height_m, rise_x, rise_z) = match u + v <= 1.0 {
            true => (near + u * (east - near) + v * (south - near), east - near, south - near),
            false => (far + (1.0 - u) * (south - far) + (1.0 - v) * (east - far), far - south, far - east),
        };
        let normal = DVec3::new(-rise_x, self.cell_m, -rise_z).normalize();
        Some(((local.y - height_m) * normal.y, normal))
    }
}
