//! Runs naga's validator with a browser's rules.

use naga::proc::{TypeResolution, any_statement};
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{
    AddressSpace, Block, Expression, Function, GatherMode, Module, ResourceBinding, Scalar, Span, Statement,
    TypeInner,
};

use super::source::{Checked, Source, refuse};
use super::wording;

pub fn validate(source: &Source, module: &Module) -> Checked<ModuleInfo> {
    // Uniformity is checked apart, and Chromium lets a uniform buffer have a storage buffer's layout.
    let flags =
        ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY - ValidationFlags::STRUCT_LAYOUTS;
    let capabilities = Capabilities::default()
        | Capabilities::SUBGROUP
        | Capabilities::SHADER_FLOAT16
        | Capabilities::TEXTURE_EXTERNAL;
    let checked = &stand_in(module);
    let info = Validator::new(flags, capabilities)
        .validate(checked)
        .map_err(|error| wording::validation_error(source, checked, &error))?;
    for (handle, function) in module.functions.iter() {
        check_hidden(module, function, &info[handle])?;
    }
    for (index, entry) in module.entry_points.iter().enumerate() {
        check_hidden(module, &entry.function, info.get_entry_point(index))?;
    }

    Ok(info)
}

/// The variable that a parameter could point to, if it is a pointer that naga cannot pass.
fn stand_in_for(module: &Module, parameter: &naga::FunctionArgument) -> Option<naga::GlobalVariable> {
    let TypeInner::Pointer { base, space } = module.types[parameter.ty].inner else { return None };
    let binding = match space {
        AddressSpace::Uniform | AddressSpace::Storage { .. } => {
            Some(ResourceBinding { group: u32::MAX, binding: module.global_variables.len() as u32 })
        }
        AddressSpace::WorkGroup => None,
        _ => return None,
    };
    let (name, memory_decorations) = (parameter.name.clone(), naga::MemoryDecorations::empty());
    Some(naga::GlobalVariable { name, space, binding, ty: base, init: None, memory_decorations })
}

/// A copy without two things that naga wrongly refuses: parameters that point to buffers or workgroup memory,
/// which become variables, and signed lane numbers. Every expression keeps its handle and its type.
fn stand_in(module: &Module) -> Module {
    let is_wide = |parameter| stand_in_for(module, parameter).is_some();
    let removed: Vec<Vec<bool>> = module
        .functions
        .iter()
        .map(|(_, function)| function.arguments.iter().map(is_wide).collect())
        .collect();
    let mut copy = module.clone();
    for (handle, function) in module.functions.iter() {
        let mut kept = Vec::new();
        let mut replacements = Vec::new();
        for parameter in &function.arguments {
            replacements.push(match stand_in_for(&copy, parameter) {
                Some(variable) => {
                    let span = module.functions.get_span(handle);
                    Expression::GlobalVariable(copy.global_variables.append(variable, span))
                }
                None => {
                    kept.push(parameter.clone());
                    Expression::FunctionArgument(kept.len() as u32 - 1)
                }
            });
        }
        let function = &mut copy.functions[handle];
        function.arguments = kept;
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::FunctionArgument(index) = *expression {
                *expression = replacements[index as usize].clone();
            }
        }
        remove_arguments(&mut function.body, &removed);
    }
    copy.entry_points.iter_mut().for_each(|entry| remove_arguments(&mut entry.function.body, &removed));
    copy
}

fn remove_arguments(block: &mut Block, removed: &[Vec<bool>]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Call { function, arguments, .. } => {
                let mut is_removed = removed[function.index()].iter();
                arguments.retain(|_| is_removed.next() != Some(&true));
            }
            Statement::SubgroupGather { mode, .. } => *mode = GatherMode::BroadcastFirst,
            Statement::Block(inner) => remove_arguments(inner, removed),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                remove_arguments(first, removed);
                remove_arguments(second, removed);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| remove_arguments(&mut case.body, removed));
            }
            _ => {}
        }
    }
}

/// Checks the arguments that the validator was not shown.
fn check_hidden(module: &Module, caller: &Function, info: &FunctionInfo) -> Checked<()> {
    let mut outcome = Ok(());
    any_statement(&caller.body, &mut |statement| {
        if let Statement::SubgroupGather { mode, .. } = *statement {
            outcome = check_lane(module, caller, info, mode);
            return outcome.is_err();
        }
        let Statement::Call { function, arguments, .. } = statement else { return false };
        let callee = &module.functions[*function];
        let name = callee.name.as_deref().unwrap_or_default();
        let span_of = |argument| caller.expressions.get_span(argument);
        if arguments.len() != callee.arguments.len() {
            let span = Span::total_span(arguments.iter().copied().map(span_of));
            outcome = refuse(span, wording::argument_count(name, callee.arguments.len(), arguments.len()));
        }
        for (index, (&argument, parameter)) in arguments.iter().zip(&callee.arguments).enumerate() {
            if !module.compare_types(&info[argument].ty, &TypeResolution::Handle(parameter.ty)) {
                outcome =
                    refuse(span_of(argument), wording::argument_type(module, name, index, parameter.ty));
            }
        }
        outcome.is_err()
    });
    outcome
}

fn check_lane(module: &Module, function: &Function, info: &FunctionInfo, mode: GatherMode) -> Checked<()> {
    use GatherMode::*;
    let (Broadcast(lane) | QuadBroadcast(lane) | Shuffle(lane) | ShuffleUp(lane) | ShuffleDown(lane)
    | ShuffleXor(lane)) = mode
    else {
        return Ok(());
    };
    let is_constant = matches!(function.expressions[lane], Expression::Literal(_) | Expression::Constant(_));
    let span = function.expressions.get_span(lane);
    match info[lane].ty.inner_with(&module.types) {
        _ if !is_constant && matches!(mode, Broadcast(_) | QuadBroadcast(_)) => {
            refuse(span, "A broadcast's lane must be a constant. `subgroupShuffle` takes any lane.")
        }
        TypeInner::Scalar(Scalar::U32) => Ok(()),
        TypeInner::Scalar(Scalar::I32) if is_constant || matches!(mode, Shuffle(_)) => Ok(()),
        _ => refuse(span, "This must be a `u32`."),
    }
}
