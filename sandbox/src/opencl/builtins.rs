//! The header of built-in functions for one source. All of them would take clang seconds to read, so it
//! holds only those that the source names.

use std::collections::BTreeSet;

pub const FAMILIES: &str = include_str!("families.h");
pub const ENTRIES: &str = include_str!("builtins.h");

const SCALARS: [&str; 10] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
const WIDTHS: [&str; 6] = ["", "2", "3", "4", "8", "16"];
/// OpenCL's suffixes, and PTX's.
const ROUNDINGS: [(&str, &str); 4] = [("_rte", "rn"), ("_rtz", "rz"), ("_rtp", "rp"), ("_rtn", "rm")];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| !each.is_ascii_alphanumeric() && each != '_').filter(|word| !word.is_empty())
}

/// Each entry's name and text.
fn entries() -> Vec<(&'static str, String)> {
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in ENTRIES.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        match entries.last_mut() {
            Some((_, text)) if line.starts_with(' ') => text.extend(["\n", line]),
            _ => entries.push((words(line).nth(1).unwrap_or_default(), line.into())),
        }
    }
    entries
}

pub fn header(source: &str) -> String {
    let named: BTreeSet<&str> = words(source).collect();
    let (entries, aliases) = (entries(), named.iter().filter_map(|name| alias(name)).collect::<Vec<_>>());
    let mut wanted: BTreeSet<&str> =
        named.iter().copied().chain(aliases.iter().map(|(_, target)| &**target)).collect();
    let mut chosen = Vec::new();
    for (name, text) in entries.iter().rev() {
        if wanted.contains(name) {
            wanted.extend(words(text));
            chosen.push(text.clone());
        }
    }
    chosen.push(FAMILIES.into());
    chosen.reverse();
    let is_entry = |target: &str| entries.iter().any(|(name, _)| *name == target);
    let aliases = aliases.iter().filter(|(_, target)| is_entry(target));
    chosen.extend(aliases.map(|(name, target)| format!("#define {name} {target}")));
    chosen.extend(named.iter().filter_map(|name| conversion(name).or_else(|| half_access(name))));
    // The student may use these names for macros of their own.
    let macros = FAMILIES.lines().filter_map(|line| words(line.strip_prefix("#define ")?).next());
    chosen.extend(macros.filter(|name| !name.starts_with("__")).map(|name| format!("#undef {name}")));
    chosen.join("\n") + "\n"
}

/// The function that this is another name for.
fn alias(name: &str) -> Option<(&str, String)> {
    let (prefix, rest) = name.split_once('_')?;
    let meant = match prefix {
        "atom" => "atomic",
        "half" => "native",
        _ => return None,
    };
    Some((name, format!("{meant}_{rest}")))
}

/// Takes a rounding suffix off a name.
fn rounding(name: &str) -> (&str, Option<&'static str>) {
    let stripped = |&(suffix, mode)| Some((name.strip_suffix(suffix)?, Some(mode)));
    ROUNDINGS.iter().find_map(stripped).unwrap_or((name, None))
}

/// Such as `convert_uchar4_sat_rte`.
fn conversion(name: &str) -> Option<String> {
    let (rest, mode) = rounding(name.strip_prefix("convert_")?);
    let (ty, saturates) = rest.strip_suffix("_sat").map_or((rest, false), |ty| (ty, true));
    let (scalar, width) = ty.split_at(ty.find(|each: char| each.is_ascii_digit()).unwrap_or(ty.len()));
    let how = match (scalar, saturates, mode) {
        _ if !SCALARS.contains(&scalar) || !WIDTHS.contains(&width) => return None,
        ("float" | "double", true, _) => return None,
        (_, true, _) => "SATURATE",
        (_, _, None) => "CAST",
        ("float", ..) => "TO_float",
        ("double", ..) => "TO_double",
        _ => "ROUND",
    };
    Some(format!("CONVERT({name}, {scalar}, {width}, {how}, {})", mode.unwrap_or("rz")))
}

/// Such as `vload_half` and `vstorea_half3_rtz`.
fn half_access(name: &str) -> Option<String> {
    let (rest, mode) = rounding(name);
    let (action, width) = rest.split_once("_half").filter(|(_, width)| WIDTHS.contains(width))?;
    let count: u32 = width.parse().unwrap_or(1);
    let stride = if action.ends_with('a') { count.next_power_of_two() } else { count };
    match (action, mode) {
        ("vload" | "vloada", None) => Some(format!("LOAD_HALF({name}, {width}, {count}, {stride})")),
        ("vstore" | "vstorea", _) => {
            Some(format!("STORE_HALF({name}, {width}, {count}, {stride}, {})", mode.unwrap_or("rn")))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_comes_after_those_that_it_uses() {
        let header = header("x = distance(a, b);");
        let at = |entry| header.find(entry).unwrap();
        assert!(
            at("LIBRARY1(sqrt)") < at("GEOMETRY(length,")
                && at("GEOMETRY(length,") < at("GEOMETRY(distance,")
        );
        assert!(!header.contains("LIBRARY1(sin)"));
    }

    #[test]
    fn the_students_own_names_are_left_alone() {
        let own = "convert_color convert_float_sat half_width atom_count store_half convert_int5";
        assert_eq!(header(own), header(""));
    }
}
