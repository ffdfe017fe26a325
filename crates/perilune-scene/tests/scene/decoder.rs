//! Properties of the op decoder, on seeded random stacks.

use std::fmt::Write;

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1969), failure_persistence: None, ..Config::default() }
}

/// An op as usda, and the transform that it means, worked out with glam.
#[derive(Clone, Debug)]
struct Op {
    declaration: String,
    value: String,
    transform: DAffine3,
}

fn op() -> impl Strategy<Value = Op> {
    let vector = |low: f64, high: f64| [low..high, low..high, low..high].prop_map(DVec3::from);
    let op = |declaration: &str, value: String, transform| Op {
        declaration: declaration.to_owned(),
        value,
        transform,
    };
    let tuple = |v: DVec3| format!("({:?}, {:?}, {:?})", v.x, v.y, v.z);
    let orders = prop::sample::select(vec!["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]);
    prop_oneof![
        vector(-2e6, 2e6).prop_map(move |by| op(
            "double3 xformOp:translate",
            tuple(by),
            DAffine3::from_translation(by)
        )),
        vector(0.5, 2.0).prop_map(move |by| op(
            "double3 xformOp:scale",
            tuple(-by),
            DAffine3::from_scale(-by)
        )),
        (0.5..2.0).prop_map(move |by| op(
            "double xformOp:scaleZ",
            format!("{by:?}"),
            DAffine3::from_scale(DVec3::new(1.0, 1.0, by))
        )),
        (-720.0..720.0_f64).prop_map(move |deg| op(
            "double xformOp:rotateY",
            format!("{deg:?}"),
            DAffine3::from_rotation_y(deg.to_radians())
        )),
        vector(-3.0, 3.0).prop_map(DQuat::from_scaled_axis).prop_map(move |q| {
            op(
                "quatd xformOp:orient",
                format!("({:?}, {:?}, {:?}, {:?})", q.w, q.x, q.y, q.z),
                DAffine3::from_quat(q),
            )
        }),
        (orders, vector(-400.0, 400.0)).prop_map(move |(order, deg)| {
            let axes = order.bytes().map(|letter| usize::from(letter - b'X'));
            let turns = axes.map(|axis| DAffine3::from_axis_angle(DVec3::AXES[axis], deg[axis].to_radians()));
            op(
                &format!("double3 xformOp:rotate{order}"),
                tuple(deg),
                turns.fold(DAffine3::IDENTITY, |done, turn| turn * done),
            )
        }),
    ]
}

/// A prim `/A` with `ops`, listed by their numbers and whether each is inverted.
fn stack(ops: &[Op], order: impl Iterator<Item = (usize, bool)>) -> String {
    let mut text = "def Xform \"A\" {\n".to_owned();
    for (slot, Op { declaration, value, .. }) in ops.iter().enumerate() {
        writeln!(text, "{declaration}:s{slot} = {value}").expect("a string grows");
    }
    let entry = |(slot, is_inverted): (usize, bool)| {
        let name = ops[slot].declaration.split(' ').nth(1).expect("a name");
        format!("\"{}{name}:s{slot}\"", if is_inverted { "!invert!" } else { "" })
    };
    text + &format!(
        "uniform token[] xformOpOrder = [{}]\n}}\n",
        order.map(entry).collect::<Vec<_>>().join(", ")
    )
}

fn is_close(a: DAffine3, b: DAffine3) -> bool {
    a.matrix3.abs_diff_eq(b.matrix3, 1e-11) && a.translation.abs_diff_eq(b.translation, 1e-5)
}

/// Pieces of op stacks, many of them wrong.
fn fuzzed_prim() -> impl Strategy<Value = String> {
    let pick = |choices: &[&'static str]| prop::sample::select(choices.to_vec());
    let names = [
        "xformOp:translate",
        "xformOp:scale",
        "xformOp:scaleX",
        "xformOp:orient",
        "xformOp:rotateZ:a",
        "xformOp:transform",
        "xformOp:",
    ];
    let typed_values = [
        "double3 @ = (1, 2, 3)",
        "double3 @ = (0, 1, 1)",
        "float3 @ = (1e39, 0, 0)",
        "half3 @ = (nan, 1, 1)",
        "double3 @ = (1, 2)",
        "double @ = 0",
        "double @ = -inf",
        "int @ = 3",
        "string @ = \"1\"",
        "double3[] @ = [(1, 2, 3)]",
        "quatf @ = (0, 0, 0, 0)",
        "quatd @ = (2, 1e200, 0, 0)",
        "matrix4d @ = ((0,0,0,0), (0,0,0,0), (0,0,0,0), (0,0,0,1))",
        "double3 @ = None",
        "rel @",
        "double @.timeSamples = { 1: 2, 1: None, -3: \"x\" }",
        "double3 @.timeSamples = { 0: (1, 1, 1), 9: 4 }",
        "double @.spline = { 0: 1; post curve (9, 9), 0: 2, post: loop repeat }",
        "double @.spline = { }",
    ];
    let attributes = prop::collection::vec((pick(&typed_values), pick(&names)), 0..5);
    let order = prop::collection::vec(
        (pick(&["", "", "", "!invert!", "!resetXformStack!"]), any::<prop::sample::Index>()),
        0..4,
    );
    (attributes, order).prop_map(|(attributes, order)| {
        let lines: Vec<_> = attributes.iter().map(|(line, name)| line.replace('@', name)).collect();
        let name =
            |index: &prop::sample::Index| if attributes.is_empty() { "" } else { index.get(&attributes).1 };
        let order: Vec<_> = order
            .iter()
            .map(|(prefix, index)| {
                [*prefix, if prefix.contains("reset") { "" } else { name(index) }].concat()
            })
            .collect();
        format!("def Xform \"A\" {{\n{}\nuniform token[] xformOpOrder = {order:?}\n}}", lines.join("\n"))
    })
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn a_stack_is_the_product_of_its_ops(ops in prop::collection::vec((op(), any::<bool>()), 0..6)) {
        let expected = ops.iter().fold(DAffine3::IDENTITY, |outer, (op, is_inverted)| outer * if *is_inverted { op.transform.inverse() } else { op.transform });
        let (ops, inverted): (Vec<_>, Vec<_>) = ops.into_iter().unzip();
        let scene = load(&stack(&ops, inverted.into_iter().enumerate()))?;
        prop_assert!(is_close(transform(&scene, "/A", None), expected));
    }

    #[test]
    fn a_stack_followed_by_its_inverse_does_nothing(ops in prop::collection::vec(op(), 1..5)) {
        let there_and_back = (0..ops.len()).map(|slot| (slot, false)).chain((0..ops.len()).rev().map(|slot| (slot, true)));
        prop_assert!(is_close(transform(&load(&stack(&ops, there_and_back))?, "/A", None), DAffine3::IDENTITY));
    }

    #[test]
    fn a_z_up_stage_in_centimetres_moves_converted_points_alike(ops in prop::collection::vec(op(), 1..5), point in [-9e3..9e3, -9e3..9e3, -9e3..9e3]) {
        let scene = Folder::new().load([Z_UP_CENTIMETRES, &stack(&ops, (0..ops.len()).map(|slot| (slot, false)))].concat())?;
        let east_up_south_m = |v: DVec3| DVec3::new(v.x, v.z, -v.y) / 100.0;
        let moved = ops.iter().rev().fold(DVec3::from(point), |point, op| op.transform.transform_point3(point));
        prop_assert!(transform(&scene, "/A", None).transform_point3(east_up_south_m(point.into())).abs_diff_eq(east_up_south_m(moved), 1e-7));
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn any_stack_is_finite_or_refused_with_its_place(prim in fuzzed_prim()) {
        match load(&prim) {
            Ok(scene) => prop_assert!([None, Some(0.0), Some(1.0)].iter().all(|&time| transform(&scene, "/A", time).is_finite())),
            Err(error) => prop_assert!(error.prim.as_deref() == Some("/A") || error.message.starts_with("line "), "{error}"),
        }
    }
}

#[test]
fn a_reset_cuts_a_prim_from_its_parent_and_animation_ends_at_the_last_sample() -> TestResult {
    let scene = load(
        r#"def Xform "A" {
            double xformOp:translateX.timeSamples = { 0: 0, 48: 5 }
            uniform token[] xformOpOrder = ["xformOp:translateX"]
            def Xform "Free" {
                double xformOp:rotateY.spline = { post: linear, 0: 0; post linear, 1: 90 }
                uniform token[] xformOpOrder = ["!resetXformStack!", "xformOp:rotateY"]
            }
        }"#,
    )?;
    let [a, free] = ["/A", "/A/Free"].map(|path| scene.find(path).expect(path));
    assert_eq!((scene.transform_parent(free), scene.prim(free).parent), (None, Some(a)));
    assert_eq!((scene.animation_end(a), scene.animation_end(free)), (Some(48.0), None));
    assert_near(scene.site_transform(free, Some(1.0)).transform_point3(DVec3::X), [0.0, 0.0, -1.0], 0.0);
    Ok(())
}
