//! The ids of instructors' exercises.

use crate::store::new_id;

const MAX_NAME_CHARACTERS: usize = 40;

/// An id that is the exercise's alone, and that still reads as its name.
pub fn new_exercise_id(name: &str) -> String {
    let words: Vec<_> =
        name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let mut name = words.join("-").to_ascii_lowercase();
    name.truncate(MAX_NAME_CHARACTERS);
    let name = if name.is_empty() { "exercise" } else { name.trim_end_matches('-') };
    format!("{name}-{}", &new_id()[..8])
}

/// What [`new_exercise_id`] was given.
pub fn name_of(id: &str) -> &str {
    id.rsplit_once('-').map_or(id, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_title_gives_a_valid_id() {
        for (title, name) in
            [("Scale & Shift!", "scale-shift"), ("行列", "exercise"), ("a@draft/..", "a-draft")]
        {
            assert_eq!(name_of(&new_exercise_id(title)), name);
        }
        assert_eq!(name_of(&new_exercise_id(&"word ".repeat(30))), ["word"; 8].join("-"));
    }
}
