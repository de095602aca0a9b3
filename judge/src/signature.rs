//! How an exercise calls a kernel. It is written once, as in C, and means the same in each language.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use warpschool_api::Language;

use crate::Scalar;

/// In WGSL the buffers are bindings 0, 1, … of group 0, and the numbers are the members of one uniform
/// struct at the next binding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub scalar: Scalar,
    pub passing: Passing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    Number,
    ConstBuffer,
    Buffer,
}

impl Parameter {
    pub fn is_buffer(&self) -> bool {
        self.passing != Passing::Number
    }

    /// As a C parameter.
    pub fn declaration(&self, language: Language) -> String {
        let space = if language == Language::OpenCl { "__global " } else { "" };
        let (scalar, name) = (self.scalar.c_name(), &self.name);
        match self.passing {
            Passing::Number => format!("{scalar} {name}"),
            Passing::ConstBuffer => format!("{space}const {scalar}* {name}"),
            Passing::Buffer => format!("{space}{scalar}* {name}"),
        }
    }
}

impl Signature {
    pub fn buffers(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.is_buffer())
    }

    pub fn numbers(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| !parameter.is_buffer())
    }

    /// The name and the parameters, as in C.
    pub fn prototype(&self, language: Language) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(|each| each.declaration(language)).collect();
        format!("{}({})", self.name, parameters.join(", "))
    }

    /// The kernel's first line.
    pub fn heading(&self, language: Language) -> String {
        match language {
            Language::Cuda => format!("__global__ void {}", self.prototype(language)),
            Language::OpenCl => format!("__kernel void {}", self.prototype(language)),
            Language::Wgsl => format!("fn {}", self.name),
        }
    }
}

impl FromStr for Signature {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) = text
            .trim()
            .strip_suffix(')')
            .and_then(|text| text.split_once('('))
            .filter(|(name, _)| is_identifier(name.trim()))
            .ok_or("write a signature as `name(const float* a, float* b, int n)`")?;
        let parameters: Vec<Parameter> = list.split(',').map(str::parse).collect::<Result<_, _>>()?;
        for (index, parameter) in parameters.iter().enumerate() {
            if parameters[..index].iter().any(|earlier| earlier.name == parameter.name) {
                return Err(format!("two parameters are named `{}`", parameter.name));
            }
        }
        Ok(Self { name: name.trim().into(), parameters })
    }
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let spaced = text.replace('*', " * ");
        // Of all that qualifies it, a caller sees only whether a buffer is written.
        let is_const = spaced.split_whitespace().take_while(|&word| word != "*").any(|word| word == "const");
        let is_qualifier = |word: &&str| ["const", "restrict", "__restrict", "__restrict__"].contains(word);
        let words: Vec<&str> = spaced.split_whitespace().filter(|word| !is_qualifier(word)).collect();
        let (passing, type_words, name) = match words.as_slice() {
            [type_words @ .., "*", name] if is_const => (Passing::ConstBuffer, type_words, *name),
            [type_words @ .., "*", name] => (Passing::Buffer, type_words, *name),
            [type_words @ .., name] => (Passing::Number, type_words, *name),
            [] => return Err("a parameter is missing".into()),
        };
        let scalar = match type_words {
            ["float"] if is_identifier(name) => Scalar::F32,
            ["int"] if is_identifier(name) => Scalar::I32,
            ["unsigned"] | ["unsigned", "int"] if is_identifier(name) => Scalar::U32,
            _ => {
                return Err(format!(
                    "`{}` must be a named `float`, `int` or `unsigned int`, or a pointer to one",
                    text.trim()
                ));
            }
        };
        Ok(Self { name: name.into(), scalar, passing })
    }
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn qualifiers_may_stand_wherever_c_allows_them() {
        let typed =
            "k(float const* __restrict__ a, float *const restrict b, const unsigned int n, int const m)";
        let plain = "k(const float* a, float* b, unsigned int n, int m)";
        assert_eq!(typed.parse::<Signature>().unwrap(), plain.parse().unwrap());
    }
}
