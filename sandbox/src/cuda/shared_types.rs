//! NVRTC leaves a function's `__shared__` variables out of its debug data, so nothing would tell `tile[2][5]`
//! from word 37. The check build therefore declares a pointer to each one's type, which NVRTC does describe.

use warpschool_simulator::SHARED_TYPE_PREFIX;

/// The pointers go at the ends of the declarations, so every line keeps its number. This reads C++ only
/// roughly, and the result may not compile.
pub fn described(source: &str) -> String {
    let (mut text, mut copied, mut counted, mut depth) = (String::new(), 0, 0, 0);
    for (start, _) in source.match_indices("__shared__") {
        let since = &source[std::mem::replace(&mut counted, start)..start];
        depth += since.matches('{').count() as isize - since.matches('}').count() as isize;
        let line = since.rsplit('\n').next().unwrap_or_default();
        if start < copied || depth <= 0 || line.contains(['"', '#', '/']) {
            continue;
        }
        let Some(length) = source[start..].find([';', '{', '"', '#', '\\']) else { break };
        let end = start + length + 1;
        text += &source[std::mem::replace(&mut copied, end)..end];
        for name in names(&source[start..end - 1]).iter().filter(|_| source[..end].ends_with(';')) {
            text += &format!(" decltype({name})* volatile {SHARED_TYPE_PREFIX}{name};");
        }
    }
    text + &source[copied..]
}

/// The last word outside brackets, before each comma.
fn names(declaration: &str) -> Vec<String> {
    let (mut brackets, mut angles) = (0, 0);
    let outside = |character: char| {
        brackets += i32::from(matches!(character, '[' | '(')) - i32::from(matches!(character, ']' | ')'));
        angles += i32::from(brackets == 0) * (i32::from(character == '<') - i32::from(character == '>'));
        let is_kept = character.is_alphanumeric() || matches!(character, '_' | ',');
        if brackets == 0 && angles == 0 && is_kept { character } else { ' ' }
    };
    let bare: String = declaration.chars().map(outside).collect();
    bare.split(',').filter_map(|part| part.split_whitespace().last()).map(str::to_owned).collect()
}
