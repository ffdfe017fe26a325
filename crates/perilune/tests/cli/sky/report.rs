//! What `run --report` takes from a run.

use crate::Desk;

/// A cart that is animated 30 m east and 40 m north, and carries a probe, an antenna and a power system.
const CART: &str = r#"#usda 1.0
(
    metersPerUnit = 1
    timeCodesPerSecond = 1
)
def Xform "Site"
{
    double perilune:site:latitude = 18.56
    double perilune:site:longitude = 61.81
    string perilune:clock:epoch = "2025-03-14T04:00:00Z"
    token perilune:terrain:base = "sphere"
    int perilune:terrain:detailSeed = 7
    def Xform "Cart"
    {
        double3 xformOp:translate.timeSamples = { 0: (0, 9, 0), 1: (30, 9, 0), 2: (30, 9, -40) }
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Xform "Mast"
        {
            bool perilune:probe = 1
            double perilune:panel:area = 1
            double perilune:panel:efficiency = 0.3
            vector3d perilune:panel:normal = (0, 1, 0)
            bool perilune:antenna = 1
        }
        def Scope "Battery"
        {
            double perilune:battery:capacityWh = 100
        }
        def Scope "Heater"
        {
            double perilune:load:power = 100
        }
    }
}
"#;

#[test]
fn the_report_holds_the_traverse_the_windows_the_power_and_the_inputs() {
    let desk = Desk::new();
    desk.write("R&D cart.usda", CART);
    desk.succeed(&["run", "R&D cart.usda", "--rate", "7200", "--duration", "6h", "--report", "cart.html"]);
    let page = desk.read("cart.html");
    let expected = [
        "<h1>R&amp;D cart</h1>",
        "Synthetic terrain",
        "travelled 70 m",
        "Totality</td><td>2025-03-14 06:17:",
        "<b>power_w</b>",
        "<b>charge</b>",
        "Battery empty</td><td>2025-03-14 0",
        "Link to Earth</td><td>2025-03-14 04:00:00</td><td>2025-03-14 10:00:00",
        "de440_1965_2060.bsp (built in)",
        "synthetic craters and rocks, seed 7",
    ];
    for text in expected {
        assert!(page.contains(text), "{text}");
    }
    assert_eq!(page.matches("travelled").count(), 1, "the mast rides on the cart");
    assert!(!page.contains("R&D"));
}

#[test]
fn the_traverse_follows_the_chassis_though_a_wheel_comes_first() {
    let cart = crate::root().join("tests/scenes/physics/skid_steering.usda");
    let cart = std::fs::read_to_string(cart).expect("the scene");
    let [hull, wheel, axle] =
        ["def Cube", "def Cylinder", "def PhysicsRevoluteJoint"].map(|kind| cart.find(kind).expect("a prim"));
    let wheel_first = [&cart[..hull], &cart[wheel..axle], &cart[hull..wheel], &cart[axle..]].concat();

    let desk = Desk::new();
    desk.write("cart.usda", wheel_first.as_str());
    desk.write("cart.rhai", r#"drive("/Site/Cart", 0.5, 0); wait(6);"#);
    desk.succeed(&["run", "cart.usda", "--script", "cart.rhai", "--report", "cart.html"]);
    let page = desk.read("cart.html");
    assert!(page.contains("Hull</code><span>travelled"));
    assert_eq!(page.matches("travelled").count(), 1);
}

#[test]
fn a_failed_script_and_a_jump_of_the_epoch_are_in_the_report() {
    let desk = Desk::new();
    desk.write("cart.usda", CART);
    desk.write(
        "cart.rhai",
        r#"wait(1); command("SetEpoch", #{ epoch: "2030-01-01" }); wait(1); assert(false, "a < b");"#,
    );
    let ran = desk.attempt(&["run", "cart.usda", "--script", "cart.rhai", "--report", "cart.html"]);
    let page = desk.read("cart.html");
    assert_eq!(ran.status, Some(1), "{}", ran.stderr);
    assert!(
        page.contains("The run failed.") && page.contains("a &lt; b") && page.contains("the epoch jumped")
    );
}

#[test]
fn a_scene_with_no_site_has_a_report_and_a_bad_path_is_refused() {
    let desk = Desk::new();
    desk.write("plain.usda", "#usda 1.0\ndef Xform \"Box\" {}\n");
    desk.succeed(&["run", "plain.usda", "--duration", "1s", "--report", "plain.html"]);
    assert_eq!(desk.read("plain.html").matches("<section").count(), 1);
    desk.refuse(
        &["run", "plain.usda", "--duration", "1s", "--report", "plain.usda/plain.html"],
        "cannot write",
    );
}
