//! The composed hierarchy, one level at a time.

use std::collections::HashMap;
use std::rc::Rc;

use openusd::sdf::{self, Specifier};
use openusd::tf::Token;

use super::composer::{ArcProblem, Composer, Site};
use super::layer::{Layer, too_deep};
use super::library::Library;
use super::skeleton::has_arcs;
use crate::error::{Problem, Warnings};
use crate::limits;

/// A composed prim whose properties are not yet resolved.
pub(super) struct Node {
    /// Empty for the pseudo-root.
    pub path: String,
    /// Strongest first.
    pub sites: Vec<Site>,
    depth: usize,
    /// How far it lies below each instance around it.
    levels_below_instances: Vec<usize>,
}

impl Node {
    pub fn is_instance_proxy(&self) -> bool {
        !self.levels_below_instances.is_empty()
    }

    pub fn is_active(&self) -> bool {
        self.sites.iter().find_map(|site| site.spec().flag("active")).unwrap_or(true)
    }

    /// Whether it is a `def`. A class that the prim inherits from does not make it a class.
    pub fn is_concrete(&self) -> bool {
        let mut specifiers = self.sites.iter().map(|site| (site.spec().specifier(), site.by_own_inherit));
        let decisive =
            specifiers.find(|&found| found.0 == Specifier::Def || found == (Specifier::Class, false));
        decisive.is_some_and(|(specifier, _)| specifier == Specifier::Def)
    }

    /// Whether it is an instance with opinions on its children that USD ignores.
    pub fn has_ignored_children(&self) -> bool {
        self.is_instance()
            && self.sites.iter().any(|site| !site.by_own_arc && !site.spec().children.is_empty())
    }

    fn is_instance(&self) -> bool {
        self.sites.iter().any(|site| site.by_own_arc)
            && self.sites.iter().find_map(|site| site.spec().flag("instanceable")) == Some(true)
    }
}

pub(super) struct Tree {
    library: Rc<Library>,
    root_identifier: String,
    /// Opened by the first arc; a scene of one plain layer never needs it.
    composer: Option<Composer>,
    /// Those of composers that have been replaced.
    problems: Vec<ArcProblem>,
}

impl Tree {
    pub fn new(library: &Rc<Library>, root_identifier: &str) -> Self {
        Self {
            library: library.clone(),
            root_identifier: root_identifier.to_owned(),
            composer: None,
            problems: Vec::new(),
        }
    }

    pub fn root(&mut self, layer: &Rc<Layer>) -> Result<Node, Problem> {
        let has_sublayers = layer.root().data.contains("subLayers");
        let sites =
            if has_sublayers { self.composer()?.root_sites() } else { vec![Site::root_of(layer.clone())] };
        Ok(Node { path: String::new(), sites, depth: 0, levels_below_instances: Vec::new() })
    }

    /// The children of `parent` in order, active or not.
    pub fn children(&mut self, parent: &Node) -> Result<Vec<Node>, Problem> {
        let is_instance = parent.is_instance();
        let mut named_sites =
            inherited_sites(parent.sites.iter().filter(|site| site.by_own_arc || !is_instance));
        let has_relocates = self.library.has_relocates.get();
        if has_relocates {
            named_sites = self
                .composer()?
                .child_names(&parent.path)?
                .into_iter()
                .map(|name| (name, Vec::new()))
                .collect();
        }
        if !named_sites.is_empty() && parent.depth >= limits::NESTING {
            return Err(too_deep());
        }

        let levels =
            parent.levels_below_instances.iter().map(|levels| levels + 1).chain(is_instance.then_some(1));
        let levels: Vec<usize> = levels.collect();
        // Only openusd knows the time offsets of sublayers.
        let needs_offsets = parent.depth == 0 && parent.sites.len() > 1;
        let mut children = Vec::with_capacity(named_sites.len());
        for (name, mut sites) in named_sites {
            let path = [&parent.path, "/", &name].concat();
            if has_relocates || needs_offsets || sites.iter().any(|site| has_arcs(site.spec())) {
                sites = self.composer()?.sites(&path, &levels)?;
            }
            children.push(Node {
                path,
                sites,
                depth: parent.depth + 1,
                levels_below_instances: levels.clone(),
            });
        }
        Ok(children)
    }

    /// Counts the prims below `node` without building them, so that a few layers that multiply
    /// each other are refused at once. Prims with the same sites are counted once.
    pub fn count_below(
        &mut self,
        node: &Node,
        known: &mut HashMap<Vec<(*const Layer, usize)>, usize>,
    ) -> Result<usize, Problem> {
        let with_children = node.sites.iter().filter(|site| !site.spec().children.is_empty());
        let key: Vec<_> = with_children.map(|site| (Rc::as_ptr(&site.layer), site.spec)).collect();
        if let Some(&count) = known.get(&key) {
            return Ok(count);
        }
        let mut count = 0_usize;
        for child in self.children(node)?.iter().filter(|child| child.is_active() && child.is_concrete()) {
            count = count.saturating_add(self.count_below(child, known)?).saturating_add(1);
        }
        known.insert(key, count);
        Ok(count)
    }

    /// Warns of every arc that could not be followed, or is in doubt.
    pub fn report(&mut self, warnings: &mut Warnings) {
        self.problems.extend(self.composer.iter().flat_map(Composer::problems));
        self.problems.sort_by(|a, b| (&a.subject, &a.problem.text).cmp(&(&b.subject, &b.problem.text)));
        for ArcProblem { subject, is_on_prim, problem } in &self.problems {
            let [subject, message] = [subject, &problem.text].map(|text| self.library.with_names(text));
            if *is_on_prim {
                warnings.add(problem.code, &subject, message);
            } else {
                warnings.add_for_file(problem.code, subject, message);
            }
        }
    }

    fn composer(&mut self) -> Result<&mut Composer, String> {
        if let Some(bloated) = self.composer.take_if(|composer| composer.is_bloated()) {
            self.problems.extend(bloated.problems());
        }
        let composer =
            self.composer.take().map_or_else(|| Composer::open(&self.library, &self.root_identifier), Ok)?;
        Ok(self.composer.insert(composer))
    }
}

/// Each child's name and the sites it has through its parent's. Weaker sites name theirs first.
fn inherited_sites<'a>(parents: impl DoubleEndedIterator<Item = &'a Site>) -> Vec<(Token, Vec<Site>)> {
    let mut names: Vec<Token> = Vec::new();
    let mut sites_by_name: HashMap<&str, Vec<Site>> = HashMap::new();
    for parent in parents.rev() {
        for (name, spec) in &parent.spec().children {
            let sites = sites_by_name.entry(name).or_insert_with(|| {
                names.push(name.clone());
                Vec::new()
            });
            sites.insert(0, parent.child(*spec));
        }
        sdf::apply_ordering(&mut names, parent.spec().tokens("primOrder"));
    }
    names
        .into_iter()
        .filter_map(|name| sites_by_name.remove(name.as_str()).map(|sites| (name, sites)))
        .collect()
}
