//! The two spellings of an OEM, keyword and XML, reduced to the same blocks of text.

use roxmltree::{Document, Node};

use super::{TrajectoryError, at};

const STATE_ELEMENTS: [&str; 7] = ["EPOCH", "X", "Y", "Z", "X_DOT", "Y_DOT", "Z_DOT"];

/// One segment's metadata and states, not yet understood.
pub(super) struct Block {
    pub line: usize,
    pub keywords: Vec<Keyword>,
    pub states: Vec<StateLine>,
}

pub(super) struct Keyword {
    pub line: usize,
    /// In upper case.
    pub name: String,
    pub value: String,
}

pub(super) struct StateLine {
    pub line: usize,
    /// The epoch and the numbers, with spaces between.
    pub text: String,
}

pub(super) fn blocks(text: &str) -> Result<Vec<Block>, TrajectoryError> {
    if text.trim_start().starts_with('<') { from_xml(text) } else { from_keywords(text) }
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Start,
    Header,
    Metadata,
    States,
    Covariance,
}

fn from_keywords(text: &str) -> Result<Vec<Block>, TrajectoryError> {
    let (mut blocks, mut section) = (Vec::<Block>::new(), Section::Start);
    // The standard allows a lone carriage return to end a line.
    for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let (name, value) = content.split_once('=').unwrap_or((content, ""));
        let name = name.trim().to_uppercase();
        section = match (section, name.as_str(), blocks.last_mut()) {
            (_, name, _) if name.is_empty() || name.starts_with("COMMENT") => section,
            (Section::Start, "CCSDS_OEM_VERS", _) => Section::Header,
            (Section::Start, ..) => {
                return Err(at(line, "it is neither an SPK nor an OEM, which begins with CCSDS_OEM_VERS"));
            }
            (Section::Header | Section::States, "META_START", _) => {
                blocks.push(Block { line, keywords: Vec::new(), states: Vec::new() });
                Section::Metadata
            }
            (Section::Metadata, "META_STOP", _) | (Section::Covariance, "COVARIANCE_STOP", _) => {
                Section::States
            }
            (Section::States, "COVARIANCE_START", _) => Section::Covariance,
            (Section::Covariance, "META_START", _) => {
                return Err(at(line, "COVARIANCE_STOP is missing before this"));
            }
            (Section::Metadata, _, _) if !content.contains('=') => {
                return Err(at(line, "META_STOP is missing before this"));
            }
            (Section::Header, _, _) if !content.contains('=') => {
                return Err(at(line, "META_START is missing before this"));
            }
            (Section::Metadata, _, Some(block)) => {
                block.keywords.push(Keyword { line, name, value: value.trim().to_owned() });
                section
            }
            (Section::States, _, Some(block)) => {
                block.states.push(StateLine { line, text: content.to_owned() });
                section
            }
            _ => section,
        };
    }
    Ok(blocks)
}

fn from_xml(text: &str) -> Result<Vec<Block>, TrajectoryError> {
    let document = Document::parse(text.trim_start())
        .map_err(|error| TrajectoryError::File(format!("it is not an XML OEM: {error}")))?;
    let skipped = text.len() - text.trim_start().len();
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line = |node: Node| line_ends.partition_point(|end| *end < skipped + node.range().start) + 1;
    let value = |node: Node| node.text().unwrap_or_default().trim().to_owned();
    let states = named(document.root(), "stateVector").flat_map(|state| state.children());
    for node in states.filter(|node| STATE_ELEMENTS.contains(&node.tag_name().name())) {
        if let Some(units) =
            node.attribute("units").filter(|units| !["km", "km/s"].contains(&units.to_lowercase().trim()))
        {
            return Err(at(line(node), format!("its units are `{units}`; write the states in km and km/s")));
        }
    }
    let block = |segment: Node| {
        let keywords =
            named(segment, "metadata").flat_map(|metadata| metadata.children()).filter(Node::is_element);
        let keyword = |node: Node| Keyword {
            line: line(node),
            name: node.tag_name().name().to_uppercase(),
            value: value(node),
        };
        let state = |node: Node| {
            let fields = STATE_ELEMENTS.map(|name| named(node, name).next().map(value).unwrap_or_default());
            StateLine { line: line(node), text: fields.join(" ") }
        };
        let states = named(segment, "stateVector").map(state).collect();
        Block { line: line(segment), keywords: keywords.map(keyword).collect(), states }
    };
    Ok(named(document.root(), "segment").map(block).collect())
}

fn named<'a, 'input>(within: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    within.descendants().filter(move |node| node.tag_name().name() == name)
}
