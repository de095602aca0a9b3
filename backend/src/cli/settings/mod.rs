//! Settings from flags, the environment or a file, in that order of precedence.
//!
//! A setting is declared once, as a long flag of one of [`COMMANDS`]. What the environment and the file give is
//! checked by that flag's own parser, and then joins the flags that clap reads.
//!
//! - A flag with `hide_env_values` is a secret: no message shows its value, and `NAME-file` reads it from a file.
//! - A flag under the heading [`THIS_RUN`] is no setting.

mod environment;
mod file;
mod given;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::error::{ContextKind, ContextValue};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Parser, value_parser};

use self::given::Given;

const COMMANDS: [&str; 7] = ["serve", "worker", "doctor", "link", "backup", "restore", "move-to-postgres"];
const THIS_RUN: &str = "This run";
const FROM_FILES: &str = "Settings from files";
const CONFIG: &str = "config";
const HELP: &str = "A setting may also come from the environment, as WARPSCHOOL_NAME_OF_FLAG, or from the file of \
                    --config, as name-of-flag. Flags come first, and the file last.";

/// What one source gives, by the names of flags.
type Source = BTreeMap<String, Given>;
/// Of every command, since one file serves them all.
type Names = BTreeSet<String>;

/// Adds `--config`, and each secret's `--NAME-file`, to a command that takes settings.
pub fn declare(command: Command) -> Command {
    if !COMMANDS.contains(&command.get_name()) {
        return command;
    }
    let file_flag = |name: &'static str, help: String| {
        let flag = Arg::new(name).long(name).value_name("FILE").value_parser(value_parser!(PathBuf));
        flag.help(help).help_heading(FROM_FILES)
    };
    let secret_files: Vec<_> = settings(&command)
        .filter_map(|(name, flag)| {
            Some(file_flag(secret_file(name, flag)?.leak(), format!("A file that holds --{name}")))
        })
        .collect();
    command.arg(file_flag(CONFIG, "A TOML file of settings".into())).args(secret_files).after_help(HELP)
}

/// Also gives a warning for each variable that was passed over. Like clap, it exits for `--help` or a bad flag.
pub fn parse<T: Parser>() -> Result<(T, Vec<String>)> {
    let (program, mut arguments) = (T::command(), std::env::args_os().collect::<Vec<_>>());
    let commands = || program.get_subcommands().filter(|command| COMMANDS.contains(&command.get_name()));
    let Some(command) = commands().find(|it| arguments.get(1).is_some_and(|name| name == it.get_name()))
    else {
        return Ok((T::parse(), Vec::new()));
    };
    let mut warnings = Vec::new();
    // What is required may be missing as yet.
    if let Ok(typed) = command.clone().ignore_errors(true).try_get_matches_from(&arguments[1..]) {
        let mut names = Names::new();
        for (name, flag) in commands().flat_map(settings) {
            names.extend([name.to_owned()].into_iter().chain(secret_file(name, flag)));
        }
        let variables = environment::read(&names, &mut warnings)?;
        let path = typed.get_one::<PathBuf>(CONFIG).cloned().or_else(environment::config);
        let file = path.map(|path| file::read(&path, &names)).transpose()?.unwrap_or_default();
        arguments.splice(2..2, further_flags(command, &typed, [variables, file])?);
    }
    Ok((
        T::try_parse_from(arguments).unwrap_or_else(|error| without_secrets(error, command).exit()),
        warnings,
    ))
}

fn settings(command: &Command) -> impl Iterator<Item = (&str, &Arg)> {
    let flags =
        command.get_arguments().filter(|it| !matches!(it.get_help_heading(), Some(THIS_RUN | FROM_FILES)));
    flags.filter_map(|flag| Some((flag.get_long()?, flag)))
}

/// The name under which a file that holds this setting is given, if it is a secret.
fn secret_file(name: &str, flag: &Arg) -> Option<String> {
    flag.is_hide_env_values_set().then(|| format!("{name}-file"))
}

fn further_flags(command: &Command, typed: &ArgMatches, sources: [Source; 2]) -> Result<Vec<OsString>> {
    let mut flags = Vec::new();
    for (name, flag) in settings(command) {
        let is_typed = typed.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
        let file_name = secret_file(name, flag);
        let given = match file_name.as_ref().and_then(|it| typed.get_one::<PathBuf>(it)) {
            Some(_) if is_typed => bail!("--{name} and --{name}-file are both given. Keep one."),
            Some(path) => Some(Given::secret_in(path, &format!("--{name}-file"))?),
            None if is_typed => None,
            None => first_given(&sources, name, file_name.as_deref())?,
        };
        flags.extend(given.map(|given| given.flags(name, flag)).transpose()?.unwrap_or_default());
    }
    Ok(flags)
}

fn first_given(sources: &[Source], name: &str, file_name: Option<&str>) -> Result<Option<Given>> {
    for source in sources {
        match (source.get(name), file_name.and_then(|it| source.get(it))) {
            (Some(one), Some(other)) => {
                bail!("{} and {} are both given. Keep one.", one.origin, other.origin)
            }
            (Some(given), None) => return Ok(Some(given.clone())),
            (None, Some(file)) => return Given::secret_in(&file.path()?, &file.origin).map(Some),
            (None, None) => {}
        }
    }
    Ok(None)
}

fn without_secrets(mut error: clap::Error, command: &Command) -> clap::Error {
    let at_fault = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let is_secret = settings(command)
        .any(|(name, flag)| flag.is_hide_env_values_set() && at_fault.starts_with(&format!("--{name} ")));
    if is_secret && error.get(ContextKind::InvalidValue).is_some_and(|it| !it.to_string().is_empty()) {
        error.insert(ContextKind::InvalidValue, ContextValue::String("(not shown)".into()));
    }
    error
}

/// The setting that was most likely meant, if any is alike.
fn nearest<'a>(unknown: &str, names: &'a Names) -> Option<&'a str> {
    let scored = names.iter().map(|name| (strsim::jaro_winkler(unknown, name), name.as_str()));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|one, other| one.0.total_cmp(&other.0))
        .map(|(_, name)| name)
}

/// A key or a variable as its flag spells it.
fn flag_name(spelling: &str) -> String {
    spelling.trim().to_lowercase().replace('_', "-")
}
