//! DWARF's types, as layouts and as the source spells them.

use std::sync::Arc;

use gimli::{
    Abbreviations, AttributeValue, DwAt, EndianSlice, LittleEndian, Reader as _, UnitHeader, UnitOffset,
};
use rustc_hash::FxHashMap;

use crate::ir::{Field, Scalar, ScalarKind, Shape};

pub type Reader<'a> = EndianSlice<'a, LittleEndian>;
pub type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

const MAX_DEPTH: u32 = 48;

pub struct Types<'a> {
    unit: &'a UnitHeader<Reader<'a>>,
    abbreviations: &'a Abbreviations,
    shapes: FxHashMap<UnitOffset, Option<Arc<Shape>>>,
    depth: u32,
}

fn is_alias(entry: &Entry) -> bool {
    matches!(
        entry.tag(),
        gimli::DW_TAG_typedef
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
    )
}

fn kind_of(entry: &Entry) -> ScalarKind {
    match entry.attr_value(gimli::DW_AT_encoding) {
        Some(AttributeValue::Encoding(gimli::DW_ATE_float)) => ScalarKind::Float,
        Some(AttributeValue::Encoding(gimli::DW_ATE_boolean)) => ScalarKind::Truth,
        Some(AttributeValue::Encoding(gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char)) => {
            ScalarKind::Unsigned
        }
        _ => ScalarKind::Signed,
    }
}

impl<'a> Types<'a> {
    pub fn new(unit: &'a UnitHeader<Reader<'a>>, abbreviations: &'a Abbreviations) -> Self {
        Self { unit, abbreviations, shapes: FxHashMap::default(), depth: 0 }
    }

    fn entry(&self, offset: UnitOffset) -> Option<Entry<'a>> {
        self.unit.entry(self.abbreviations, offset).ok()
    }

    fn offset(&self, value: AttributeValue<Reader>) -> Option<UnitOffset> {
        match value {
            AttributeValue::UnitRef(offset) => Some(offset),
            AttributeValue::DebugInfoRef(offset) => offset.to_unit_offset(self.unit),
            _ => None,
        }
    }

    /// Inlined copies and definitions leave most attributes to the entry that they refer to.
    fn attribute(&self, entry: &Entry<'a>, name: DwAt) -> Option<AttributeValue<Reader<'a>>> {
        let original = |entry: &Entry| {
            let link = entry
                .attr_value(gimli::DW_AT_abstract_origin)
                .or_else(|| entry.attr_value(gimli::DW_AT_specification))?;
            self.entry(self.offset(link)?)
        };
        entry.attr_value(name).or_else(|| {
            std::iter::successors(original(entry), original).take(2).find_map(|entry| entry.attr_value(name))
        })
    }

    pub fn text(&self, entry: &Entry<'a>, name: DwAt) -> Option<String> {
        let AttributeValue::String(text) = self.attribute(entry, name)? else { return None };
        Some(text.to_string_lossy().into_owned())
    }

    pub fn number(&self, entry: &Entry<'a>, name: DwAt) -> Option<u32> {
        match self.attribute(entry, name)? {
            AttributeValue::FileIndex(number) => number.try_into().ok(),
            // A member's offset, as `DW_OP_plus_uconst N`.
            AttributeValue::Exprloc(gimli::Expression(mut bytes)) => {
                bytes.skip(1).and_then(|()| bytes.read_uleb128_u32()).ok()
            }
            value => value.udata_value()?.try_into().ok(),
        }
    }

    pub fn type_of(&self, entry: &Entry<'a>) -> Option<UnitOffset> {
        self.offset(self.attribute(entry, gimli::DW_AT_type)?)
    }

    fn children(&self, offset: UnitOffset) -> Vec<Entry<'a>> {
        let Ok(mut tree) = self.unit.entries_tree(self.abbreviations, Some(offset)) else {
            return Vec::new();
        };
        let Ok(mut children) = tree.root().map(|root| root.children()) else { return Vec::new() };
        std::iter::from_fn(|| Some(children.next().ok()??.entry().clone())).collect()
    }

    /// The type, what it is made of, and so on.
    fn chain(&self, offset: UnitOffset) -> impl Iterator<Item = Entry<'a>> {
        std::iter::successors(self.entry(offset), |entry| self.entry(self.type_of(entry)?))
            .take(MAX_DEPTH as usize)
    }

    /// None if it is no pointer; and inside, none for `void`.
    pub fn pointee(&self, offset: UnitOffset) -> Option<Option<UnitOffset>> {
        let entry = self.chain(offset).find(|entry| !is_alias(entry))?;
        (entry.tag() == gimli::DW_TAG_pointer_type).then(|| self.type_of(&entry))
    }

    /// Such as `const float*`. Aliases are seen through, and the parameter's own `const` is left out.
    pub fn spell(&self, offset: Option<UnitOffset>) -> Option<String> {
        let (mut stars, mut is_const, mut name) = (String::new(), false, "void".to_owned());
        for entry in self.chain(offset?) {
            match entry.tag() {
                gimli::DW_TAG_pointer_type => (stars, is_const) = (stars + "*", false),
                gimli::DW_TAG_const_type => is_const = !stars.is_empty(),
                _ if is_alias(&entry) => name = self.text(&entry, gimli::DW_AT_name).unwrap_or(name),
                gimli::DW_TAG_array_type => stars += "[]",
                _ => {
                    name = self.text(&entry, gimli::DW_AT_name).unwrap_or(name);
                    break;
                }
            }
        }
        Some(format!("{}{name}{stars}", if is_const { "const " } else { "" }))
    }

    pub fn shape(&mut self, offset: UnitOffset) -> Option<Arc<Shape>> {
        if self.shapes.contains_key(&offset) || self.depth > MAX_DEPTH {
            return self.shapes.get(&offset).cloned().flatten();
        }
        self.shapes.insert(offset, None);
        self.depth += 1;
        let shape = self.read_shape(offset);
        self.depth -= 1;
        self.shapes.insert(offset, shape.clone());
        shape
    }

    fn read_shape(&mut self, offset: UnitOffset) -> Option<Arc<Shape>> {
        let entry = self.entry(offset)?;
        let bytes = self.number(&entry, gimli::DW_AT_byte_size);
        Some(Arc::new(match entry.tag() {
            _ if is_alias(&entry) => return self.shape(self.type_of(&entry)?),
            gimli::DW_TAG_base_type | gimli::DW_TAG_enumeration_type => {
                Shape::Scalar(Scalar { kind: kind_of(&entry), bytes: bytes? })
            }
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => {
                Shape::Scalar(Scalar { kind: ScalarKind::Pointer, bytes: 8 })
            }
            gimli::DW_TAG_array_type => {
                let mut shape = self.shape(self.type_of(&entry)?)?;
                for range in self.children(offset).iter().take(MAX_DEPTH as usize).rev() {
                    let last = || self.number(range, gimli::DW_AT_upper_bound)?.checked_add(1);
                    let length =
                        self.number(range, gimli::DW_AT_count).or_else(last).filter(|&length| length > 0);
                    shape = Arc::new(Shape::Array { stride: shape.bytes()?, element: shape, length });
                }
                // OpenCL's three-element vectors take the room of four.
                match bytes.filter(|&bytes| Some(bytes) != shape.bytes()) {
                    Some(bytes) => {
                        Shape::Struct { bytes, fields: vec![Field { name: String::new(), offset: 0, shape }] }
                    }
                    None => return Some(shape),
                }
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                let mut members = self.children(offset);
                members.retain(|member| {
                    matches!(member.tag(), gimli::DW_TAG_member | gimli::DW_TAG_inheritance)
                });
                members.retain(|member| !member.has_attr(gimli::DW_AT_declaration));
                let fields = members.iter().filter_map(|member| {
                    let name = self.text(member, gimli::DW_AT_name).unwrap_or_default();
                    let offset = self.number(member, gimli::DW_AT_data_member_location).unwrap_or(0);
                    Some(Field { name, offset, shape: self.shape(self.type_of(member)?)? })
                });
                Shape::Struct { bytes: bytes?, fields: fields.collect() }
            }
            _ => return None,
        }))
    }
}
