//! Expands xacro's includes, properties, conditions and macros.
//!
//! The `xurdf` crate does this too, but drops the text of every element, which is where `<gazebo>`
//! blocks and transmissions keep their values. Expressions go to `pyisheval`, as they do there.

mod expressions;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use pyisheval::{Interpreter, Value};

use crate::{
    files::Files,
    xml::{Element, MAX_DEPTH},
};

/// The most elements and expressions that one expansion may work through.
const MAX_STEPS: usize = 500_000;

#[derive(Clone)]
enum Property {
    /// As written. It is evaluated when it is first used, so it may name what is defined later.
    Lazy(String),
    Value(Value),
    Block(Rc<[Element]>),
}

struct Expander<'a> {
    files: &'a mut Files,
    /// The global scope, and then one for each macro that is being called.
    scopes: Vec<HashMap<String, Property>>,
    macros: HashMap<String, Rc<Element>>,
    arguments: HashMap<String, String>,
    /// The arguments that the files declare or use.
    known_arguments: Vec<String>,
    /// The prefixes that expressions may put before a name.
    namespaces: Vec<String>,
    /// The file that is being expanded, after those that include it.
    stack: Vec<PathBuf>,
    python: Interpreter,
    depth: usize,
    steps: usize,
}

/// The root element of a file, expanded if it uses xacro.
pub fn expand(path: &Path, arguments: &[(String, String)], files: &mut Files) -> Result<Element, Diagnostic> {
    let text = files.read_text(path)?;
    let root = Element::parse(&text)?;
    if !text.contains("<xacro:") && !text.contains("$(") && arguments.is_empty() {
        return Ok(root);
    }
    let mut expander = Expander {
        files,
        scopes: vec![HashMap::new()],
        macros: HashMap::new(),
        arguments: arguments.iter().cloned().collect(),
        known_arguments: Vec::new(),
        namespaces: ["math", "python", "xacro"].map(str::to_owned).into(),
        stack: vec![std::path::absolute(path).unwrap_or_else(|_| path.to_owned())],
        python: Interpreter::new(),
        depth: 0,
        steps: 0,
    };
    let root = expander.element(&root)?;
    match arguments.iter().find(|(name, _)| !expander.known_arguments.contains(name)) {
        Some((name, _)) => {
            let hint = did_you_mean(name, &expander.known_arguments);
            Err(Diagnostic::new(Code::UnknownName, format!("it has no argument `{name}`{hint}")))
        }
        None => Ok(root),
    }
}

impl Expander<'_> {
    /// Runs `work` one level deeper, within the limits on depth and work.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        (self.depth, self.steps) = (self.depth + 1, self.steps + 1);
        let outcome = if self.depth > MAX_DEPTH || self.steps > MAX_STEPS {
            let problem = format!(
                "xacro nests deeper than {MAX_DEPTH} or takes over {MAX_STEPS} steps; look for a macro, property or file that uses itself"
            );
            Err(Diagnostic::new(Code::Limit, problem))
        } else {
            work(self)
        };
        self.depth -= 1;
        outcome
    }

    fn element(&mut self, source: &Element) -> Result<Element, Diagnostic> {
        let mut made = Element { name: source.name.clone(), ..Element::default() };
        // A root's name may use an argument that is declared within it.
        self.children(source, &mut made)?;
        for (name, value) in &source.attributes {
            made.attributes.push((name.clone(), self.substitute(value)?));
        }
        Ok(made)
    }

    fn children(&mut self, source: &Element, into: &mut Element) -> Result<(), Diagnostic> {
        into.text += &self.substitute(&source.text)?;
        source.children.iter().try_for_each(|child| self.place(child, into))
    }

    /// Adds whatever `source` stands for to `into`.
    fn place(&mut self, source: &Element, into: &mut Element) -> Result<(), Diagnostic> {
        self.nested(|this| {
            match source.name.strip_prefix("xacro:") {
                None => into.children.push(this.element(source)?),
                Some("property") => this.define(source)?,
                Some("arg") => {
                    let name = source.required("name")?.to_owned();
                    if let (false, Some(default)) =
                        (this.arguments.contains_key(&name), source.attribute("default"))
                    {
                        let default = this.substitute(default)?;
                        this.arguments.insert(name.clone(), default);
                    }
                    this.known_arguments.push(name);
                }
                Some("macro") => {
                    let name = source.required("name")?.trim_start_matches("xacro:");
                    this.macros.insert(name.to_owned(), Rc::new(source.clone()));
                }
                Some(word @ ("if" | "unless")) => {
                    if this.is_true(source.required("value")?)? == (word == "if") {
                        this.children(source, into)?;
                    }
                }
                Some("include") => this.include(source, into)?,
                Some("insert_block") => {
                    let name = this.substitute(source.required("name")?)?;
                    let Some((_, Property::Block(block))) = this.look_up(&name) else {
                        return Err(Diagnostic::new(
                            Code::UnknownName,
                            format!("there is no block `{name}`"),
                        ));
                    };
                    block.iter().try_for_each(|child| this.place(child, into))?;
                }
                Some("element") => {
                    let mut named =
                        Element { name: this.substitute(source.required("name")?)?, ..source.clone() };
                    named
                        .attributes
                        .remove(named.attributes.iter().position(|(key, _)| key == "name").unwrap_or(0));
                    this.place(&named, into)?;
                }
                Some("attribute") => into.attributes.push((
                    this.substitute(source.required("name")?)?,
                    this.substitute(source.required("value")?)?,
                )),
                Some("call") => {
                    let (name, mut call) = (this.substitute(source.required("macro")?)?, source.clone());
                    call.attributes.retain(|(key, _)| key != "macro");
                    this.call(&name, &call, into)?;
                }
                Some(name) => this.call(name, source, into)?,
            }
            Ok(())
        })
    }

    /// A property, and the place of the scope that holds it.
    fn look_up(&self, name: &str) -> Option<(usize, Property)> {
        self.scopes
            .iter()
            .enumerate()
            .rev()
            .find_map(|(place, scope)| Some((place, scope.get(name)?.clone())))
    }

    fn define(&mut self, source: &Element) -> Result<(), Diagnostic> {
        let (name, scope) = (self.substitute(source.required("name")?)?, source.attribute("scope"));
        let is_eager = scope.is_some()
            || source.attribute("lazy_eval").is_some_and(|it| it.eq_ignore_ascii_case("false"));
        let property = match (source.attribute("value"), source.attribute("default")) {
            (None, Some(_)) if self.look_up(&name).is_some() => return Ok(()),
            (Some(text), _) | (_, Some(text)) if is_eager => Property::Value(self.evaluate(text)?),
            (Some(text), _) | (_, Some(text)) => Property::Lazy(text.to_owned()),
            (None, None) => Property::Block(source.children.as_slice().into()),
        };
        let innermost = self.scopes.len() - 1;
        let place = match scope {
            Some("global") => 0,
            Some("parent") => innermost.saturating_sub(1),
            _ => innermost,
        };
        self.scopes[place].insert(name, property);
        Ok(())
    }

    /// A path that counts from the file that is being expanded.
    fn beside_current(&self, path: &str) -> PathBuf {
        self.stack.last().and_then(|file| file.parent()).unwrap_or(Path::new("")).join(path)
    }

    fn include(&mut self, source: &Element, into: &mut Element) -> Result<(), Diagnostic> {
        let name = self.substitute(source.required("filename")?)?;
        let path = if name.contains("://") { self.files.locate(&name)? } else { self.beside_current(&name) };
        if self.stack.contains(&path) {
            return Err(Diagnostic::new(Code::Conflict, format!("{} includes itself", path.display())));
        }
        self.namespaces.extend(source.attribute("ns").map(str::to_owned));
        self.stack.push(path.clone());
        let root = self.files.read_text(&path).and_then(|text| Element::parse(&text));
        let outcome = root.and_then(|root| self.children(&root, into));
        self.stack.pop();
        outcome.map_err(|error| match error.code() {
            Code::Limit => error,
            _ => error.during(format_args!("in {}", path.display())),
        })
    }

    fn call(&mut self, name: &str, call: &Element, into: &mut Element) -> Result<(), Diagnostic> {
        let name = name.rsplit('.').next().unwrap_or(name);
        let Some(definition) = self.macros.get(name).cloned() else {
            let hint = did_you_mean(name, self.macros.keys());
            return Err(Diagnostic::new(Code::UnknownName, format!("there is no macro `{name}`{hint}")));
        };
        let lacks = |what: &str| {
            Diagnostic::new(Code::Missing, format!("a call of the macro `{name}` lacks `{what}`"))
        };
        let mut given = Element::default();
        self.children(call, &mut given)?;
        let (mut blocks, mut scope) = (given.children.into_iter(), HashMap::new());
        for (parameter, default) in parameters(definition.attribute("params").unwrap_or_default()) {
            let property = if parameter.starts_with('*') {
                let block = blocks.next().ok_or_else(|| lacks(&parameter))?;
                Property::Block(if parameter.starts_with("**") {
                    block.children.into()
                } else {
                    [block].into()
                })
            } else {
                Property::Value(match (call.attribute(&parameter), default.as_deref()) {
                    (Some(text), _) => self.evaluate(text)?,
                    (None, Some(forwarded)) if forwarded.starts_with('^') => {
                        match self.property(&parameter)? {
                            Some(value) => value,
                            None => {
                                self.evaluate(forwarded.strip_prefix("^|").ok_or_else(|| lacks(&parameter))?)?
                            }
                        }
                    }
                    (None, default) => self.evaluate(default.ok_or_else(|| lacks(&parameter))?)?,
                })
            };
            scope.insert(parameter.trim_start_matches('*').to_owned(), property);
        }
        if let Some((unknown, _)) = call.attributes.iter().find(|(key, _)| !scope.contains_key(key)) {
            let problem = format!(
                "the macro `{name}` has no parameter `{unknown}`{}",
                did_you_mean(unknown, scope.keys())
            );
            return Err(Diagnostic::new(Code::UnknownName, problem));
        }
        self.scopes.push(scope);
        let outcome = self.children(&definition, into);
        self.scopes.pop();
        outcome
    }
}

/// A macro's parameters, each with its default. Spaces within quotes or brackets do not part them.
fn parameters(list: &str) -> Vec<(String, Option<String>)> {
    let (mut quote, mut depth) = (None, 0);
    let words = list.split(|letter: char| {
        match (letter, quote) {
            ('\'' | '"', None) => quote = Some(letter),
            (_, Some(open)) if letter == open => quote = None,
            ('{' | '(', None) => depth += 1,
            ('}' | ')', None) => depth -= 1,
            _ => {}
        }
        letter.is_whitespace() && quote.is_none() && depth <= 0
    });
    let parameter = |word: &str| match word.split_once('=') {
        Some((name, default)) => (name.trim_end_matches(':').to_owned(), Some(default.to_owned())),
        None => (word.to_owned(), None),
    };
    words.filter(|word| !word.is_empty()).map(parameter).collect()
}
