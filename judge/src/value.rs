use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a buffer's elements or of a kernel's parameter: those that all three languages have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    F32,
    I32,
    U32,
}

impl Scalar {
    pub const BYTES: u64 = 4;

    pub fn c_name(self) -> &'static str {
        match self {
            Self::F32 => "float",
            Self::I32 => "int",
            Self::U32 => "unsigned int",
        }
    }

    pub fn wgsl_name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
        }
    }

    /// Rounds to the nearest `f32`, or down to an integer within range.
    pub fn encode(self, value: f64) -> [u8; 4] {
        match self {
            Self::F32 => (value as f32).to_le_bytes(),
            Self::I32 => (value.floor() as i32).to_le_bytes(),
            Self::U32 => (value.floor() as u32).to_le_bytes(),
        }
    }

    pub fn decode(self, bytes: [u8; 4]) -> f64 {
        match self {
            Self::F32 => f32::from_le_bytes(bytes).into(),
            Self::I32 => i32::from_le_bytes(bytes).into(),
            Self::U32 => u32::from_le_bytes(bytes).into(),
        }
    }

    /// Like [`Scalar::encode`], but refuses a value that an integer type cannot hold exactly.
    pub fn try_encode(self, value: f64) -> Result<[u8; 4], String> {
        let bytes = self.encode(value);
        if self == Self::F32 || self.decode(bytes) == value {
            Ok(bytes)
        } else {
            Err(format!("{value} is no `{}`", self.c_name()))
        }
    }
}

/// A case's parameter, or what an expression gives.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Integer(i64),
    Float(f64),
}

impl Value {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
