//! Sizes a drive for each joint from its role and its effort.

use crate::{Notes, bodies::Assembly, model::Kind, roles::Role, wheels::Stance};

/// Drives that are given no effort are sized to work on Earth, where most robots are built and tried.
const EARTH_GRAVITY_MPS2: f64 = 9.81;
/// A wheel gives its whole effort when it is this far off its speed.
const WHEEL_LAG_RAD_S: f64 = 0.05;
/// A servo gives its whole effort when it is this far off its target, in radians or metres.
const SERVO_LAG: [f64; 2] = [0.02, 0.002];
/// The time in which a servo closes 63% of an error.
const SERVO_TIME_S: f64 = 0.1;

/// A force drive, in SI units and radians.
#[derive(Clone, Copy, Default)]
pub struct Drive {
    pub stiffness: f64,
    pub damping: f64,
    pub max_effort: Option<f64>,
    pub position: f64,
    /// Whether it is no motor, and draws no power.
    pub is_passive: bool,
}

/// The drive of each joint that has one.
pub fn size(
    assembly: &Assembly,
    stance: &Stance,
    roles: &[Option<Role>],
    notes: &mut Notes,
) -> Vec<Option<Drive>> {
    let (joints, weight_n) = (&assembly.robot.joints, assembly.mass_kg * EARTH_GRAVITY_MPS2);
    let size_m = assembly.robot.links.iter().map(|link| link.pose.translation.length()).fold(0.1, f64::max);
    let mut guessed = Vec::new();
    let drive = |(place, role): (usize, &Option<Role>)| {
        let (joint, is_slide) = (&joints[place], joints[place].kind == Kind::Slide);
        let mut effort = |default: f64| {
            joint.effort.unwrap_or_else(|| {
                guessed.push(format!("{} ({default:.3} {})", joint.name, if is_slide { "N" } else { "N m" }));
                default
            })
        };
        Some(match (*role)? {
            Role::DrivenWheel => {
                let radius_m = stance.wheels.iter().find(|wheel| wheel.joint == place)?.radius_m;
                let most = effort(weight_n * radius_m / stance.wheels.len() as f64);
                Drive { damping: most / WHEEL_LAG_RAD_S, max_effort: Some(most), ..Drive::default() }
            }
            // With a drive, though one of no strength, it counts as a wheel and sinks into soil as one.
            Role::IdleWheel => Drive { max_effort: Some(0.0), is_passive: true, ..Drive::default() },
            Role::Steering | Role::Servo => {
                let most = effort(weight_n * if is_slide { 1.0 } else { size_m });
                let stiffness = most / SERVO_LAG[usize::from(is_slide)];
                let position = joint.limit.map_or(0.0, |[low, high]| 0f64.clamp(low, high));
                Drive {
                    stiffness,
                    damping: stiffness * SERVO_TIME_S,
                    max_effort: Some(most),
                    position,
                    is_passive: false,
                }
            }
            Role::Spring => {
                let [stiffness, position] = joint.spring?;
                Drive { stiffness, position, is_passive: true, ..Drive::default() }
            }
            Role::Passive => return None,
        })
    };
    let drives = roles.iter().enumerate().map(drive).collect();
    notes.infer(
        "drives with no effort, sized for the robot's weight on Earth",
        guessed.iter().map(String::as_str),
    );
    drives
}
