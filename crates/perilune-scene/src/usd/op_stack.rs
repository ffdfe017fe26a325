//! The one decoder of `xformOpOrder` and the ops that it names. No other module reads an `xformOp:*`.

use perilune_frames::{Code, Diagnostic, text::did_you_mean};

use crate::Prim;
use crate::error::Warnings;
use crate::value::{Precision, Value};
use crate::xform::{Animation, INVERT, OP_PREFIX, ORDER, Op, OpKind, OpStack, RESET};

const KINDS: [(&str, OpKind); 19] = [
    ("translate", OpKind::Translate),
    ("scale", OpKind::Scale),
    ("orient", OpKind::Orient),
    ("transform", OpKind::Transform),
    ("rotateXYZ", OpKind::Euler([0, 1, 2])),
    ("rotateXZY", OpKind::Euler([0, 2, 1])),
    ("rotateYXZ", OpKind::Euler([1, 0, 2])),
    ("rotateYZX", OpKind::Euler([1, 2, 0])),
    ("rotateZXY", OpKind::Euler([2, 0, 1])),
    ("rotateZYX", OpKind::Euler([2, 1, 0])),
    ("rotateX", OpKind::RotateAbout(0)),
    ("rotateY", OpKind::RotateAbout(1)),
    ("rotateZ", OpKind::RotateAbout(2)),
    ("translateX", OpKind::TranslateAlong(0)),
    ("translateY", OpKind::TranslateAlong(1)),
    ("translateZ", OpKind::TranslateAlong(2)),
    ("scaleX", OpKind::ScaleAlong(0)),
    ("scaleY", OpKind::ScaleAlong(1)),
    ("scaleZ", OpKind::ScaleAlong(2)),
];

/// How many numbers an op's value has, and the usual type for them.
fn shape(kind: OpKind) -> (usize, &'static str) {
    match kind {
        OpKind::TranslateAlong(_) | OpKind::ScaleAlong(_) | OpKind::RotateAbout(_) => (1, "double"),
        OpKind::Translate | OpKind::Scale | OpKind::Euler(_) => (3, "double3"),
        OpKind::Orient => (4, "quatd"),
        OpKind::Transform => (16, "matrix4d"),
    }
}

/// What the layers say about one op's attribute.
#[derive(Default)]
pub(super) struct OpOpinion {
    pub default: Option<Value>,
    pub animation: Option<Animation>,
}

/// Decodes the stack of `prim`, asking `opinion` for each op's attribute by name.
pub(super) fn decode(
    prim: &Prim,
    mut opinion: impl FnMut(&str) -> OpOpinion,
    warnings: &mut Warnings,
) -> Result<OpStack, Diagnostic> {
    let Some(order) = prim.texts(ORDER)? else {
        if prim
            .properties
            .iter()
            .any(|property| property.name.starts_with(OP_PREFIX) && property.value.is_some())
        {
            warnings.add(
                Code::Ignored,
                &prim.path,
                "its `xformOp` attributes have no effect until `xformOpOrder` lists them",
            );
        }
        return Ok(OpStack::default());
    };
    if !prim.is_xformable() {
        if !order.is_empty() {
            warnings.add(
                Code::Ignored,
                &prim.path,
                "its type takes no transform, so its ops are ignored; make it an `Xform`",
            );
        }
        return Ok(OpStack::default());
    }

    let reset_at = order.iter().rposition(|entry| entry == RESET);
    let mut ops: Vec<Op> = Vec::with_capacity(order.len());
    for entry in order.iter().skip(reset_at.map_or(0, |index| index + 1)) {
        ops.push(decode_op(prim, entry, &mut opinion)?);
    }
    let stack = OpStack { resets: reset_at.is_some(), ops, overridden: false };
    if let Some(op) = stack.effective_ops().find(|op| !op.is_finite()) {
        let cause = if op.inverted { "is not finite or has no inverse" } else { "is not finite" };
        return Err(prim.error(format!("`{}` {cause}; correct its value", op.name)).into());
    }
    if stack.ops.iter().any(Op::is_projective) {
        warnings.add(
            Code::Unsupported,
            &prim.path,
            "its matrix does not end in the column (0, 0, 0, 1); the perspective part is not simulated",
        );
    }
    if stack.ops.iter().any(Op::has_stretched_quaternion) {
        warnings.add(Code::Doubtful, &prim.path, "its `orient` is not of unit length, so as in USD its real part alone sets the angle; normalise it");
    }
    Ok(stack)
}

fn decode_op(prim: &Prim, entry: &str, opinion: impl FnOnce(&str) -> OpOpinion) -> Result<Op, Diagnostic> {
    let name = entry.strip_prefix(INVERT).unwrap_or(entry);
    let kind_name = name.strip_prefix(OP_PREFIX).and_then(|rest| rest.split(':').next());
    let Some(&(_, kind)) = KINDS.iter().find(|(known, _)| Some(*known) == kind_name) else {
        let hint = did_you_mean(name, KINDS.map(|(known, _)| format!("{OP_PREFIX}{known}")));
        return Err(prim.diagnostic(
            Code::UnknownName,
            format!("`xformOpOrder` lists `{entry}`, which is no kind of op{hint}"),
        ));
    };
    let Some(property) = prim.property(name) else {
        let hint = did_you_mean(name, prim.attribute_names().filter(|name| name.starts_with(OP_PREFIX)));
        let hint = if hint.is_empty() { "; author it or take it off the list" } else { &hint };
        return Err(prim.diagnostic(
            Code::UnknownName,
            format!("`xformOpOrder` lists `{name}`, which the prim does not have{hint}"),
        ));
    };

    let OpOpinion { default, animation } = opinion(name);
    let (width, usual_type) = shape(kind);
    let fits = |value: &Value| {
        !matches!(value, Value::Array { .. }) && value.numbers().is_some_and(|numbers| numbers.len() == width)
    };
    let samples = animation.iter().flat_map(Animation::samples);
    let well_typed = default.iter().chain(samples.filter_map(|sample| sample.value.as_ref())).all(fits)
        && (kind == OpKind::Orient) == property.type_name.starts_with("quat")
        && animation.as_ref().is_none_or(|animation| width == 1 || !animation.is_spline());
    let Some(precision) = Precision::of(&property.type_name).filter(|_| well_typed) else {
        return Err(prim
            .error(format!("`{name}` is a `{}`; make it a `{usual_type}`", property.type_name))
            .into());
    };
    Ok(Op { name: property.name.clone(), kind, inverted: name != entry, precision, animation, default })
}
