//! CPU references and input generators of the built-in lessons.
