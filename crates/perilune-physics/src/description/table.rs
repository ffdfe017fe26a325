//! A description as text.

use std::fmt;

use perilune_frames::text::printable;

use super::types::{Axis, Body, Collider, Description, Joint, JointDrive, Vehicle, Wheel};

/// A table shows this many rows, and counts the rest. The serialised form has them all.
const ROWS_SHOWN: usize = 60;

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = ["body", "mass kg", "centre of mass m", "moments of inertia kg m²"];
        let mut sections = vec![
            table(headings, self.bodies.iter().map(body)),
            table(
                ["collider", "shape", "body", "friction", "restitution", "material"],
                self.colliders.iter().map(collider),
            ),
            table(["joint", "type", "between", "free axes"], self.joints.iter().map(joint)),
        ];
        sections.extend(self.vehicles.iter().take(ROWS_SHOWN).map(vehicle));
        sections.push(more(self.vehicles.len()));
        sections.retain(|section| !section.is_empty());
        f.write_str(&sections.join("\n"))
    }
}

fn more(count: usize) -> String {
    if count > ROWS_SHOWN { format!("and {} more\n", count - ROWS_SHOWN) } else { String::new() }
}

fn table<const N: usize>(headings: [&str; N], rows: impl ExactSizeIterator<Item = [String; N]>) -> String {
    let count = rows.len();
    if count == 0 {
        return String::new();
    }
    let rows: Vec<_> = [headings.map(String::from)].into_iter().chain(rows.take(ROWS_SHOWN)).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let padding = |(cell, width): (&String, usize)| {
            format!("{cell}{}", " ".repeat(width + 2 - cell.chars().count()))
        };
        printable(row.iter().zip(widths).map(padding).collect::<String>().trim_end()) + "\n"
    };
    rows.iter().map(line).chain([more(count)]).collect()
}

/// A number to four significant figures.
fn number(value: f64) -> String {
    let rounded = format!("{value:.3e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A position or a direction, without the rounding that stands where a zero should.
fn vector(parts: [f64; 3]) -> String {
    format!("({})", parts.map(|part| number((part * 1e6).round() / 1e6)).join(", "))
}

/// A path as short as it can be beside the path `from`.
fn beside<'a>(path: &'a str, from: &str) -> &'a str {
    let mut holders = from.rmatch_indices('/').map(|(at, _)| &from[..=at]).filter(|holder| *holder != "/");
    holders.find_map(|holder| path.strip_prefix(holder)).unwrap_or(path)
}

fn body(body: &Body) -> [String; 4] {
    let moments = [0, 1, 2].map(|axis| number(body.inertia_kg_m2[axis][axis])).join(", ");
    [body.path.clone(), number(body.mass_kg), vector(body.centre_of_mass_m), moments]
}

fn collider(collider: &Collider) -> [String; 6] {
    let Collider { path, static_friction, dynamic_friction, .. } = collider;
    let friction = match static_friction == dynamic_friction {
        true => number(*static_friction),
        false => format!("{} static, {}", number(*static_friction), number(*dynamic_friction)),
    };
    let name = |other: &Option<String>, none: &str| {
        other.as_deref().map_or(none, |other| beside(other, path)).to_owned()
    };
    let (body, material) = (name(&collider.body, "(static)"), name(&collider.material, ""));
    [path.clone(), collider.shape.clone(), body, friction, number(collider.restitution), material]
}

fn joint(joint: &Joint) -> [String; 4] {
    let kind = match joint.type_name.trim_start_matches("Physics").trim_end_matches("Joint") {
        "" => "general".to_owned(),
        kind => kind.to_lowercase(),
    };
    let ends = joint
        .ends
        .each_ref()
        .map(|end| end.body.as_deref().map_or("(world)", |body| beside(body, &joint.path)));
    let axes: Vec<_> = joint.axes.iter().map(axis).collect();
    [joint.path.clone(), kind, ends.join(" and "), axes.join("; ")]
}

fn axis(axis: &Axis) -> String {
    let (unit, effort) = if axis.is_angular { ("°", "N m") } else { (" m", "N") };
    let mut parts =
        vec![axis.direction.map_or(axis.name.clone(), |along| format!("{} {}", axis.name, vector(along)))];
    match (axis.lower_limit.map(number), axis.upper_limit.map(number)) {
        (Some(low), Some(high)) => parts.push(format!("{low} to {high}{unit}")),
        (Some(low), None) => parts.push(format!("from {low}{unit}")),
        (None, Some(high)) => parts.push(format!("up to {high}{unit}")),
        (None, None) => {}
    }
    let rubs = axis.friction_per_load != [0.0; 2] || axis.static_friction + axis.viscous_friction > 0.0;
    parts.extend(
        axis.start_position
            .filter(|start| *start != 0.0)
            .map(|start| format!("starts at {}{unit}", number(start))),
    );
    parts.extend(axis.max_speed.map(|speed| format!("{}{unit}/s at most", number(speed))));
    parts.extend((axis.armature > 0.0).then(|| format!("armature {}", number(axis.armature))));
    parts.extend(rubs.then(|| "with friction".to_owned()));
    parts.extend(axis.drive.as_ref().map(|it| drive(it, unit, effort)));
    parts.join(", ")
}

fn drive(drive: &JointDrive, unit: &str, effort: &str) -> String {
    let mut parts = Vec::new();
    if drive.stiffness > 0.0 {
        parts.push(format!(
            "stiffness {} to {}{unit}",
            number(drive.stiffness),
            number(drive.target_position)
        ));
    }
    parts.push(format!("damping {} to {}{unit}/s", number(drive.damping), number(drive.target_velocity)));
    parts.extend(drive.max_effort.map(|most| format!("{} {effort} at most", number(most))));
    format!("{}drive: {}", if drive.is_acceleration { "acceleration " } else { "" }, parts.join(", "))
}

fn vehicle(vehicle: &Vehicle) -> String {
    let Vehicle { chassis, mass_kg, wheels, .. } = vehicle;
    let heading = match (vehicle.forward.zip(vehicle.up), &vehicle.problem) {
        (Some((forward, up)), _) => {
            let (mass, forward, up) = (number(*mass_kg), vector(forward), vector(up));
            format!(
                "{chassis} is a vehicle of {mass} kg with {} wheels: forward {forward}, up {up}",
                wheels.len()
            )
        }
        (None, problem) => {
            format!("{chassis} has no wheels to drive: {}", problem.as_deref().unwrap_or_default())
        }
    };
    let wheel = |wheel: &Wheel| {
        let steering = wheel.steering.as_deref().map_or("", |joint| beside(joint, chassis));
        let (body, axle) = (beside(&wheel.body, chassis), beside(&wheel.axle, chassis));
        [body.into(), number(wheel.radius_m), vector(wheel.hub_m), axle.into(), steering.into()]
    };
    printable(&heading)
        + "\n"
        + &table(["wheel", "radius m", "hub m", "axle", "steered by"], wheels.iter().map(wheel))
}
