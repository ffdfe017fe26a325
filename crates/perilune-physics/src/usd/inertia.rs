//! Inertia tensors of shapes and of their sums.
//!
//! Parry keeps a tensor as principal moments and axes, and finds the wrong axes where the two least
//! moments are equal, as a wheel's are, or where all are below about 1e-5 kg m². So each of its results
//! is checked against the tensor itself. One that passes is kept, so that recorded runs repeat to the bit.

use avian3d::parry::{mass_properties::MassProperties, shape::SharedShape};
use glam::{DMat3, DQuat, DVec3};

/// The share of a tensor's trace by which Parry's may differ from it.
const AGREEING: f64 = 1e-7;

/// The mass properties of a solid shape.
pub fn of_shape(shape: &SharedShape, density_kg_m3: f64) -> MassProperties {
    let properties = shape.mass_properties(density_kg_m3);
    if let Some(compound) = shape.as_compound() {
        let parts =
            compound.shapes().iter().map(|(pose, part)| of_shape(part, density_kg_m3).transform_by(pose));
        return checked(properties, parts.map(|part| about(part, properties.local_com)).sum());
    }
    let Some((points, triangles)) = shape.as_convex_polyhedron().map(|hull| hull.to_trimesh()) else {
        return properties;
    };
    // The integral of x xᵀ over the tetrahedron from the centre of mass to each face.
    let spread = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| points[corner as usize] - properties.local_com);
        [a, b, c, a + b + c].map(outer_square).iter().sum::<DMat3>() * (a.dot(b.cross(c)).abs() / 120.0)
    };
    let spread = triangles.iter().map(spread).sum::<DMat3>() * density_kg_m3;
    checked(properties, DMat3::IDENTITY * spread.diagonal().element_sum() - spread)
}

/// The mass properties of two parts that are fixed together.
pub fn combined(first: MassProperties, second: MassProperties) -> MassProperties {
    let sum = first + second;
    checked(sum, about(first, sum.local_com) + about(second, sum.local_com))
}

/// Mass properties with this tensor about this centre of mass.
pub fn from_tensor(centre_m: DVec3, mass_kg: f64, inertia: DMat3) -> MassProperties {
    let (moments, axes) = diagonalise(inertia, 1e-15);
    MassProperties::with_principal_inertia_frame(centre_m, mass_kg, moments, DQuat::from_mat3(&axes))
}

fn checked(properties: MassProperties, inertia: DMat3) -> MassProperties {
    match properties
        .reconstruct_inertia_matrix()
        .abs_diff_eq(inertia, AGREEING * inertia.diagonal().element_sum())
    {
        true => properties,
        false => from_tensor(properties.local_com, properties.mass(), inertia),
    }
}

fn about(properties: MassProperties, point_m: DVec3) -> DMat3 {
    shifted(properties.reconstruct_inertia_matrix(), properties.mass(), point_m - properties.local_com)
}

fn outer_square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// An inertia tensor that is given along `axes`.
pub fn turned(inertia: DMat3, axes: DMat3) -> DMat3 {
    axes * inertia * axes.transpose()
}

/// An inertia tensor about a point `offset_m` from the centre of mass, by the parallel axis theorem.
pub fn shifted(inertia: DMat3, mass_kg: f64, offset_m: DVec3) -> DMat3 {
    if offset_m.length() < 1e-9 {
        return inertia;
    }
    inertia + (DMat3::IDENTITY * offset_m.length_squared() - outer_square(offset_m)) * mass_kg
}

/// The principal moments and axes, by Jacobi's eigenvalue method. Each step takes the smaller of the two
/// turns that remove the largest product of inertia, so the axes come out in the order that Pixar's do.
pub fn diagonalise(inertia: DMat3, tolerance: f64) -> (DVec3, DMat3) {
    let (mut axes, mut seen) = (DMat3::IDENTITY, inertia);
    for _ in 0..32 {
        let products = DVec3::new(seen.y_axis.z, seen.z_axis.x, seen.x_axis.y);
        let about = products.abs().max_position();
        if products[about].abs() <= tolerance * seen.diagonal().element_sum() {
            break;
        }
        let difference = seen.diagonal()[(about + 1) % 3] - seen.diagonal()[(about + 2) % 3];
        axes *= DMat3::from_axis_angle(DVec3::AXES[about], (2.0 * products[about] / difference).atan() / 2.0);
        seen = turned(inertia, axes.transpose());
    }
    (seen.diagonal(), axes)
}
