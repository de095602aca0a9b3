//! Checks that the student's kernels can be called as the exercise calls them, and says plainly why not.

use warpschool_api::{Diagnostic, Language, Span};
use warpschool_simulator::{BindingAccess, BindingLayout, Kernel, Member, Module, Param, ParamKind};

use crate::{DeviceError, Parameter, Passing, Scalar, Signature};

pub(super) fn find_kernel<'a>(
    module: &'a Module,
    language: Language,
    signature: &Signature,
) -> Result<&'a Kernel, DeviceError> {
    let Some(kernel) = module.kernel(&signature.name) else {
        return Err(rejection(None, missing(module, language, signature)));
    };
    let fit = match language {
        Language::Wgsl => kernel.params.iter().try_for_each(|param| check_binding(param, signature)),
        Language::Cuda | Language::OpenCl => check_parameters(&kernel.params, language, signature)
            .map_err(|problem| format!("{problem} Declare it as `{}`.", signature.heading(language))),
    };
    fit.map(|()| kernel).map_err(|problem| rejection(kernel.line, problem))
}

pub(super) fn check_workgroup_size(kernel: &Kernel, block: [u32; 3]) -> Result<(), DeviceError> {
    let axes = |shape: [u32; 3]| {
        let used = shape.iter().rposition(|&length| length != 1).unwrap_or(0);
        shape[..=used].iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
    };
    match kernel.workgroup_size {
        Some(size) if size != block => {
            let (name, size, block) = (&kernel.name, axes(size), axes(block));
            let problem = format!(
                "`{name}` declares the workgroup size ({size}), but the exercise launches ({block})."
            );
            Err(rejection(kernel.line, problem))
        }
        _ => Ok(()),
    }
}

fn rejection(line: Option<u32>, message: String) -> DeviceError {
    let span = line.map(|line| Span { line, column: 1, end_line: line + 1, end_column: 1 });
    DeviceError::Rejected(vec![Diagnostic { span, ..Diagnostic::error(message) }])
}

fn missing(module: &Module, language: Language, signature: &Signature) -> String {
    let names: Vec<_> = module.kernels().iter().take(5).map(|kernel| format!("`{}`", kernel.name)).collect();
    let found = if names.is_empty() { "no kernel".into() } else { format!("only {}", names.join(", ")) };
    let attribute = if language == Language::Wgsl { "@compute @workgroup_size(…) " } else { "" };
    let (name, heading) = (&signature.name, signature.heading(language));
    format!("The exercise launches `{name}`, but the code has {found}. Declare it as `{attribute}{heading}`.")
}

fn check_parameters(params: &[Param], language: Language, signature: &Signature) -> Result<(), String> {
    let (name, wanted) = (&signature.name, &signature.parameters);
    if params.len() != wanted.len() {
        let plural = if params.len() == 1 { "" } else { "s" };
        return Err(format!(
            "`{name}` has {} parameter{plural}, but the exercise passes {}.",
            params.len(),
            wanted.len()
        ));
    }
    let names: Vec<_> = params.iter().filter_map(|param| param.name.as_deref()).collect();
    if is_reordered(&names, wanted.iter()) {
        return Err(format!(
            "The parameters of `{name}` are in another order than the exercise passes them."
        ));
    }
    for (number, (param, wanted)) in (1..).zip(params.iter().zip(wanted)) {
        let has_the_size = match (wanted.passing, wanted.scalar, &param.kind) {
            (Passing::Number, Scalar::F32, ParamKind::Float) => param.bytes == 4,
            (Passing::Number, Scalar::I32 | Scalar::U32, ParamKind::Integer) => param.bytes == 4,
            (Passing::Number, ..) => false,
            // Without debug data a pointer looks like any other 64-bit integer.
            (.., ParamKind::Integer) => param.bytes == 8 && param.type_name.is_none(),
            (.., kind) => matches!(kind, ParamKind::Pointer),
        };
        if !has_the_size
            || param.type_name.as_deref().is_some_and(|name| is_other_c_type(name, wanted.scalar))
        {
            let is =
                param.type_name.as_ref().map_or("has another type".into(), |name| format!("is `{name}`"));
            let passes = wanted.declaration(language);
            return Err(format!("Parameter {number} of `{name}` {is}, but the exercise passes `{passes}`."));
        }
    }
    Ok(())
}

/// Any names will do, but the exercise's own names in another order are surely a slip.
fn is_reordered<'a>(names: &[&str], wanted: impl Iterator<Item = &'a Parameter>) -> bool {
    let wanted: Vec<&str> = wanted.map(|parameter| parameter.name.as_str()).collect();
    names.len() == wanted.len() && names != wanted && wanted.iter().all(|name| names.contains(name))
}

/// Vectors, structs and aliases may well hold the right scalar, so only the built-in names are judged.
fn is_other_c_type(type_name: &str, scalar: Scalar) -> bool {
    type_name.split([' ', '*']).any(|word| match word {
        "double" | "char" | "short" | "long" | "bool" => true,
        "float" => scalar != Scalar::F32,
        "int" | "unsigned" | "uint" => scalar == Scalar::F32,
        _ => false,
    })
}

fn is_wgsl_type(type_name: &str, scalar: Scalar) -> bool {
    match scalar {
        Scalar::F32 => type_name == "f32",
        Scalar::I32 | Scalar::U32 => ["i32", "u32", "atomic<i32>", "atomic<u32>"].contains(&type_name),
    }
}

fn check_binding(param: &Param, signature: &Signature) -> Result<(), String> {
    let ParamKind::Binding { group, binding, access, layout } = &param.kind else { return Ok(()) };
    let name = param.name.as_deref().unwrap_or("a resource");
    let (binding, buffers) = (*binding as usize, signature.buffers().count());
    let is_uniform = matches!(access, BindingAccess::Uniform);
    let has_numbers = signature.numbers().next().is_some();
    if *group != 0 || binding > buffers || (binding == buffers && !has_numbers) {
        let mut bound: Vec<_> = signature.buffers().map(|buffer| format!("`{}`", buffer.name)).collect();
        bound.extend(has_numbers.then(|| "the uniform".into()));
        return Err(format!(
            "`{name}` is at `@group({group}) @binding({binding})`, where the exercise binds nothing. \
             In group 0, from binding 0 on, it binds {}.",
            bound.join(", ")
        ));
    }
    if let Some(own) =
        signature.buffers().position(|buffer| buffer.name == name).filter(|&own| own != binding)
    {
        return Err(format!(
            "`{name}` is at `@binding({binding})`, but the exercise binds it at `@binding({own})`."
        ));
    }
    let Some(buffer) = signature.buffers().nth(binding) else {
        if is_uniform && holds_numbers(param, layout, signature) {
            return Ok(());
        }
        let member = |number: &Parameter| format!("{}: {}", number.name, number.scalar.wgsl_name());
        let members = signature.numbers().map(member).collect::<Vec<_>>().join(", ");
        return Err(format!(
            "`{name}` does not match the numbers at `@binding({binding})`. \
             Declare `struct Params {{ {members} }}` and `var<uniform> params: Params`."
        ));
    };
    if matches!(layout, BindingLayout::Array { scalar, .. } if !is_uniform && is_wgsl_type(scalar, buffer.scalar))
    {
        return Ok(());
    }
    let access = if buffer.passing == Passing::Buffer { "read_write" } else { "read" };
    Err(format!(
        "`{name}` does not match the buffer at `@binding({binding})`. Declare it as `var<storage, {access}> {}: array<{}>`.",
        buffer.name,
        buffer.scalar.wgsl_name()
    ))
}

fn holds_numbers(param: &Param, layout: &BindingLayout, signature: &Signature) -> bool {
    let numbers: Vec<&Parameter> = signature.numbers().collect();
    let BindingLayout::Struct(members) = layout else {
        let type_name = param.type_name.as_deref().unwrap_or_default();
        return matches!(numbers[..], [only] if is_wgsl_type(type_name, only.scalar));
    };
    let is_in_place = |(slot, member): (usize, &Member)| {
        let scalars = numbers.get(slot).map_or(vec![Scalar::F32, Scalar::U32], |number| vec![number.scalar]);
        member.offset as usize == 4 * slot
            && scalars.into_iter().any(|scalar| is_wgsl_type(&member.type_name, scalar))
    };
    let names: Vec<_> = members.iter().take(numbers.len()).map(|member| member.name.as_str()).collect();
    (numbers.len()..=numbers.len().next_multiple_of(4)).contains(&members.len())
        && members.iter().enumerate().all(is_in_place)
        && !is_reordered(&names, signature.numbers())
}
