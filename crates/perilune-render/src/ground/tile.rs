//! One square of ground as a mesh.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec2, DVec3, Vec3};
use perilune_frames::Pose;
use perilune_terrain::Terrain;

const QUADS: usize = 32;
/// Vertices along a side. The outer ring is a skirt, which hangs below the edge and so hides the
/// cracks between tiles. It flares a little, or a camera right above a seam would see through.
const SIDE: usize = QUADS + 3;

/// A square of one face of the cube that is projected onto the globe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TileKey {
    depth: u8,
    face: u8,
    x: u32,
    y: u32,
}

impl TileKey {
    pub(crate) fn faces() -> impl Iterator<Item = Self> {
        (0..6).map(|face| Self { depth: 0, face, x: 0, y: 0 })
    }

    pub(crate) fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|child| Self {
            depth: self.depth + 1,
            x: 2 * self.x + child % 2,
            y: 2 * self.y + child / 2,
            ..self
        })
    }

    /// The vertical at a share of the way across. Equal angles, not equal steps on the cube, keep tiles alike in size.
    fn up(self, share: DVec2) -> DVec3 {
        let across =
            (DVec2::new(self.x.into(), self.y.into()) + share) / f64::from(1_u32 << self.depth) * 2.0 - 1.0;
        let on_cube = (across * FRAC_PI_4).map(f64::tan);
        let axis = |turn: u8| DVec3::AXES[usize::from((self.face + turn) % 3)];
        let outward = if self.face < 3 { 1.0 } else { -1.0 };
        (axis(0) * outward + axis(1) * on_cube.x * outward + axis(2) * on_cube.y).normalize()
    }
}

/// A mesh of ground, in axes of its own whose +Z is up.
pub struct Tile {
    key: TileKey,
    pose: Pose,
    pub(crate) vertices: Vec<Vec3>,
    /// Its own triangles if some ground is missing; otherwise it has [`whole_tile_indices`].
    pub(crate) indices: Option<Vec<u16>>,
    /// A box that holds it and, with a margin, its descendants.
    pub(crate) bounds: (Vec3, Vec3),
    pub(crate) spacing_m: f64,
    /// How far a mesh half as fine would stray from it.
    pub(crate) error_m: f64,
}

impl Tile {
    pub(crate) fn sample(terrain: &Terrain, key: TileKey) -> Self {
        let radius_m = terrain.radius_m();
        let spacing_m = 2.0 * FRAC_PI_4 * radius_m / f64::from(1_u32 << key.depth) / QUADS as f64;
        let ups: Vec<DVec3> = (0..(QUADS + 1).pow(2))
            .map(|index| {
                key.up(DVec2::new((index % (QUADS + 1)) as f64, (index / (QUADS + 1)) as f64) / QUADS as f64)
            })
            .collect();
        let heights_m: Vec<Option<f64>> =
            ups.iter().map(|&up| terrain.height_filtered(up, spacing_m)).collect();
        let (lowest_m, highest_m) = terrain.height_range_m();
        let fill_m = heights_m.iter().flatten().next().copied().unwrap_or(0.5 * (lowest_m + highest_m));

        let up = key.up(DVec2::splat(0.5));
        let origin_m = up * (radius_m + heights_m[ups.len() / 2].unwrap_or(fill_m));
        let pose = Pose::looking_to(origin_m, -up, key.up(DVec2::new(0.5, 1.0)) - up);
        let local = |index: usize, drop_m: f64| {
            pose.inverse_transform_point(
                ups[index] * (radius_m + heights_m[index].unwrap_or(fill_m) - drop_m),
            )
            .as_vec3()
        };
        let surface: Vec<Vec3> = (0..ups.len()).map(|index| local(index, 0.0)).collect();
        let error_m = f64::from(halving_error_m(&surface));

        let vertices = (0..SIDE * SIDE).map(|vertex| match source(vertex) {
            (index, Vec3::ZERO) => surface[index],
            (index, outward) => {
                local(index, 4.0 * error_m + 0.5 * spacing_m) + outward * 0.05 * spacing_m as f32
            }
        });
        let missing = heights_m.iter().filter(|height_m| height_m.is_none()).count();
        let is_there = |&vertex: &u16| heights_m[source(vertex.into()).0].is_some();
        let indices = (missing > 0).then(|| {
            let whole = whole_tile_indices();
            whole.chunks(3).filter(|triangle| triangle.iter().all(is_there)).flatten().copied().collect()
        });
        let unknown_m = if missing == ups.len() { 0.5 * (highest_m - lowest_m) } else { 0.0 };
        let margin = Vec3::Z * (2.0 * error_m + 0.5 * spacing_m + unknown_m) as f32;
        let (low, high) = surface
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
        // The edge of the ground is worth following closely.
        let error_m = if (1..ups.len()).contains(&missing) { spacing_m } else { error_m };
        Self {
            key,
            pose,
            vertices: vertices.collect(),
            indices,
            bounds: (low - margin, high + margin),
            spacing_m,
            error_m,
        }
    }

    /// The square of the globe that this tile covers.
    pub fn key(&self) -> TileKey {
        self.key
    }

    /// The tile's axes in the body's fixed frame.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    pub(crate) fn distance_m(&self, point_m: DVec3) -> f64 {
        let local = self.pose.inverse_transform_point(point_m);
        local.distance(local.clamp(self.bounds.0.as_dvec3(), self.bounds.1.as_dvec3()))
    }

    /// Whether any of it may lie within the view's `planes` and above the bulge of a globe no lower than `floor_m`.
    pub(crate) fn is_in_view(&self, camera: Pose, planes: &[(DVec3, f64)], floor_m: f64) -> bool {
        let (low, high) = (self.bounds.0.as_dvec3(), self.bounds.1.as_dvec3());
        let to_horizon_m = |radius_m: f64| (radius_m * radius_m - floor_m * floor_m).max(0.0).sqrt();
        let top_m = self.pose.translation.length() + high.z + self.spacing_m * QUADS as f64 * 0.1;
        if self.distance_m(camera.translation)
            > to_horizon_m(camera.translation.length()) + to_horizon_m(top_m)
        {
            return false;
        }
        let seen = self.pose.relative_to(camera);
        planes.iter().all(|&(normal, offset)| {
            let local = seen.rotation.conjugate() * normal;
            (local * low).max(local * high).element_sum() + normal.dot(seen.translation) + offset >= 0.0
        })
    }
}

/// The sample beneath a vertex, and which way is outward if the vertex belongs to the skirt.
fn source(vertex: usize) -> (usize, Vec3) {
    let (x, y) = (vertex % SIDE, vertex / SIDE);
    let (column, row) = (x.clamp(1, QUADS + 1), y.clamp(1, QUADS + 1));
    ((row - 1) * (QUADS + 1) + column - 1, Vec3::new(x as f32 - column as f32, y as f32 - row as f32, 0.0))
}

fn halving_error_m(surface: &[Vec3]) -> f32 {
    let stray = |index: usize, step: usize| {
        (surface[index].z - 0.5 * (surface[index - step].z + surface[index + step].z)).abs()
    };
    let inner = (1..QUADS).flat_map(|row| (1..QUADS).map(move |column| row * (QUADS + 1) + column));
    inner.map(|index| stray(index, 1).max(stray(index, QUADS + 1))).fold(0.0, f32::max)
}

/// The triangles of a tile with no gaps, counter-clockwise from above.
pub(crate) fn whole_tile_indices() -> Vec<u16> {
    let corners = (0..SIDE - 1).flat_map(|y| (0..SIDE - 1).map(move |x| y * SIDE + x));
    corners.flat_map(|first| [0, 1, SIDE + 1, 0, SIDE + 1, SIDE].map(|step| (first + step) as u16)).collect()
}
