//! Where a type's scalars lie in memory, and in the flat list of words that is its value.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::ModuleInfo;
use naga::{ArraySize, Expression, Handle, Scalar, ScalarKind, Span, TypeInner};
use rustc_hash::FxHashMap;

use super::source::{Checked, refuse};
use crate::ir::{self, Field, Shape};

pub struct Layout {
    /// With one element, where the length is the buffer's.
    pub bytes: u32,
    pub align: u32,
    /// A value has a word for each, even for an `f16`.
    pub scalars: u32,
    pub parts: Parts,
    pub shape: Arc<Shape>,
}

pub enum Parts {
    Scalar {
        is_atomic: bool,
    },
    Vector {
        component: Rc<Layout>,
    },
    /// An array, or a matrix's columns.
    Array {
        element: Rc<Layout>,
        stride: u32,
        length: Option<u32>,
    },
    Struct(Vec<Part>),
}

#[derive(Clone)]
pub struct Part {
    pub offset: u32,
    pub first_scalar: u32,
    pub layout: Rc<Layout>,
}

impl Layout {
    fn scalar(scalar: Scalar, is_atomic: bool) -> Self {
        // naga gives a `bool` one byte, and WGSL four.
        let bytes = if scalar.kind == ScalarKind::Bool { 4 } else { scalar.width.into() };
        let kind = match scalar.kind {
            ScalarKind::Float | ScalarKind::AbstractFloat => ir::ScalarKind::Float,
            ScalarKind::Sint | ScalarKind::AbstractInt => ir::ScalarKind::Signed,
            ScalarKind::Uint => ir::ScalarKind::Unsigned,
            ScalarKind::Bool => ir::ScalarKind::Truth,
        };
        let shape = Arc::new(Shape::Scalar(ir::Scalar { kind, bytes }));
        Self { bytes, align: bytes, scalars: 1, parts: Parts::Scalar { is_atomic }, shape }
    }

    fn vector(scalar: Scalar, size: u32) -> Self {
        let component = Rc::new(Self::scalar(scalar, false));
        let bytes = size * component.bytes;
        let field = |(index, name): (u32, char)| Field {
            name: name.into(),
            offset: index * component.bytes,
            shape: component.shape.clone(),
        };
        let shape =
            Arc::new(Shape::Struct { bytes, fields: (0..size).zip("xyzw".chars()).map(field).collect() });
        Self {
            bytes,
            align: bytes.next_power_of_two(),
            scalars: size,
            parts: Parts::Vector { component },
            shape,
        }
    }

    fn array(element: Rc<Layout>, length: Option<u32>) -> Self {
        let stride = round_up(element.bytes, element.align);
        Self {
            bytes: stride.saturating_mul(length.unwrap_or(1)),
            align: element.align,
            scalars: element.scalars.saturating_mul(length.unwrap_or(1)),
            shape: Arc::new(Shape::Array { element: element.shape.clone(), stride, length }),
            parts: Parts::Array { element, stride, length },
        }
    }

    /// The stride, the length and the element of what can be indexed.
    pub fn elements(&self) -> Option<(u32, Option<u32>, &Rc<Layout>)> {
        match &self.parts {
            Parts::Vector { component } => Some((component.bytes, Some(self.scalars), component)),
            Parts::Array { element, stride, length } => Some((*stride, *length, element)),
            Parts::Scalar { .. } | Parts::Struct(_) => None,
        }
    }

    /// A member, or an element at a known index.
    pub fn part(&self, index: u32) -> Option<Part> {
        if let Parts::Struct(members) = &self.parts {
            return members.get(index as usize).cloned();
        }
        let (stride, length, element) = self.elements()?;
        (index < length?).then(|| Part {
            offset: index * stride,
            first_scalar: index * element.scalars,
            layout: element.clone(),
        })
    }

    /// The offset and the stride of the array that takes up the rest of a buffer.
    pub fn tail(&self) -> Option<(u32, u32)> {
        match &self.parts {
            Parts::Array { stride, length: None, .. } => Some((0, *stride)),
            Parts::Struct(members) => {
                let last = members.last()?;
                last.layout.tail().map(|(offset, stride)| (last.offset + offset, stride))
            }
            _ => None,
        }
    }
}

pub fn round_up(bytes: u32, align: u32) -> u32 {
    bytes.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

pub struct Layouts<'a> {
    module: &'a naga::Module,
    info: &'a ModuleInfo,
    known: RefCell<FxHashMap<Handle<naga::Type>, Rc<Layout>>>,
}

impl<'a> Layouts<'a> {
    pub fn new(module: &'a naga::Module, info: &'a ModuleInfo) -> Self {
        Self { module, info, known: RefCell::default() }
    }

    pub fn of(&self, ty: Handle<naga::Type>) -> Checked<Rc<Layout>> {
        if let Some(layout) = self.known.borrow().get(&ty) {
            return Ok(layout.clone());
        }
        let layout = self.of_inner(&self.module.types[ty].inner, self.module.types.get_span(ty))?;
        self.known.borrow_mut().insert(ty, layout.clone());
        Ok(layout)
    }

    pub fn of_inner(&self, inner: &TypeInner, span: Span) -> Checked<Rc<Layout>> {
        Ok(Rc::new(match *inner {
            TypeInner::Scalar(scalar) => Layout::scalar(scalar, false),
            TypeInner::Atomic(scalar) => Layout::scalar(scalar, true),
            TypeInner::Vector { size, scalar } => Layout::vector(scalar, size.into()),
            TypeInner::Matrix { columns, rows, scalar } => {
                Layout::array(Rc::new(Layout::vector(scalar, rows.into())), Some(columns.into()))
            }
            TypeInner::Array { base, size, .. } => {
                let length = match size {
                    ArraySize::Constant(length) => Some(length.get()),
                    ArraySize::Dynamic => None,
                    ArraySize::Pending(length) => {
                        let span = self.module.overrides.get_span(length);
                        // naga gives the expression an override with no name, which it cannot look up.
                        let size = match self.module.overrides[length].init {
                            Some(init) => self.module.global_expressions[init].clone(),
                            None => Expression::Override(length),
                        };
                        Some(self.override_size(size, span)?)
                    }
                };
                Layout::array(self.of(base)?, length)
            }
            TypeInner::Struct { ref members, span } => self.structure(members, span)?,
            _ => return refuse(span, "The simulator has no textures, samplers or other opaque types."),
        }))
    }

    /// naga's offsets stand, but where a wider `bool` pushes them on.
    fn structure(&self, members: &[naga::StructMember], least_bytes: u32) -> Checked<Layout> {
        let (mut parts, mut fields) = (Vec::new(), Vec::new());
        let (mut end, mut align, mut scalars) = (0, 1, 0u32);
        for member in members {
            let layout = self.of(member.ty)?;
            let offset = member.offset.max(round_up(end, layout.align));
            let first_scalar = scalars;
            (end, align) = (offset.saturating_add(layout.bytes), align.max(layout.align));
            scalars = scalars.saturating_add(layout.scalars);
            fields.push(Field {
                name: member.name.clone().unwrap_or_default(),
                offset,
                shape: layout.shape.clone(),
            });
            parts.push(Part { offset, first_scalar, layout });
        }
        let bytes = least_bytes.max(round_up(end, align));
        let shape = Arc::new(Shape::Struct { bytes, fields });
        Ok(Layout { bytes, align, scalars, parts: Parts::Struct(parts), shape })
    }

    /// The default value of an override expression that is a size. naga evaluates one only for a pipeline,
    /// so it is made the workgroup size of an empty entry point.
    pub fn override_size(&self, size: Expression, span: Span) -> Checked<u32> {
        let module = self.module;
        let mut bare = naga::Module {
            types: module.types.clone(),
            constants: module.constants.clone(),
            overrides: module.overrides.clone(),
            global_expressions: module.global_expressions.clone(),
            ..Default::default()
        };
        let size = bare.global_expressions.append(size, span);
        bare.entry_points.push(naga::EntryPoint {
            name: "size".into(),
            stage: naga::ShaderStage::Compute,
            early_depth_test: None,
            workgroup_size: [1; 3],
            workgroup_size_overrides: Some([Some(size), None, None]),
            function: naga::Function::default(),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        match process_overrides(&bare, self.info, None, &Default::default()) {
            Ok((evaluated, _)) => Ok(evaluated.entry_points[0].workgroup_size[0]),
            Err(PipelineConstantError::MissingValue(name)) => refuse(span, missing_default(&name)),
            Err(_) => refuse(span, "This size must be a whole number from 1 to 16384."),
        }
    }
}

pub fn missing_default(name: &str) -> String {
    format!("The override `{name}` needs a default value, because the host sets none.")
}
