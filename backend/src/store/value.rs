//! What goes into a statement and comes out of a row, whichever database is behind it.

use anyhow::{Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A null keeps its type, as PostgreSQL demands.
#[derive(Clone)]
pub enum Value {
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Value {
    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Integer(None) | Self::Real(None) | Self::Text(None) | Self::Bytes(None))
    }

    /// About how many bytes it takes.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Text(Some(text)) => text.len(),
            Self::Bytes(Some(bytes)) => bytes.len(),
            _ => 8,
        }
    }

    /// Bytes are in hexadecimal.
    pub(super) fn into_json(self) -> serde_json::Value {
        match self {
            Self::Integer(value) => value.into(),
            Self::Real(value) => value.into(),
            Self::Text(value) => value.into(),
            Self::Bytes(value) => value.map(hex::encode).into(),
        }
    }

    /// Reads a value of the same type as this one.
    pub(super) fn like(&self, json: serde_json::Value) -> Result<Self> {
        use serde_json::from_value;
        Ok(match self {
            Self::Integer(_) => Self::Integer(from_value(json)?),
            Self::Real(_) => Self::Real(from_value(json)?),
            Self::Text(_) => Self::Text(from_value(json)?),
            Self::Bytes(_) => Self::Bytes(from_value::<Option<String>>(json)?.map(hex::decode).transpose()?),
        })
    }
}

/// One row of a result.
pub(super) trait Row: Send {
    fn width(&self) -> usize;
    fn name(&self, column: usize) -> &str;
    fn is_null(&self, column: usize) -> Result<bool>;
    /// A null may come with any type.
    fn value(&self, column: usize) -> Result<Value>;
}

/// A column that holds a document as JSON.
pub struct Json<T>(pub T);

/// A column that holds the serialised name of an enum's variant, such as `student`.
pub struct Word<T>(pub T);

pub trait ToValue {
    const NULL: Value;
    fn to_value(&self) -> Value;
}

pub trait Read: Sized {
    fn read(cursor: &mut Cursor) -> Result<Self>;
}

pub struct Cursor<'a> {
    row: &'a dyn Row,
    next: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(row: &'a dyn Row) -> Self {
        Self { row, next: 0 }
    }

    pub fn read<T: Read>(&mut self) -> Result<T> {
        T::read(self)
    }
}

macro_rules! columns {
    ($($type:ty: $variant:ident, $write:expr, $read:expr;)*) => {$(
        impl ToValue for $type {
            const NULL: Value = Value::$variant(None);
            fn to_value(&self) -> Value {
                Value::$variant(Some($write(self.to_owned())))
            }
        }
        impl Read for $type {
            fn read(cursor: &mut Cursor) -> Result<Self> {
                let Value::$variant(Some(stored)) = cursor.row.value(cursor.next)? else {
                    bail!("the column {} holds no {}", cursor.row.name(cursor.next), stringify!($type));
                };
                cursor.next += 1;
                $read(stored).map_err(Into::into)
            }
        }
    )*};
}

columns! {
    i64: Integer, i64::from, anyhow::Ok;
    u32: Integer, i64::from, u32::try_from;
    bool: Integer, i64::from, |flag| anyhow::Ok(flag != 0);
    f64: Real, f64::from, anyhow::Ok;
    String: Text, String::from, anyhow::Ok;
    Vec<u8>: Bytes, Vec::from, anyhow::Ok;
}

impl ToValue for str {
    const NULL: Value = Value::Text(None);
    fn to_value(&self) -> Value {
        Value::Text(Some(self.into()))
    }
}

impl<T: ToValue + ?Sized> ToValue for &T {
    const NULL: Value = T::NULL;
    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    const NULL: Value = T::NULL;
    fn to_value(&self) -> Value {
        self.as_ref().map_or(T::NULL, T::to_value)
    }
}

/// Absent where its first column is null, and then it takes that column alone.
impl<T: Read> Read for Option<T> {
    fn read(cursor: &mut Cursor) -> Result<Self> {
        if cursor.row.is_null(cursor.next)? {
            cursor.next += 1;
            return Ok(None);
        }
        T::read(cursor).map(Some)
    }
}

impl<T: Serialize> ToValue for Json<T> {
    const NULL: Value = Value::Text(None);
    fn to_value(&self) -> Value {
        Value::Text(Some(serde_json::to_string(&self.0).expect("stored documents have text keys")))
    }
}

impl<T: DeserializeOwned> Read for Json<T> {
    fn read(cursor: &mut Cursor) -> Result<Self> {
        Ok(Self(serde_json::from_str(&cursor.read::<String>()?)?))
    }
}

impl<T: Serialize> ToValue for Word<T> {
    const NULL: Value = Value::Text(None);
    fn to_value(&self) -> Value {
        let word = serde_json::to_value(&self.0).ok().and_then(|word| word.as_str().map(String::from));
        Value::Text(Some(word.expect("a word is a variant with no fields")))
    }
}

impl<T: DeserializeOwned> Read for Word<T> {
    fn read(cursor: &mut Cursor) -> Result<Self> {
        Ok(Self(serde_json::from_value(cursor.read::<String>()?.into())?))
    }
}

macro_rules! tuples {
    ($last:ident) => {};
    ($first:ident $($rest:ident)+) => {
        impl<$first: Read, $($rest: Read),+> Read for ($first, $($rest),+) {
            fn read(cursor: &mut Cursor) -> Result<Self> {
                Ok((cursor.read::<$first>()?, $(cursor.read::<$rest>()?),+))
            }
        }
        tuples!($($rest)+);
    };
}

tuples!(A B C D E F G H I J K L);
