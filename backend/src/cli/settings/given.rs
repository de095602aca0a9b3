//! One value from the environment or a file, and the flags that say the same.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{BoolishValueParser, TypedValueParser};
use clap::{Arg, ArgAction, Command, ValueHint};
use toml::Value;

use crate::cli::files;

#[derive(Clone)]
pub struct Given {
    pub value: Value,
    /// The key or variable and its place, for messages.
    pub origin: String,
    /// Where a relative path starts.
    pub folder: PathBuf,
}

impl Given {
    /// `origin` is what named the file.
    pub fn secret_in(path: &Path, origin: &str) -> Result<Self> {
        let text = files::read_source(path).with_context(|| origin.to_owned())?;
        Ok(Self { value: text.into(), origin: format!("the file named by {origin}"), folder: PathBuf::new() })
    }

    pub fn path(&self) -> Result<PathBuf> {
        let Some(text) = self.value.as_str().map(str::trim).filter(|text| !text.is_empty()) else {
            bail!("{}: it must be a path, in quotes.", self.origin);
        };
        Ok(match text.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.folder.join(text),
        })
    }

    pub fn flags(&self, name: &str, flag: &Arg) -> Result<Vec<OsString>> {
        if matches!(flag.get_action(), ArgAction::SetTrue) {
            return Ok(self.is_on()?.then(|| format!("--{name}").into()).into_iter().collect());
        }
        let values = match flag.get_value_hint() {
            ValueHint::AnyPath | ValueHint::DirPath | ValueHint::FilePath => vec![self.path()?.into()],
            _ => self.texts(flag)?,
        };
        let checked = |value: OsString| {
            let mut argument = OsString::from(format!("--{name}="));
            argument.push(&value);
            self.check(value, flag).map(|()| argument)
        };
        values.into_iter().map(checked).collect()
    }

    fn is_on(&self) -> Result<bool> {
        let text = self.value.as_bool().map(|it| it.to_string()).or_else(|| scalar(&self.value));
        let parse =
            |text: String| BoolishValueParser::new().parse_ref(&Command::new(""), None, text.as_ref()).ok();
        text.and_then(parse).with_context(|| format!("{}: it must be true or false.", self.origin))
    }

    fn texts(&self, flag: &Arg) -> Result<Vec<OsString>> {
        let items = match &self.value {
            Value::Array(items) if matches!(flag.get_action(), ArgAction::Append) => &items[..],
            single => std::slice::from_ref(single),
        };
        let mut texts = Vec::new();
        for item in items {
            let Some(text) = scalar(item) else {
                bail!(
                    "{}: it must be text in quotes or a number, and this is a TOML {}.",
                    self.origin,
                    item.type_str()
                );
            };
            match flag.get_value_delimiter() {
                Some(comma) => texts
                    .extend(text.split(comma).map(str::trim).filter(|it| !it.is_empty()).map(OsString::from)),
                None if text.is_empty() => bail!("{}: it is empty.", self.origin),
                None => texts.push(text.into()),
            }
        }
        Ok(texts)
    }

    /// Has the flag's parser judge the value alone, so that a refusal can say where it came from.
    fn check(&self, value: OsString, flag: &Arg) -> Result<()> {
        let alone = Arg::new("value")
            .value_parser(flag.get_value_parser().clone())
            .ignore_case(flag.is_ignore_case_set());
        let arguments = ["".into(), "--".into(), value.clone()];
        let Err(error) = Command::new("").arg(alone).try_get_matches_from(arguments) else { return Ok(()) };
        let choices: Vec<_> = flag.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        let reason = match error.source() {
            Some(reason) => reason.to_string(),
            None if choices.is_empty() => error.kind().to_string(),
            None => format!("it must be one of {}", choices.join(", ")),
        };
        let shown = if flag.is_hide_env_values_set() { "the value".into() } else { format!("{value:?}") };
        bail!("{}: {shown} will not do: {reason}", self.origin)
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().into()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        _ => None,
    }
}
