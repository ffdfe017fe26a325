//! xacro's `${python}` expressions and `$(command)` substitutions.

use std::{collections::HashMap, env, f64::consts};

use perilune_frames::{Code, Diagnostic};
use pyisheval::{EvalError, Value};
use yaml_rust2::{Yaml, YamlLoader};

use super::{Expander, Property};

/// The longest that a value may grow, in bytes.
const MAX_TEXT: usize = 1 << 20;

impl Expander<'_> {
    pub(super) fn substitute(&mut self, text: &str) -> Result<String, Diagnostic> {
        let (mut made, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            made += before;
            rest = match (after.chars().next(), after.get(1..).and_then(|_| enclosed(after))) {
                (Some('$'), _) if after[1..].starts_with(['{', '(']) => {
                    made.push('$');
                    &after[1..]
                }
                (Some('{'), Some((inner, rest))) => {
                    made += &as_text(&self.expression(inner)?);
                    rest
                }
                (Some('('), Some((inner, rest))) => {
                    made += &self.command(inner)?;
                    rest
                }
                _ => {
                    made.push('$');
                    after
                }
            };
            if made.len() > MAX_TEXT {
                return Err(Diagnostic::new(Code::Limit, format!("a value grows past {MAX_TEXT} bytes")));
            }
        }
        Ok(made + rest)
    }

    /// The value of an attribute. One that is a single expression keeps its type.
    pub(super) fn evaluate(&mut self, text: &str) -> Result<Value, Diagnostic> {
        let value = match text.strip_prefix('$').filter(|rest| rest.starts_with('{')).and_then(enclosed) {
            Some((inner, "")) => self.expression(inner)?,
            _ => Value::StringLit(self.substitute(text)?),
        };
        let Value::StringLit(text) = &value else { return Ok(value) };
        let quoted = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        Ok(match (quoted, text.trim().parse().ok().filter(|it: &f64| it.is_finite()), text.trim()) {
            (Some(inner), ..) => Value::StringLit(inner.to_owned()),
            (_, Some(number), _) => Value::Number(number),
            (.., "true" | "True") => Value::Number(1.0),
            (.., "false" | "False") => Value::Number(0.0),
            _ => value,
        })
    }

    pub(super) fn is_true(&mut self, text: &str) -> Result<bool, Diagnostic> {
        match self.evaluate(text)? {
            Value::StringLit(word) if !text.starts_with("${") => Err(Diagnostic::new(
                Code::InvalidValue,
                format!("the condition \"{text}\" is \"{word}\"; it must be true or false"),
            )),
            value => Ok(value.to_bool()),
        }
    }

    pub(super) fn property(&mut self, name: &str) -> Result<Option<Value>, Diagnostic> {
        match self.look_up(name) {
            Some((_, Property::Value(value))) => Ok(Some(value)),
            Some((place, Property::Lazy(text))) => {
                // It sees only the scopes that its definition saw.
                let inner = self.scopes.split_off(place + 1);
                let value = self.evaluate(&text);
                self.scopes.extend(inner);
                let value = value?;
                self.scopes[place].insert(name.to_owned(), Property::Value(value.clone()));
                Ok(Some(value))
            }
            _ => Ok(None),
        }
    }

    fn expression(&mut self, source: &str) -> Result<Value, Diagnostic> {
        self.nested(|this| {
            let (substituted, mut context) = (this.substitute(source)?, HashMap::new());
            let (mut code, mut rest) = (String::new(), substituted.trim());
            // Each name is bound as it is met, so that a property that is never used is never evaluated.
            while let Some(first) = rest.chars().next() {
                let length = match first {
                    '\'' | '"' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
                    _ => rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()),
                };
                let (word, after) = rest.split_at(length.max(first.len_utf8()));
                rest = after;
                if code.ends_with('.') {
                    code += word;
                } else if let (true, Some(after)) =
                    (this.namespaces.iter().any(|it| it == word), rest.strip_prefix('.'))
                {
                    rest = after;
                } else if let ("load_yaml", Some((path, after))) = (word, enclosed(rest)) {
                    let (name, path) = (format!("yaml_{}_", context.len()), as_text(&this.expression(path)?));
                    code += &name;
                    context.insert(name, this.load_yaml(&path)?);
                    rest = after;
                } else {
                    context.extend(
                        this.property(word)?.or_else(|| builtin(word)).map(|it| (word.to_owned(), it)),
                    );
                    code += word;
                }
            }
            this.python.eval_with_context(&code, &context).map_err(|error| match error {
                EvalError::UndefinedVar(name) => Diagnostic::new(
                    Code::UnknownName,
                    format!("`${{{source}}}` names `{name}`, which is not defined"),
                ),
                error => {
                    Diagnostic::new(Code::Malformed, format!("`${{{source}}}` cannot be evaluated: {error}"))
                }
            })
        })
    }

    fn command(&mut self, source: &str) -> Result<String, Diagnostic> {
        if let Some(code) = source.strip_prefix("eval ") {
            return Ok(as_text(&self.expression(code)?));
        }
        let source = self.nested(|this| this.substitute(source))?;
        let unset =
            |what: &str| Diagnostic::new(Code::Missing, format!("`$({source})` has no value; {what}"));
        match source.split_whitespace().collect::<Vec<_>>()[..] {
            ["find" | "find-pkg-share", name] => Ok(self.files.package(name)?.display().to_string()),
            ["arg" | "var", name] => {
                self.known_arguments.push(name.to_owned());
                self.arguments
                    .get(name)
                    .cloned()
                    .ok_or_else(|| unset("give it one, or a default in <xacro:arg>"))
            }
            ["env", name] => env::var(name).map_err(|_| unset("set that environment variable")),
            ["optenv", name, ref default @ ..] => Ok(env::var(name).unwrap_or_else(|_| default.join(" "))),
            ["dirname" | "cwd"] => Ok(self.beside_current("").display().to_string()),
            _ => Err(Diagnostic::new(
                Code::Unsupported,
                format!("`$({source})` is not supported; use find, arg, env, optenv, eval or dirname"),
            )),
        }
    }

    fn load_yaml(&mut self, name: &str) -> Result<Value, Diagnostic> {
        let path = self.beside_current(name);
        let in_file = |error: Diagnostic| error.during(format_args!("in {}", path.display()));
        let text = self.files.read_text(&path).map_err(in_file)?;
        if text.contains("!degrees") {
            return Err(in_file(Diagnostic::new(Code::Unsupported, "`!degrees` is not read; write radians")));
        }
        let documents = YamlLoader::load_from_str(&text)
            .map_err(|error| in_file(Diagnostic::new(Code::Malformed, error)))?;
        Ok(documents.first().map_or(Value::None, from_yaml))
    }
}

/// What lies within the bracket that `text` starts with, and what follows its partner.
fn enclosed(text: &str) -> Option<(&str, &str)> {
    let (open, close) = [('{', '}'), ('(', ')')].into_iter().find(|(open, _)| text.starts_with(*open))?;
    let mut depth = 0;
    let end = text.find(|letter| {
        depth += i32::from(letter == open) - i32::from(letter == close);
        depth == 0
    })?;
    Some((&text[1..end], &text[end + 1..]))
}

fn as_text(value: &Value) -> String {
    match value {
        Value::StringLit(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        other => other.to_string(),
    }
}

fn from_yaml(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Real(_) => yaml.as_f64().map_or(Value::None, Value::Number),
        Yaml::Integer(number) => Value::Number(*number as f64),
        Yaml::Boolean(flag) => Value::Number(f64::from(*flag)),
        Yaml::String(text) => Value::StringLit(text.clone()),
        Yaml::Array(items) => Value::List(items.iter().map(from_yaml).collect()),
        Yaml::Hash(entries) => Value::Dict(
            entries.iter().map(|(key, value)| (as_text(&from_yaml(key)), from_yaml(value))).collect(),
        ),
        _ => Value::None,
    }
}

/// The parts of Python's `math` that `pyisheval` lacks.
fn builtin(name: &str) -> Option<Value> {
    macro_rules! function {
        ($($argument:ident),+ => $result:expr) => {
            Value::Builtin {
                name: name.to_owned(),
                func: |arguments| match *arguments {
                    [$($argument),+] => Ok($result),
                    _ => Err(EvalError::TypeError),
                },
            }
        };
    }
    Some(match name {
        "pi" => Value::Number(consts::PI),
        "tau" => Value::Number(consts::TAU),
        "e" => Value::Number(consts::E),
        "inf" => Value::Number(f64::INFINITY),
        "true" => Value::Number(1.0),
        "false" => Value::Number(0.0),
        "radians" => function!(x => x.to_radians()),
        "degrees" => function!(x => x.to_degrees()),
        "tan" => function!(x => x.tan()),
        "asin" => function!(x => x.asin()),
        "acos" => function!(x => x.acos()),
        "atan2" => function!(y, x => y.atan2(x)),
        "exp" => function!(x => x.exp()),
        "log" => function!(x => x.ln()),
        "copysign" => function!(x, sign => x.copysign(sign)),
        _ => return None,
    })
}
