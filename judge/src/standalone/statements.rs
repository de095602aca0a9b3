//! The host's steps as statements of C, which call the functions of `program.cu` or `program.c`.

use warpschool_api::Language;

use crate::execute::script::Step;
use crate::{Argument, BufferPlan, CasePlan, Parameter, Plan, Scalar, Signature};

/// The longest run of statements that is looked for as a loop's body.
const MAX_LOOP_STATEMENTS: usize = 64;

pub(super) struct Writer<'a> {
    pub plan: &'a Plan,
    pub case: &'a CasePlan,
    pub language: Language,
}

/// The prefix keeps a buffer from hiding a kernel of the same name.
pub(super) fn variable(buffer: &BufferPlan) -> String {
    format!("buffer_{}", buffer.name)
}

impl Writer<'_> {
    /// The call of a program exercise's function, with buffers in host memory.
    pub fn call(&self) -> Vec<String> {
        let Signature { name, parameters } = &self.plan.kernels[0];
        let argument = |Parameter { name, scalar, .. }: &Parameter| match self
            .case
            .buffers
            .iter()
            .find(|buffer| buffer.name == *name)
        {
            Some(buffer) => format!("({}*){}.host", scalar.c_name(), variable(buffer)),
            None => literal(*scalar, scalar.encode(self.case.parameters[name].to_f64())),
        };
        vec![format!("{name}({});", parameters.iter().map(argument).collect::<Vec<_>>().join(", "))]
    }

    pub fn steps(&self, steps: &[Step]) -> Vec<String> {
        let buffers = self.case.buffers.iter();
        let mut lines: Vec<_> =
            buffers.map(|buffer| format!("ws_allocate(&{});", variable(buffer))).collect();
        if steps.iter().any(|step| matches!(step, Step::Read { .. })) {
            lines.push(
                "// The host script decides from the values that it reads. This is the path that it took"
                    .into(),
            );
            lines.push(
                "// on the simulator, with the kernels as they were when this file was written.".into(),
            );
        }
        lines.extend(with_loops(&steps.iter().filter_map(|step| self.statement(step)).collect::<Vec<_>>()));
        lines.extend(self.case.buffers.iter().map(|buffer| format!("ws_free(&{});", variable(buffer))));
        lines
    }

    fn statement(&self, step: &Step) -> Option<String> {
        let name = |index: usize| variable(&self.case.buffers[index]);
        Some(match *step {
            Step::Launch { kernel, grid, block, ref arguments } => {
                self.launch(&self.plan.kernels[kernel], grid, block, arguments)
            }
            Step::Upload { host, device } => format!("ws_upload(&{}, &{});", name(device), name(host)),
            Step::Download { device, host } => format!("ws_download(&{}, &{});", name(host), name(device)),
            Step::Copy { to, from } if to != from => format!("ws_copy(&{}, &{});", name(to), name(from)),
            Step::Zero { buffer } => format!("ws_zero(&{});", name(buffer)),
            Step::Write { buffer, offset, bytes } => {
                let (index, bits) = (offset / Scalar::BYTES, u32::from_le_bytes(bytes));
                let value = literal(self.case.buffers[buffer].scalar, bytes);
                format!("ws_write(&{}, {index}, {bits:#x}u); // {value}", name(buffer))
            }
            Step::Read { buffer, offset } => {
                format!("ws_read(&{}, {});", name(buffer), offset / Scalar::BYTES)
            }
            Step::Copy { .. } | Step::Frame => return None,
        })
    }

    fn launch(&self, kernel: &Signature, grid: [u32; 3], block: [u32; 3], arguments: &[Argument]) -> String {
        let is_cuda = self.language == Language::Cuda;
        let argument = |(&Parameter { scalar, .. }, &argument): (&Parameter, &Argument)| match argument {
            Argument::Buffer(index) if is_cuda => format!("{}.device", variable(&self.case.buffers[index])),
            Argument::Buffer(index) => format!("WS_BUFFER({})", variable(&self.case.buffers[index])),
            Argument::Number(bytes) if is_cuda => literal(scalar, bytes),
            Argument::Number(bytes) => format!("WS_NUMBER({}, {})", scalar.c_name(), literal(scalar, bytes)),
        };
        let list = kernel.parameters.iter().zip(arguments).map(argument).collect::<Vec<_>>().join(", ");
        let [grid, block] = [grid, block].map(|[x, y, z]| match (is_cuda, y, z) {
            (true, 1, 1) => x.to_string(),
            (true, ..) => format!("dim3({x}, {y}, {z})"),
            (false, ..) => format!("WS_SHAPE({x}, {y}, {z})"),
        });
        let name = &kernel.name;
        if is_cuda {
            format!("{name}<<<{grid}, {block}>>>({list}); ws_check_launch();")
        } else {
            format!("ws_launch(\"{name}\", {grid}, {block}, (ws_argument[]){{{list}, {{0, NULL}}}});")
        }
    }
}

fn literal(scalar: Scalar, bytes: [u8; 4]) -> String {
    match (scalar, scalar.decode(bytes)) {
        (Scalar::I32, value) => value.to_string(),
        (Scalar::U32, value) => format!("{value}u"),
        (Scalar::F32, value) if value.is_nan() => "NAN".into(),
        (Scalar::F32, value) if value.is_infinite() => value.to_string().replace("inf", "INFINITY"),
        (Scalar::F32, value) => format!("{:?}f", value as f32),
    }
}

/// Turns statements that repeat back into loops.
fn with_loops(mut statements: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    while let [first, ..] = statements {
        let repeats = |length: usize| {
            statements.chunks(length).take_while(|each| *each == &statements[..length]).count()
        };
        let lengths = (1..=MAX_LOOP_STATEMENTS.min(statements.len())).rev();
        let (length, count) = lengths
            .map(|length| (length, repeats(length)))
            .max_by_key(|&(length, count)| length * (count - 1))
            .unwrap_or((1, 1));
        if count == 1 {
            lines.push(first.clone());
        } else {
            lines.push(format!("for (int ws_turn = 0; ws_turn < {count}; ws_turn++) {{"));
            lines.extend(with_loops(&statements[..length]).iter().map(|line| format!("    {line}")));
            lines.push("}".into());
        }
        statements = &statements[length * count..];
    }
    lines
}
