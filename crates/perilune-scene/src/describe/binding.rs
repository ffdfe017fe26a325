//! Which `Material` a prim is bound to, and what a collection holds.

use crate::{PrimId, Scene};

/// How many collections one collection may draw on, which bounds the recursion.
const MOST_COLLECTIONS: usize = 256;

/// The path of the material bound to `id`: one for preview if there is any, else one for any
/// purpose, else one for full rendering.
pub(super) fn bound_material(scene: &Scene, id: PrimId) -> Option<&str> {
    [Some("preview"), None, Some("full")].into_iter().find_map(|purpose| scene.bound_material(id, purpose))
}

/// What a collection says of one path.
#[derive(Clone, Copy, PartialEq)]
enum Membership {
    Excluded,
    Alone,
    WithDescendants,
}

impl Scene {
    /// The path that is bound to a prim for one purpose, or with `None` for all purposes.
    ///
    /// The nearest binding wins, unless one further out is `strongerThanDescendants`. On one prim, a
    /// binding by collection beats a direct one.
    #[doc(hidden)]
    pub fn bound_material(&self, id: PrimId, purpose: Option<&str>) -> Option<&str> {
        let mut bound = None;
        for holder in self.ancestry(id).map(|holder| self.prim(holder)) {
            let (mut direct, mut collected) = (None, Vec::new());
            for property in &holder.properties {
                let Some(suffix) = property.name.strip_prefix("material:binding") else { continue };
                let is_strong = property.qualifier.as_deref() == Some("strongerThanDescendants");
                match (suffix.split(':').skip(1).collect::<Vec<_>>().as_slice(), property.links.as_slice()) {
                    (["collection", given @ .., _], [collection, material])
                        if given == purpose.as_slice() =>
                    {
                        collected.push((collection, material, is_strong));
                    }
                    (given, [material]) if given == purpose.as_slice() && (is_strong || bound.is_none()) => {
                        direct = Some(material);
                    }
                    _ => {}
                }
            }
            let is_open = bound.is_none() || direct.is_some();
            let collected = collected.into_iter().find(|(collection, _, is_strong)| {
                (is_open || *is_strong) && self.collection_holds(collection, id)
            });
            bound = collected.map(|(_, material, _)| material).or(direct).or(bound);
        }
        bound.map(String::as_str)
    }

    /// Whether a collection, such as `/Group.collection:colliders`, holds a prim. The nearest path that
    /// it or a collection that it includes mentions decides. A `membershipExpression` is not read.
    #[doc(hidden)]
    pub fn collection_holds(&self, collection: &str, id: PrimId) -> bool {
        let paths = self.ancestry(id).map(|above| self.prim(above).path.as_str()).chain(["/"]);
        let mut verdicts = paths.enumerate().filter_map(|(depth, path)| {
            match self.membership(collection, path, &mut Vec::new())? {
                Membership::Alone if depth > 0 => None,
                membership => Some(membership != Membership::Excluded),
            }
        });
        verdicts.next().unwrap_or(false)
    }

    /// `seen` are the collections asked already, which a circle of them must not ask again.
    fn membership<'a>(
        &'a self,
        collection: &'a str,
        path: &str,
        seen: &mut Vec<&'a str>,
    ) -> Option<Membership> {
        let (owner, name) = collection
            .split_once('.')
            .filter(|_| seen.len() < MOST_COLLECTIONS && !seen.contains(&collection))?;
        seen.push(collection);
        let owner = self.prim(self.find(owner)?);
        let field = |field: &str| format!("{name}:{field}");
        if owner.targets(&field("excludes")).iter().any(|excluded| excluded == path) {
            return Some(Membership::Excluded);
        }
        let included = || match owner.text(&field("expansionRule")) {
            Ok(Some("explicitOnly")) => Membership::Alone,
            _ => Membership::WithDescendants,
        };
        if path == "/" && matches!(owner.flag(&field("includeRoot")), Ok(Some(true))) {
            return Some(included());
        }
        // A later entry overrides an earlier one.
        owner.targets(&field("includes")).iter().rev().find_map(|entry| match entry == path {
            true => Some(included()),
            false => self.membership(entry, path, seen),
        })
    }
}
