//! Bad input about soil, motors and thrusters names the prim and the remedy.

use super::*;

#[test]
fn what_cannot_be_is_refused_with_its_prim_and_a_remedy() {
    let on =
        |soil: &str, mass_kg, size| format!("token perilune:soil = \"{soil}\"\n{}", cart(mass_kg, size, ""));
    let inside = |attributes: &str| format!("def Xform \"Part\" {{\n{attributes}\n}}");
    for (body, parts) in [
        (on("dust", 10.0, [0.1, 0.1]), ["/Site", "`dust`", "lunar or grc-1"]),
        (on("grc-1", 10.0, [0.1, 0.05]), ["/Site/Rover/Wheel0", "negative", "wider than 0.068 m"]),
        (on("lunar", 5000.0, [0.05, 0.03]), ["/Site/Rover/Wheel0", "buried to its axle", "wider wheels"]),
        (
            format!("{LUNAR}double perilune:soil:frictionAngle = 90"),
            ["/Site", "frictionAngle is 90", "from 1 to 60"],
        ),
        (
            LUNAR.to_owned() + &inside("token perilune:soil = \"grc-3\""),
            ["/Site/Part", "patch", "perilune:soil:radius"],
        ),
        (
            LUNAR.to_owned() + &cart(10.0, [0.1, 0.1], "int perilune:wheel:grousers = 12"),
            ["Wheel0", "grouserHeight", "give it a value"],
        ),
        (
            shipped_rover("double perilune:motor:efficiency = 70", ""),
            ["/Site/Rover", "efficiency is 70", "up to 1"],
        ),
        (
            shipped_rover("double perilune:motor:efficiency = 0", ""),
            ["/Site/Rover", "efficiency is 0", "above 0"],
        ),
        (
            inside("double perilune:thruster:maxForce = 10"),
            ["/Site/Part", "no dynamic body", "PhysicsRigidBodyAPI"],
        ),
        (
            shipped_rover("token[] perilune:record = [\"speed\"]", ""),
            ["/Site/Rover", "`speed`", "use place, velocity"],
        ),
    ] {
        let error = climb(0.0, &body).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(parts.iter().all(|part| error.contains(part)), "{parts:?} are not all in: {error}");
    }
}

#[test]
fn what_has_no_effect_is_warned_of() -> TestResult {
    for (body, cause) in [
        ("double perilune:soil:cohesion = 10".to_owned(), "the ground is rigid"),
        ("def Xform \"Part\" {\ndouble perilune:motor:efficiency = 0.5\n}".to_owned(), "applies to no motor"),
        (
            LUNAR.to_owned() + &shipped_rover("int perilune:wheel:grousers = 12", ""),
            "put it on a round rigid body",
        ),
    ] {
        let warnings = climb(0.0, &body)?.warnings().join("\n");
        assert!(warnings.contains(cause), "{cause} is not in: {warnings}");
    }
    Ok(())
}

#[test]
fn a_wheel_that_is_pressed_down_to_its_axle_is_a_fault() -> TestResult {
    let mut simulation = climb(0.0, &(LUNAR.to_owned() + &cart(10.0, [0.1, 0.05], "")))?;
    simulation.send(perilune_sim::physics::Thrust {
        path: "/Site/Rover/Wheel0".into(),
        force_n: [0.0, -3000.0, 0.0],
    })?;
    simulation.wait(5.0);
    let fault = simulation.faults().first().ok_or("no fault")?;
    assert!(fault.prim == "/Site/Rover/Wheel0" && fault.message.contains("buried to its axle"), "{fault}");
    Ok(())
}
