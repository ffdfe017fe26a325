//! The op attributes that give a prim a new local transform, as lines of usda.

use glam::DAffine3;

use super::writer::{Matrix, quoted, tuple};
use crate::Prim;
use crate::value::Precision;
use crate::xform::{INVERT, ORDER, Op, OpKind, RESET};

const EDIT_TRANSLATE: &str = "xformOp:translate:edit";
const EDIT_TRANSFORM: &str = "xformOp:transform:edit";

/// Changes as little of the prim's stack as will do.
///
/// A plain move changes its leading translation, or adds one. Anything else adds a matrix at the
/// end. Pivots and angles stay as authored, and no op in single precision has to hold the result.
pub(super) fn edited(prim: &Prim, local: DAffine3) -> Vec<String> {
    let stack = &prim.ops;
    let before = DAffine3::from_mat4(stack.matrix(None));
    let entries = |ops: &[Op]| {
        ops.iter().map(|op| [if op.inverted { INVERT } else { "" }, &op.name].concat()).collect::<Vec<_>>()
    };
    let is_used_once =
        |op: &Op| !op.inverted && stack.ops.iter().filter(|other| other.name == op.name).count() == 1;

    if stack.is_portable() && before.matrix3.abs_diff_eq(local.matrix3, 1e-14) {
        let shift = local.translation - before.translation;
        return match stack.ops.first() {
            Some(op)
                if op.kind == OpKind::Translate && op.precision == Precision::Double && is_used_once(op) =>
            {
                let moved = op.matrix(None).w_axis.truncate() + shift;
                let type_name = prim.property(&op.name).map_or("double3", |property| &property.type_name);
                vec![format!("{type_name} {} = {}", op.name, tuple(moved.to_array()))]
            }
            _ => {
                let name = unused_name(prim, EDIT_TRANSLATE);
                let value = format!("double3 {name} = {}", tuple(shift.to_array()));
                vec![value, order(stack.resets, [name].into_iter().chain(entries(&stack.ops)))]
            }
        };
    }

    // An earlier edit's matrix is replaced, so that stacks do not grow with each save.
    let (kept, name) = match stack.ops.split_last() {
        Some((last, kept)) if last.name.starts_with(EDIT_TRANSFORM) && is_used_once(last) => {
            (kept, last.name.to_string())
        }
        _ => (stack.ops.as_slice(), unused_name(prim, EDIT_TRANSFORM)),
    };
    let kept_product = DAffine3::from_mat4(kept.iter().map(|op| op.matrix(None)).product());
    let linear_inverse = kept_product.matrix3.inverse();
    let rest = DAffine3::from_mat3_translation(
        linear_inverse * local.matrix3,
        linear_inverse * (local.translation - kept_product.translation),
    );
    let (kept, rest) = if stack.is_portable() && rest.is_finite() { (kept, rest) } else { (&[][..], local) };
    vec![
        format!("matrix4d {name} = {}", Matrix(rest)),
        order(stack.resets, entries(kept).into_iter().chain([name])),
    ]
}

/// Places a spawned entity, with `correction` from its own axes and units to the stage's.
pub(super) fn of_entity(root: &Prim, placement: DAffine3, correction: DAffine3) -> Vec<String> {
    // The suffix is the one that Omniverse gives such a correction.
    let correction =
        (correction != DAffine3::IDENTITY).then(|| ("xformOp:transform:unitsResolve".to_owned(), correction));
    let ops: Vec<_> =
        [(unused_name(root, "xformOp:transform"), placement)].into_iter().chain(correction).collect();
    let values = ops.iter().map(|(name, transform)| format!("matrix4d {name} = {}", Matrix(*transform)));
    values.chain([order(false, ops.iter().map(|(name, _)| name.clone()))]).collect()
}

/// The name of the one matrix op that holds a prim's recorded motion, and the order that lists it alone.
pub(super) fn sampled(prim: &Prim, resets: bool) -> (String, String) {
    let name = unused_name(prim, "xformOp:transform:run");
    (name.clone(), order(resets, [name]))
}

fn unused_name(prim: &Prim, wanted: &str) -> String {
    let numbered = (2_u32..)
        .map(|number| format!("{wanted}{}{number}", if wanted.matches(':').count() > 1 { "" } else { ":n" }));
    [wanted.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| prim.property(name).is_none())
        .unwrap_or_default()
}

fn order(resets: bool, entries: impl IntoIterator<Item = String>) -> String {
    let entries: Vec<_> =
        resets.then(|| RESET.to_owned()).into_iter().chain(entries).map(|entry| quoted(&entry)).collect();
    format!("uniform token[] {ORDER} = [{}]", entries.join(", "))
}
