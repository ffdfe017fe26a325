//! Follows connections through a shading network.

use crate::value::Value;
use crate::{Prim, Scene};

/// More connections in a row than this are taken for a loop.
const LONGEST_CHAIN: usize = 64;

/// What feeds one input.
#[derive(Default)]
pub(super) struct InputSource<'a> {
    /// The last value on the way, and the prim and attribute that hold it.
    pub holder: Option<(&'a Prim, &'a str)>,
    /// The shader at the end, and the name of its output, such as `rgb`.
    pub shader: Option<(&'a Prim, &'a str)>,
}

impl<'a> InputSource<'a> {
    /// Traces `attribute` of `prim` through node graphs and material interfaces.
    pub fn of(scene: &'a Scene, mut prim: &'a Prim, attribute: &str) -> Self {
        let mut source = Self::default();
        let mut property = prim.property(attribute);
        for _ in 0..LONGEST_CHAIN {
            let Some(current) = property else { break };
            if current.value.is_some() {
                source.holder = Some((prim, &current.name));
            }
            let Some((path, name)) = current.links.first().and_then(|link| link.split_once('.')) else {
                break;
            };
            let Some(upstream) = scene.find(path) else { break };
            prim = scene.prim(upstream);
            if let ("Shader", Some(output)) = (prim.type_name.as_str(), name.strip_prefix("outputs:")) {
                source.shader = Some((prim, output));
                break;
            }
            property = prim.property(name);
        }
        source
    }

    /// The value, if it is `N` finite numbers.
    pub fn numbers<const N: usize>(&self) -> Option<[f32; N]> {
        let numbers: [f64; N] = self.value()?.numbers()?.try_into().ok()?;
        Some(numbers.map(|number| number as f32))
            .filter(|numbers| numbers.iter().all(|number| number.is_finite()))
    }

    pub fn text(&self) -> Option<&'a str> {
        if let Value::Text(text) = self.value()? { Some(text) } else { None }
    }

    /// The shader at the end, if its id holds `id`. MaterialX's ids wrap the plain ones.
    pub fn shader_with(&self, id: &str) -> Option<&'a Prim> {
        let (shader, _) = self.shader?;
        shader.text("info:id").ok()??.contains(id).then_some(shader)
    }

    fn value(&self) -> Option<&'a Value> {
        self.holder.and_then(|(prim, name)| prim.value(name))
    }
}
