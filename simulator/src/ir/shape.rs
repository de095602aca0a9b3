//! How a variable is laid out, so that a byte offset can be told as `tile[2][5]` or `p.x`.

use std::fmt::Write;
use std::sync::Arc;

use super::Part;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shape {
    Scalar(Scalar),
    /// No length: as many as the memory holds.
    Array {
        element: Arc<Shape>,
        stride: u32,
        length: Option<u32>,
    },
    Struct {
        bytes: u32,
        fields: Vec<Field>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scalar {
    pub kind: ScalarKind,
    pub bytes: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScalarKind {
    Float,
    Signed,
    Unsigned,
    Truth,
    Pointer,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// Empty for a base class or an anonymous union.
    pub name: String,
    pub offset: u32,
    pub shape: Arc<Shape>,
}

impl Shape {
    /// As many elements, one after another, as the memory holds.
    pub fn unsized_array(element: Arc<Shape>) -> Option<Self> {
        let stride = element.bytes().filter(|&bytes| bytes > 0)?;
        Some(Self::Array { element, stride, length: None })
    }

    pub fn bytes(&self) -> Option<u32> {
        match self {
            Self::Scalar(Scalar { bytes, .. }) | Self::Struct { bytes, .. } => Some(*bytes),
            Self::Array { stride, length, .. } => stride.checked_mul((*length)?),
        }
    }

    /// The selectors that reach the part of at least `bytes` bytes at `offset`. The offset may lie
    /// outside an array, whose first index then shows by how much.
    pub fn path(&self, offset: i64, bytes: u32) -> String {
        let mut path = String::new();
        let (mut shape, mut offset) = (self, offset);
        loop {
            let is_whole = offset == 0 && shape.bytes().is_some_and(|whole| whole <= bytes);
            match shape {
                Self::Array { element, stride, .. } if !is_whole || path.is_empty() => {
                    let stride = i64::from(*stride).max(1);
                    let _ = write!(path, "[{}]", offset.div_euclid(stride));
                    (shape, offset) = (element, offset.rem_euclid(stride));
                }
                Self::Struct { fields, .. } if !is_whole => {
                    let Some(field) = fields.iter().find(|field| field.holds(offset)) else { return path };
                    if !field.name.is_empty() {
                        let _ = write!(path, ".{}", field.name);
                    }
                    (shape, offset) = (&field.shape, offset - i64::from(field.offset));
                }
                _ => return path,
            }
        }
    }

    /// The number that begins at an offset, if one does.
    pub fn scalar_at(&self, offset: u32) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => (offset == 0).then_some(*scalar),
            Self::Array { element, stride, .. } => element.scalar_at(offset.checked_rem(*stride)?),
            Self::Struct { fields, .. } => {
                let field = fields.iter().find(|field| field.holds(offset.into()))?;
                field.shape.scalar_at(offset - field.offset)
            }
        }
    }

    /// Its first numbers, in the order of their declaration.
    pub fn parts(&self, limit: usize) -> Vec<Part> {
        let inner: Vec<(String, u32, &Shape)> = match self {
            Self::Scalar(scalar) => return vec![Part { path: String::new(), offset: 0, scalar: *scalar }],
            Self::Array { element, stride, length } => (0..length.unwrap_or(1).min(limit as u32))
                .map(|index| (format!("[{index}]"), index.saturating_mul(*stride), &**element))
                .collect(),
            Self::Struct { fields, .. } => (fields.iter().take(limit))
                .map(|field| {
                    let dot = if field.name.is_empty() { "" } else { "." };
                    (format!("{dot}{}", field.name), field.offset, &*field.shape)
                })
                .collect(),
        };
        let mut parts = Vec::new();
        for (selector, start, shape) in inner {
            let own = shape.parts(limit - parts.len());
            // Stopping at one with no numbers keeps empty structs within each other from taking for ever.
            let is_empty_element = own.is_empty() && matches!(self, Self::Array { .. });
            parts.extend(own.into_iter().map(|part| Part {
                path: format!("{selector}{}", part.path),
                offset: start.saturating_add(part.offset),
                ..part
            }));
            if parts.len() >= limit || is_empty_element {
                break;
            }
        }
        parts
    }

    /// Whether no field owns this byte. Copying a struct reads such bytes, harmlessly.
    pub fn is_padding(&self, offset: i64) -> bool {
        match self {
            Self::Scalar(scalar) => offset >= i64::from(scalar.bytes),
            Self::Array { element, stride, .. } => {
                element.is_padding(offset.rem_euclid(i64::from(*stride).max(1)))
            }
            Self::Struct { fields, .. } => fields
                .iter()
                .filter(|field| field.holds(offset))
                .all(|field| field.shape.is_padding(offset - i64::from(field.offset))),
        }
    }
}

impl Field {
    fn holds(&self, offset: i64) -> bool {
        let inside = offset - i64::from(self.offset);
        inside >= 0 && self.shape.bytes().is_none_or(|bytes| inside < i64::from(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn array(element: Shape, length: u32) -> Shape {
        Shape::Array { stride: element.bytes().unwrap(), element: Arc::new(element), length: Some(length) }
    }

    fn scalar(bytes: u32) -> Shape {
        Shape::Scalar(Scalar { kind: ScalarKind::Signed, bytes })
    }

    fn padded_struct() -> Shape {
        let field =
            |name: &str, offset, bytes| Field { name: name.into(), offset, shape: Arc::new(scalar(bytes)) };
        Shape::Struct { bytes: 8, fields: vec![field("tag", 0, 1), field("x", 4, 4)] }
    }

    #[test]
    fn offsets_become_indices_and_fields() {
        let tile = array(array(scalar(4), 8), 4);
        assert_eq!(tile.path(4 * 21, 4), "[2][5]");
        assert_eq!(tile.path(4 * 32, 4), "[4][0]");
        assert_eq!(tile.path(-4, 4), "[-1][7]");
        let points = array(padded_struct(), 3);
        assert_eq!(points.path(12, 4), "[1].x");
        assert_eq!(points.path(8, 8), "[1]");
    }

    #[test]
    fn parts_are_listed_in_order_up_to_a_limit() {
        let parts = array(padded_struct(), 3).parts(3);
        let told: Vec<_> = parts.iter().map(|part| (part.path.as_str(), part.offset)).collect();
        assert_eq!(told, [("[0].tag", 0), ("[0].x", 4), ("[1].tag", 8)]);
    }

    #[test]
    fn bytes_between_fields_are_padding() {
        let points = array(padded_struct(), 3);
        let padding: Vec<i64> = (8..16).filter(|&offset| points.is_padding(offset)).collect();
        assert_eq!(padding, [9, 10, 11]);
    }
}
