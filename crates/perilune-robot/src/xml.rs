//! XML as an owned tree, which macros can copy and rewrite.

use glam::{DQuat, DVec3, EulerRot};
use perilune_frames::{Code, Diagnostic, Pose};

/// The deepest that elements, includes and macro calls may nest.
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Element {
    /// It starts with `xacro:` if it is in that namespace.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// All of its own text, trimmed.
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let document = roxmltree::Document::parse(text.trim_start()).map_err(|error| {
            Diagnostic::new(Code::Malformed, format!("it is not well-formed XML: {error}"))
        })?;
        Self::from_node(document.root_element(), 0)
    }

    fn from_node(node: roxmltree::Node, depth: usize) -> Result<Self, Diagnostic> {
        if depth > MAX_DEPTH {
            return Err(Diagnostic::new(Code::Limit, format!("elements nest deeper than {MAX_DEPTH}")));
        }
        let is_xacro = |uri| node.lookup_namespace_uri(Some("xacro")) == Some(uri);
        let prefix = if node.tag_name().namespace().is_some_and(is_xacro) { "xacro:" } else { "" };
        let text: String = node.children().filter(|it| it.is_text()).filter_map(|it| it.text()).collect();
        let children = node.children().filter(|it| it.is_element()).map(|it| Self::from_node(it, depth + 1));
        Ok(Self {
            name: format!("{prefix}{}", node.tag_name().name()),
            attributes: node.attributes().map(|it| (it.name().to_owned(), it.value().to_owned())).collect(),
            text: text.trim().to_owned(),
            children: children.collect::<Result<_, _>>()?,
        })
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first element at a path such as `range/max`.
    pub fn child(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |at, name| at.children.iter().find(|child| child.name == name))
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str, Diagnostic> {
        self.attribute(name).ok_or_else(|| {
            Diagnostic::new(Code::Missing, format!("a <{}> has no `{name}`; give it one", self.name))
        })
    }

    /// What URDF writes as an attribute, and SDF as an element's text. `path` may lead through elements.
    pub fn value(&self, path: &str) -> Option<&str> {
        let (holder, name) = match path.rsplit_once('/') {
            Some((above, name)) => (self.child(above)?, name),
            None => (self, path),
        };
        let inner = || holder.child(name).map(|child| child.attribute("value").unwrap_or(&child.text));
        holder.attribute(name).or_else(inner).map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn numbers<const N: usize>(&self, path: &str) -> Result<Option<[f64; N]>, Diagnostic> {
        let Some(text) = self.value(path) else { return Ok(None) };
        let finite =
            |word: &str| word.parse().ok().filter(|it: &f64| !it.is_nan()).map(|it| it.clamp(-1e30, 1e30));
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(finite).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).map(Some).ok_or_else(|| {
            let wanted =
                if N == 1 { "a number".to_owned() } else { format!("{N} numbers with spaces between") };
            let problem =
                format!("`{path}` of <{}> is \"{text}\"; write {wanted}, with `.` for the point", self.name);
            Diagnostic::new(Code::InvalidValue, problem)
        })
    }

    pub fn number(&self, path: &str) -> Result<Option<f64>, Diagnostic> {
        Ok(self.numbers(path)?.map(|[number]| number))
    }

    pub fn vector(&self, path: &str) -> Result<Option<DVec3>, Diagnostic> {
        Ok(self.numbers(path)?.map(DVec3::from))
    }

    /// URDF's `<origin>` or SDF's `<pose>` within this element.
    pub fn pose(&self) -> Result<Pose, Diagnostic> {
        let (shift, angles) = match self.numbers("pose")? {
            Some([x, y, z, roll, pitch, yaw]) => (DVec3::new(x, y, z), DVec3::new(roll, pitch, yaw)),
            None => (
                self.vector("origin/xyz")?.unwrap_or_default(),
                self.vector("origin/rpy")?.unwrap_or_default(),
            ),
        };
        Ok(Pose::new(shift, DQuat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x)))
    }
}
