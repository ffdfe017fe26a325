//! Which `Material` a prim is bound to.

use crate::{Prim, PrimId, Scene};

/// The path of the material bound to `id`: one for preview if there is any, else one for any
/// purpose, else one for full rendering.
pub(super) fn bound_material(scene: &Scene, id: PrimId) -> Option<&str> {
    [Some("preview"), None, Some("full")].into_iter().find_map(|purpose| {
        let bindings = scene
            .ancestry(id)
            .filter_map(|holder| binding_on(scene, scene.prim(holder), scene.prim(id), purpose));
        bindings
            .reduce(|inner, outer| if outer.beats_descendants { outer } else { inner })
            .map(|binding| binding.material)
    })
}

struct Binding<'a> {
    material: &'a str,
    beats_descendants: bool,
}

/// What `holder` binds to `prim`. A binding by collection beats a direct one.
fn binding_on<'a>(
    scene: &Scene,
    holder: &'a Prim,
    prim: &Prim,
    purpose: Option<&str>,
) -> Option<Binding<'a>> {
    let bindings = holder.properties.iter().filter_map(|property| {
        let suffix: Vec<_> = property.name.strip_prefix("material:binding")?.split(':').skip(1).collect();
        let (is_direct, bound_purpose, material) = match (suffix.as_slice(), property.links.as_slice()) {
            (["collection", purpose @ .., _], [collection, material])
                if holds(scene, collection, &prim.path) =>
            {
                (false, purpose, material)
            }
            (purpose, [material]) => (true, purpose, material),
            _ => return None,
        };
        let beats_descendants = property.qualifier.as_deref() == Some("strongerThanDescendants");
        (bound_purpose == purpose.as_slice()).then_some((is_direct, Binding { material, beats_descendants }))
    });
    bindings.min_by_key(|(is_direct, _)| *is_direct).map(|(_, binding)| binding)
}

/// Whether a collection holds the prim at `path`: the nearest include or exclude above it decides.
fn holds(scene: &Scene, collection: &str, path: &str) -> bool {
    let Some((owner, name)) =
        collection.split_once('.').and_then(|(owner, name)| Some((scene.find(owner)?, name)))
    else {
        return false;
    };
    let nearest = |list: &str| {
        let covers = |above: &&String| {
            path.strip_prefix(*above).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        scene.prim(owner).targets(&format!("{name}:{list}")).iter().filter(covers).map(String::len).max()
    };
    nearest("includes") > nearest("excludes")
}
