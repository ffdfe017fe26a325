//! An FMU's `modelDescription.xml`.

use roxmltree::{Document, Node};

/// What Perilune needs to know of an FMI 2 co-simulation unit.
#[derive(Clone, Debug)]
pub struct Description {
    /// The name of its library, without the extension.
    pub identifier: String,
    /// Ties the description to that library.
    pub guid: String,
    /// The communication step that its author suggests.
    pub default_step_s: Option<f64>,
    /// In the file's order.
    pub variables: Vec<Variable>,
}

/// One scalar of a model.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Such as `battery.T` or `x[1]`.
    pub name: String,
    /// What the C functions call it.
    pub reference: u32,
    /// Its type.
    pub kind: Kind,
    /// Who may set it, and when.
    pub role: Role,
}

/// A variable's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `double`.
    Real,
    /// An `int`, or an enumeration.
    Integer,
    /// True or false.
    Boolean,
    /// Text.
    String,
}

/// A variable's causality and variability, as far as they matter here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Set at any communication point: an input or a tunable parameter.
    Input,
    /// Set before the start: a fixed parameter, or the start value of a state.
    Parameter,
    /// Computed, and recorded. `settable` if its start value may be given.
    Output {
        /// Whether it may be set before the start.
        settable: bool,
    },
    /// Computed, and recorded only on request.
    Internal,
}

impl Description {
    /// Reads the XML, or says why it does not describe an FMI 2 co-simulation unit.
    pub fn parse(xml: &str) -> Result<Self, String> {
        let document =
            Document::parse(xml.trim_start()).map_err(|error| format!("it is not valid XML: {error}"))?;
        let root = document.root_element();
        let version = required(root, "fmiVersion")?;
        if !version.starts_with("2.") {
            return Err(format!("it is FMI {version}; export the model as FMI 2.0 co-simulation"));
        }
        let cosimulation = child(root, "CoSimulation")
            .ok_or("it has no CoSimulation element; export the model for co-simulation")?;
        let identifier = required(cosimulation, "modelIdentifier")?;
        // It becomes part of a path.
        if identifier.is_empty()
            || !identifier.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter))
        {
            return Err(format!("its modelIdentifier, `{identifier}`, is not a plain name"));
        }
        let step = child(root, "DefaultExperiment").and_then(|experiment| experiment.attribute("stepSize"));
        let scalars = child(root, "ModelVariables").into_iter().flat_map(|all| all.children());
        Ok(Self {
            identifier: identifier.to_owned(),
            guid: required(root, "guid")?.to_owned(),
            default_step_s: step.and_then(|step| step.trim().parse().ok()),
            variables: scalars
                .filter(|node| node.has_tag_name("ScalarVariable"))
                .map(variable)
                .collect::<Result<_, _>>()?,
        })
    }

    /// The variable that a USD name stands for. USD allows no dots or brackets, so `a:b` is `a.b`
    /// and `x_1` is `x[1]`.
    pub fn find(&self, name: &str) -> Option<&Variable> {
        let exact = self.variables.iter().find(|variable| variable.name == name);
        exact.or_else(|| self.variables.iter().find(|variable| variable.usd_name() == name))
    }
}

impl Variable {
    /// Its name as a USD attribute can spell it.
    pub fn usd_name(&self) -> String {
        let spelt = |letter: char| match letter {
            '.' => Some(':'),
            ']' | ')' => None,
            _ => Some(if letter.is_alphanumeric() { letter } else { '_' }),
        };
        self.name.chars().filter_map(spelt).collect()
    }
}

fn variable(node: Node) -> Result<Variable, String> {
    let name = required(node, "name")?;
    let reference = required(node, "valueReference")?.trim().parse();
    let reference = reference.map_err(|_| format!("the valueReference of `{name}` is not a whole number"))?;
    let typed = node.children().find_map(|child| match child.tag_name().name() {
        "Real" => Some((Kind::Real, child)),
        "Integer" | "Enumeration" => Some((Kind::Integer, child)),
        "Boolean" => Some((Kind::Boolean, child)),
        "String" => Some((Kind::String, child)),
        _ => None,
    });
    let (kind, details) = typed.ok_or_else(|| format!("`{name}` has no type"))?;
    let variability = node.attribute("variability");
    let settable = details.has_attribute("start") && variability != Some("constant");
    let role = match (node.attribute("causality"), variability) {
        (Some("input"), _) | (Some("parameter"), Some("tunable")) => Role::Input,
        (Some("parameter"), _) => Role::Parameter,
        (Some("output"), _) => Role::Output { settable },
        _ if settable => Role::Parameter,
        _ => Role::Internal,
    };
    Ok(Variable { name: name.to_owned(), reference, kind, role })
}

fn child<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn required<'a>(node: Node<'a, '_>, name: &str) -> Result<&'a str, String> {
    node.attribute(name).ok_or_else(|| format!("its {} element has no {name}", node.tag_name().name()))
}
