//! What an entry point asks of the host, held to WebGPU's default limits.

use naga::{AddressSpace, GlobalVariable, Handle, Span, StorageAccess, TypeInner};

use super::Shader;
use super::layout::{Layouts, round_up};
use super::source::{Checked, refuse};
use super::usage::Usage;
use super::wording::type_name;
use crate::ir::FunctionId;
use crate::module::{BindingAccess, BindingLayout, Kernel, Member, Param, ParamKind};

const MAX_WORKGROUP_SIZE: [u32; 3] = [256, 256, 64];
const MAX_INVOCATIONS: u64 = 256;
const MAX_WORKGROUP_BYTES: u32 = 16 << 10;
const MAX_GROUPS: u32 = 4;
const MAX_BINDINGS: u32 = 1000;

struct BufferLimits {
    kind: &'static str,
    count: usize,
    bytes: u32,
}

const UNIFORM: BufferLimits = BufferLimits { kind: "uniform", count: 12, bytes: 64 << 10 };
const STORAGE: BufferLimits = BufferLimits { kind: "storage", count: 8, bytes: 128 << 20 };

pub fn workgroup_size_rule(entry: &str) -> String {
    let [x, y, z] = MAX_WORKGROUP_SIZE;
    format!(
        "The workgroup of `{entry}` must have 1 to {MAX_INVOCATIONS} invocations, and at most {x}, {y} and {z} \
         along x, y and z. These are WebGPU's default limits."
    )
}

pub struct Interface {
    pub index: usize,
    /// Of the entry point's name.
    pub span: Span,
    pub usage: Usage,
    pub workgroup_size: [u32; 3],
    /// In order of group and binding.
    pub bindings: Vec<(Handle<GlobalVariable>, Param)>,
}

impl Interface {
    pub fn new(shader: &Shader, layouts: &Layouts, index: usize, span: Span) -> Checked<Self> {
        let module = shader.module;
        let entry = &module.entry_points[index];
        let mut workgroup_size = entry.workgroup_size;
        for (size, expression) in
            workgroup_size.iter_mut().zip(entry.workgroup_size_overrides.unwrap_or_default())
        {
            if let Some(expression) = expression {
                *size = layouts.override_size(module.global_expressions[expression].clone(), span)?;
            }
        }
        let invocations: u64 = workgroup_size.iter().map(|&size| u64::from(size)).product();
        if invocations > MAX_INVOCATIONS
            || workgroup_size.iter().zip(MAX_WORKGROUP_SIZE).any(|(&size, most)| size > most)
        {
            return refuse(span, workgroup_size_rule(&entry.name));
        }

        let usage = Usage::new(module, &entry.function, &shader.usages)?;
        let mut globals: Vec<_> = usage.globals.iter().copied().collect();
        globals.sort_by_key(|&global| module.global_variables[global].binding);
        let mut interface = Self { index, span, usage, workgroup_size, bindings: Vec::new() };
        let mut workgroup_bytes = 0u32;
        for global in globals {
            let (variable, span) =
                (&module.global_variables[global], module.global_variables.get_span(global));
            let name = variable.name.as_deref().unwrap_or_default();
            match variable.space {
                AddressSpace::Private => {}
                AddressSpace::WorkGroup => {
                    workgroup_bytes =
                        workgroup_bytes.saturating_add(round_up(layouts.of(variable.ty)?.bytes, 16));
                    if workgroup_bytes > MAX_WORKGROUP_BYTES {
                        let message = format!(
                            "With `{name}`, `{}` uses {workgroup_bytes} bytes of workgroup memory. WebGPU's \
                             default limit is {MAX_WORKGROUP_BYTES}.",
                            entry.name
                        );
                        return refuse(span, message);
                    }
                }
                AddressSpace::Uniform => interface.bind(module, layouts, global, BindingAccess::Uniform)?,
                AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                    interface.bind(module, layouts, global, BindingAccess::ReadWrite)?;
                }
                AddressSpace::Storage { .. } => {
                    interface.bind(module, layouts, global, BindingAccess::Read)?
                }
                _ => {
                    let message =
                        format!("`{name}` is not a buffer. The simulator has no textures or samplers.");
                    return refuse(span, message);
                }
            }
        }
        Ok(interface)
    }

    fn bind(
        &mut self,
        module: &naga::Module,
        layouts: &Layouts,
        global: Handle<GlobalVariable>,
        access: BindingAccess,
    ) -> Checked<()> {
        let (variable, span) = (&module.global_variables[global], module.global_variables.get_span(global));
        let name = variable.name.as_deref().unwrap_or_default();
        let Some(naga::ResourceBinding { group, binding }) =
            variable.binding.filter(|slot| slot.group < MAX_GROUPS && slot.binding < MAX_BINDINGS)
        else {
            let message =
                format!("`{name}` needs a group below {MAX_GROUPS} and a binding below {MAX_BINDINGS}.");
            return refuse(span, message);
        };
        let is_uniform = |space| space == AddressSpace::Uniform;
        let BufferLimits { kind, count, bytes } = if is_uniform(variable.space) { UNIFORM } else { STORAGE };
        let alike = self.bindings.iter().filter(|(other, _)| {
            is_uniform(module.global_variables[*other].space) == is_uniform(variable.space)
        });
        if alike.count() == count {
            return refuse(
                span,
                format!("`{name}` is one too many: WebGPU's default limit is {count} {kind} buffers."),
            );
        }
        let layout = layouts.of(variable.ty)?;
        if layout.bytes > bytes {
            return refuse(
                span,
                format!("`{name}` is larger than a {kind} buffer can be, which is {bytes} bytes."),
            );
        }
        let param = Param {
            name: variable.name.clone(),
            type_name: Some(type_name(module, variable.ty)),
            bytes: 8,
            kind: ParamKind::Binding { group, binding, access, layout: binding_layout(module, variable.ty) },
            offset: 8 * self.bindings.len() as u32,
            target: Some(layout.shape.clone()),
        };
        self.bindings.push((global, param));
        Ok(())
    }

    pub fn into_kernel(self, shader: &Shader, function: FunctionId) -> Kernel {
        let name = &shader.module.entry_points[self.index].name;
        Kernel {
            symbol: name.clone(),
            name: name.clone(),
            line: shader.source.line(self.span),
            params: self.bindings.into_iter().map(|(_, param)| param).collect(),
            workgroup_size: Some(self.workgroup_size),
            max_threads: None,
            function,
        }
    }
}

fn binding_layout(module: &naga::Module, ty: Handle<naga::Type>) -> BindingLayout {
    match module.types[ty].inner {
        TypeInner::Array { base, stride, .. } => {
            let scalar = match module.types[base].inner {
                TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) | TypeInner::Vector { scalar, .. } => {
                    scalar
                }
                _ => return BindingLayout::Other,
            };
            let scalar = match scalar {
                naga::Scalar::F32 => "f32",
                naga::Scalar::U32 => "u32",
                naga::Scalar::I32 => "i32",
                _ => return BindingLayout::Other,
            };
            BindingLayout::Array { scalar: scalar.into(), stride }
        }
        TypeInner::Struct { ref members, .. } => {
            let member = |member: &naga::StructMember| Member {
                name: member.name.clone().unwrap_or_default(),
                type_name: type_name(module, member.ty),
                offset: member.offset,
            };
            BindingLayout::Struct(members.iter().map(member).collect())
        }
        _ => BindingLayout::Other,
    }
}
