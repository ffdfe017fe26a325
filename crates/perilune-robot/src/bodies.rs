//! Merges links into rigid bodies, and gives each a mass and an inertia that a solver can use.

use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Code, Diagnostic, Pose};

use crate::{
    Notes,
    model::{Inertial, Kind, Robot, Solid},
};

/// What URDF calls a root link that stands for the world.
pub const WORLD: &str = "world";
/// The share of the robot's mass that a body gets if it has none.
const TOKEN_MASS: f64 = 1e-3;

pub struct Body {
    /// The places of its links. It has the name and the frame of the first.
    pub links: Vec<usize>,
    /// The joint that it hangs from, unless it is the root.
    pub joint: Option<usize>,
    /// In the root link's frame.
    pub inertial: Inertial,
}

/// A robot's links, sorted into bodies. The root body comes first, and each other after its parent.
pub struct Assembly {
    pub robot: Robot,
    pub bodies: Vec<Body>,
    /// The place of each link's body.
    pub body_of: Vec<usize>,
    pub mass_kg: f64,
}

impl Assembly {
    pub fn name(&self, body: usize) -> &str {
        &self.robot.links[self.bodies[body].links[0]].name
    }

    /// The bodies at a joint's two ends.
    pub fn ends(&self, joint: usize) -> [usize; 2] {
        self.robot.joints[joint].links.map(|link| self.body_of[link])
    }

    /// The joints between a body and the root, nearest first.
    pub fn joints_above(&self, body: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.bodies[body].joint, |joint| self.bodies[self.ends(*joint)[0]].joint)
    }

    /// The outline of a body's colliders, or of its visuals, in the root link's frame.
    pub fn outline(&self, body: usize, is_visual: bool) -> Vec<DVec3> {
        let links = self.bodies[body].links.iter().map(|link| &self.robot.links[*link]);
        let of_link = links.flat_map(|link| {
            let solids = if is_visual { &link.visuals } else { &link.colliders };
            solids.iter().flat_map(Solid::outline).map(|point| link.pose.transform_point(point))
        });
        of_link.collect()
    }
}

pub fn merge(robot: Robot, notes: &mut Notes) -> Result<Assembly, Diagnostic> {
    let mass_kg: f64 = robot.links.iter().map(|link| link.inertial.mass_kg).sum();
    if mass_kg == 0.0 {
        let problem = "no link has a mass, so the robot cannot move; give its links <inertial> elements";
        return Err(Diagnostic::new(Code::Missing, problem));
    }
    let root = Body { links: vec![0], joint: None, inertial: robot.links[0].inertial };
    let (mut bodies, mut body_of) = (vec![root], vec![0; robot.links.len()]);
    for (place, joint) in robot.joints.iter().enumerate().filter(|(_, joint)| !joint.closes_loop) {
        let ([parent, child], link) = (joint.links, &robot.links[joint.links[1]]);
        let inertial = link.inertial.moved(link.pose);
        // An empty root that a robot floats from is only a name for the world.
        let is_loose =
            joint.kind == Kind::Floating && body_of[parent] == 0 && bodies[0].inertial.mass_kg == 0.0;
        if joint.kind == Kind::Fixed || is_loose {
            body_of[child] = body_of[parent];
            let body = &mut bodies[body_of[parent]];
            body.links.push(child);
            body.inertial = body.inertial.with(inertial);
        } else {
            body_of[child] = bodies.len();
            bodies.push(Body { links: vec![child], joint: Some(place), inertial });
        }
    }
    if robot.links[0].name == WORLD && bodies[0].links.len() > 1 && robot.links[0].colliders.is_empty() {
        bodies[0].links.swap(0, 1);
    }
    let mut assembly = Assembly { robot, bodies, body_of, mass_kg };
    for (place, body) in assembly.bodies.iter().enumerate() {
        let merged = body.links[1..].iter().map(|link| assembly.robot.links[*link].name.as_str());
        notes.infer(&format!("fixed links merged into {}", assembly.name(place)), merged);
    }
    mend_inertials(&mut assembly, notes);
    Ok(assembly)
}

fn mend_inertials(assembly: &mut Assembly, notes: &mut Notes) {
    let (token_kg, mut massless, mut mended) = (TOKEN_MASS * assembly.mass_kg, Vec::new(), Vec::new());
    for place in 0..assembly.bodies.len() {
        let Inertial { mass_kg, centre_m, inertia_kg_m2 } = assembly.bodies[place].inertial;
        let (moments, _) = principal_axes(inertia_kg_m2);
        // No solid of this mass is smaller than a tenth of a millimetre across.
        if mass_kg > 0.0 && moments.min_element() > 1e-9 * mass_kg {
            continue;
        }
        let origin_m = assembly.robot.links[assembly.bodies[place].links[0]].pose.translation;
        let outline = assembly.outline(place, false).into_iter().map(|point| (point, point));
        let (low, high) = outline.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((origin_m, origin_m));
        let squares = (high - low).max(DVec3::splat(0.02)).powf(2.0);
        let (mass_kg, centre_m) = if mass_kg > 0.0 {
            mended.push(place);
            (mass_kg, centre_m)
        } else {
            massless.push(place);
            (token_kg, low.midpoint(high))
        };
        let inertia_kg_m2 = DMat3::from_diagonal((squares.element_sum() - squares) * mass_kg / 12.0);
        assembly.bodies[place].inertial = Inertial { mass_kg, centre_m, inertia_kg_m2 };
    }
    let what = format!("moving links with no mass, each given {token_kg:.3e} kg");
    notes.infer(&what, massless.iter().map(|body| assembly.name(*body)));
    notes.infer(
        "links with no possible inertia, given that of a box around them",
        mended.iter().map(|it| assembly.name(*it)),
    );
}

/// A symmetric matrix's eigenvalues, and the rotation whose axes are its eigenvectors, by Jacobi's method.
pub fn principal_axes(matrix: DMat3) -> (DVec3, DQuat) {
    let turned = |axes: DQuat| {
        Inertial { inertia_kg_m2: matrix, ..Inertial::NONE }
            .moved(Pose::new(DVec3::ZERO, axes.conjugate()))
            .inertia_kg_m2
    };
    let mut axes = DQuat::IDENTITY;
    for step in 0..30 {
        let (about, now) = (step % 3, turned(axes));
        let (p, q) = ((about + 1) % 3, (about + 2) % 3);
        let angle = 0.5 * (2.0 * now.col(p)[q] / (now.col(p)[p] - now.col(q)[q])).atan();
        if angle.is_finite() {
            axes = (axes * DQuat::from_axis_angle(DVec3::AXES[about], angle)).normalize();
        }
    }
    let diagonal = turned(axes);
    (DVec3::new(diagonal.x_axis.x, diagonal.y_axis.y, diagonal.z_axis.z), axes)
}
