//! Reads a recipe's TOML against the JSON Schema of its type, so that every mistake is reported at its line.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::text;
use crate::error::nearest;
use crate::{Error, Result};

pub(crate) const VERSION: u32 = 1;

/// Where each key is: its byte offset and its line, by its path from the top. An array's keys are its indices.
/// Then come the paths of the tables that have a mistake in them.
#[derive(Debug, Default)]
pub(crate) struct Places(BTreeMap<Vec<String>, (usize, usize)>, Vec<Vec<String>>);

impl Places {
    /// Whether something was left out of the table at `path`, which then need not make sense.
    pub fn is_flawed(&self, path: &[&str]) -> bool {
        self.1.iter().any(|flawed| flawed == path)
    }

    /// Of the longest start of `path` that the file has.
    pub fn of(&self, path: &[&str]) -> (usize, usize) {
        let key = |length: usize| path[..length].iter().map(|part| part.to_string()).collect::<Vec<_>>();
        (1..=path.len()).rev().find_map(|length| self.0.get(&key(length)).copied()).unwrap_or((0, 1))
    }

    /// The line of the key under `path` that `message` names last, or else that of `path`.
    pub fn named_in(&self, path: &[&str], message: &str) -> usize {
        let words: Vec<_> = message.split(['`', '"', '.']).map(|word| word.replace('_', "-")).collect();
        let under = self.0.iter().filter(|(key, _)| key.len() > path.len() && key[..path.len()] == *path);
        let named = under.filter_map(|(key, &(_, line))| {
            let at = |part: &String| words.iter().position(|word| *word == part.replace('_', "-"));
            let at: Option<Vec<_>> = key[path.len()..].iter().map(at).collect();
            Some((at?.pop(), line))
        });
        named.max().map_or(self.of(path).1, |(_, line)| line)
    }
}

pub(crate) fn at_line(line: usize, cause: &str, help: impl Into<String>) -> Error {
    Error::new(format!("line {line}: {cause}"), help)
}

/// Draft 7, which TOML editors read, and with no references.
pub(crate) fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Leaves out each key that is wrong, and returns the mistakes beside the rest. It fails if that rest is no recipe.
pub(crate) fn parse<T: JsonSchema + DeserializeOwned>(bytes: &[u8]) -> Result<(T, Places, Vec<Error>)> {
    let text = text::decode_toml(bytes);
    let mut reader = Reader {
        breaks: text.match_indices('\n').map(|(at, _)| at).collect(),
        positions: Places::default(),
        errors: Vec::new(),
    };
    let (table, broken) = DeTable::parse_recoverable(&text);
    // What follows a mistake in its line is mostly that same mistake.
    let mut lines = std::collections::HashSet::new();
    Error::all(
        broken
            .iter()
            .filter(|error| lines.insert(reader.line_of(error)))
            .map(|error| reader.malformed(error)),
    )?;
    let version = table.get_ref().get("version").and_then(|version| version.get_ref().as_integer());
    if let Some(version) = version.filter(|version| version.as_str().parse() != Ok(VERSION)) {
        let cause = format!("the recipe is version {version}, and only {VERSION} can be read");
        return Err(Error::new(cause, "update clipwright"));
    }
    let sound = reader.table(table.get_ref(), &schema::<T>(), &mut Vec::new(), 1).unwrap_or_default();
    match T::deserialize(toml::de::Deserializer::from(Spanned::new(table.span(), sound))) {
        Ok(recipe) => Ok((recipe, reader.positions, reader.errors)),
        Err(error) => Error::all(reader.errors.clone()).and(Err(reader.malformed(&error))),
    }
}

/// A top-level string, from a file that may be broken elsewhere.
pub(crate) fn salvage(bytes: &[u8], key: &str) -> Option<String> {
    let text = text::decode_toml(bytes);
    let (table, _) = DeTable::parse_recoverable(&text);
    table.get_ref().get(key)?.get_ref().as_str().map(str::to_owned)
}

struct Reader {
    /// The offset of each line's end.
    breaks: Vec<usize>,
    positions: Places,
    errors: Vec<Error>,
}

impl Reader {
    fn line(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&end| end < offset) + 1
    }

    fn line_of(&self, error: &toml::de::Error) -> usize {
        self.line(error.span().map_or(0, |span| span.start))
    }

    fn malformed(&self, error: &toml::de::Error) -> Error {
        let message = error.message().trim_end();
        let help = if message.contains("escape") || message.contains("unicode") {
            "write paths with `/`, or put them in 'single quotes'"
        } else if message.contains("duplicate") {
            "keep one of the two"
        } else {
            "a recipe is TOML: text goes in \"straight quotes\", and a number is written like 1.5"
        };
        at_line(self.line_of(error), message, help)
    }

    /// The table without what is wrong in it. `None` if it then lacks a key that it needs.
    fn table<'i>(
        &mut self,
        table: &DeTable<'i>,
        schema: &Value,
        path: &mut Vec<String>,
        line: usize,
    ) -> Option<DeTable<'i>> {
        let (mut entries, mut sound): (Vec<_>, _) = (table.iter().collect(), DeTable::new());
        entries.sort_by_key(|(key, _)| key.span().start);
        for (key, value) in entries {
            let (name, offset) = (key.get_ref().as_ref(), key.span().start);
            let inner = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            if *inner == false {
                self.errors.push(unknown(self.line(offset), name, schema, path));
            } else if let Some(value) = self.value(name.to_owned(), offset, value, inner, path) {
                sound.insert(key.clone(), value);
            }
        }
        let missing = words(&schema["required"]).find(|key| !sound.contains_key(*key));
        if sound.len() < table.len() {
            self.positions.1.push(path.clone());
        } else if let Some(key) = missing {
            let help = schema["properties"][key]["description"].as_str().unwrap_or_default();
            let owner =
                if path.is_empty() { "the recipe".to_owned() } else { format!("`{}`", path.join(".")) };
            self.errors.push(at_line(line, &format!("{owner} has no `{key}`"), format!("add it. {help}")));
        }
        missing.is_none().then_some(sound)
    }

    fn value<'i>(
        &mut self,
        key: String,
        offset: usize,
        spanned: &Spanned<DeValue<'i>>,
        schema: &Value,
        path: &mut Vec<String>,
    ) -> Option<Spanned<DeValue<'i>>> {
        let line = self.line(offset);
        path.push(key);
        self.positions.0.insert(path.clone(), (offset, line));
        let (value, forms) = (spanned.get_ref(), forms(schema));
        let sound = match (value, forms.iter().find(|form| fits(value, form))) {
            (_, None) => {
                let wanted: Vec<_> = forms.iter().flat_map(|form| describe(form)).collect();
                let cause = match value.as_str() {
                    Some(text) => format!("`{}` cannot be \"{text}\"", path.join(".")),
                    None => format!("`{}` cannot be this {}", path.join("."), value.type_str()),
                };
                self.errors.push(at_line(line, &cause, format!("make it {}", wanted.join(" or "))));
                None
            }
            (DeValue::Table(table), Some(form)) => self.table(table, form, path, line).map(DeValue::Table),
            (DeValue::Array(items), Some(form)) => {
                let item = |(index, item): (usize, &Spanned<_>)| {
                    self.value(index.to_string(), item.span().start, item, &form["items"], path)
                };
                let items: Vec<_> = items.iter().enumerate().map(item).collect();
                items.into_iter().collect::<Option<_>>().map(DeValue::Array)
            }
            _ => Some(value.clone()),
        };
        path.pop();
        sound.map(|value| Spanned::new(spanned.span(), value))
    }
}

/// One string, or each of a list.
fn words(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

/// The alternatives that a schema allows.
fn forms(schema: &Value) -> Vec<&Value> {
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(choices) => choices.iter().flat_map(forms).collect(),
        None => vec![schema],
    }
}

fn choices(form: &Value) -> Vec<&str> {
    words(&form["enum"]).chain(words(&form["const"])).collect()
}

fn fits(value: &DeValue, form: &Value) -> bool {
    let is = |kind: &str| match (kind, value) {
        ("string", DeValue::String(text)) => {
            choices(form).is_empty() || choices(form).contains(&text.as_ref())
        }
        ("array", DeValue::Array(items)) => {
            form["maxItems"].as_u64().is_none_or(|all| all == items.len() as u64)
        }
        ("integer", DeValue::Integer(whole)) => whole.as_str().parse::<u32>().is_ok(),
        ("number", DeValue::Float(number)) => !number.as_str().contains("nan"),
        ("number", DeValue::Integer(_))
        | ("boolean", DeValue::Boolean(_))
        | ("object", DeValue::Table(_)) => true,
        _ => false,
    };
    form["type"].is_null() || words(&form["type"]).any(is)
}

fn describe(form: &Value) -> Vec<String> {
    if let choices @ [_, ..] = &choices(form)[..] {
        return choices.iter().map(|choice| format!("\"{choice}\"")).collect();
    }
    let phrase = |kind: &str| match (kind, form["maxItems"].as_u64()) {
        ("array", Some(length)) => Some(format!("a list of {length}, in [brackets]")),
        ("array", None) => Some("a list in [brackets]".to_owned()),
        ("string", _) => Some("text in quotes".to_owned()),
        ("integer", _) => Some("a whole number from 0 up".to_owned()),
        ("number", _) => Some("a number like 1.5".to_owned()),
        ("boolean", _) => Some("true or false".to_owned()),
        ("object", _) => Some("a table".to_owned()),
        _ => None,
    };
    words(&form["type"]).filter_map(phrase).collect()
}

fn unknown(line: usize, key: &str, schema: &Value, path: &[String]) -> Error {
    let keys = schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str));
    let keys: Vec<_> = keys.collect();
    let help = nearest(key, keys.iter().copied())
        .map_or_else(|| format!("use one of: {}", keys.join(", ")), |near| format!("did you mean `{near}`?"));
    let place = if path.is_empty() { String::new() } else { format!(" in `{}`", path.join(".")) };
    at_line(line, &format!("there is no key `{key}`{place}"), help)
}
