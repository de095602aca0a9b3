//! Turns a host script into steps for a device.
//!
//! Rhai cannot wait, and WebGPU reads back asynchronously. So a script stops at each `read`, and starts
//! again from the top with the values read so far. It is deterministic, so it takes the same path.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rhai::{AST, Array, Dynamic, Engine, ImmutableString};

use crate::engine::{self, ScriptResult};
use crate::{Argument, BufferPlan, CasePlan, Parameter, Plan, Scalar, Signature, Value};

/// For each case, replays included.
const MAX_OPERATIONS: u64 = 5_000_000;
const MAX_STEPS: usize = 20_000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Step {
    Launch {
        kernel: usize,
        grid: [u32; 3],
        block: [u32; 3],
        arguments: Vec<Argument>,
    },
    Upload {
        host: usize,
        device: usize,
    },
    Download {
        device: usize,
        host: usize,
    },
    Copy {
        to: usize,
        from: usize,
    },
    Zero {
        buffer: usize,
    },
    Write {
        buffer: usize,
        offset: u64,
        bytes: [u8; 4],
    },
    /// Only an application keeps it.
    Frame,
    /// Always the last of a stretch. The script goes on after [`Script::answer`].
    Read {
        buffer: usize,
        offset: u64,
    },
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ScriptError {
    pub message: String,
    pub line: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
struct Buffer {
    index: usize,
    scalar: Scalar,
    elements: u64,
}

#[derive(Default)]
struct Recorder {
    answers: Vec<Value>,
    /// How many of the answers this pass has used.
    replayed: usize,
    steps: Vec<Step>,
    steps_so_far: usize,
}

pub(crate) struct Script<'a> {
    engine: Engine,
    ast: AST,
    case: &'a CasePlan,
    recorder: Rc<RefCell<Recorder>>,
}

impl<'a> Script<'a> {
    pub fn new(plan: &Plan, case: &'a CasePlan) -> Result<Self, ScriptError> {
        if plan.is_students_script && plan.script.is_empty() {
            let message = format!(
                "it must stand between `{}` and `*/`, and the code has no such comment",
                Plan::SCRIPT_OPENING
            );
            return Err(ScriptError { message, line: None });
        }
        let recorder = Rc::default();
        let engine = host_engine(plan, &recorder);
        let ast = engine
            .compile(&plan.script)
            .map_err(|error| ScriptError { message: error.0.to_string(), line: error.1.line() })?;
        Ok(Self { engine, ast, case, recorder })
    }

    /// The steps up to the next read, or to the end.
    pub fn next_stretch(&mut self) -> Result<Vec<Step>, ScriptError> {
        let mut scope = engine::scope(&self.case.parameters);
        for (index, &BufferPlan { ref name, scalar, elements, .. }) in self.case.buffers.iter().enumerate() {
            scope.push_constant(name.as_str(), Buffer { index, scalar, elements });
        }
        self.recorder.borrow_mut().replayed = 0;
        let ended = self.engine.run_ast_with_scope(&mut scope, &self.ast);
        let steps = std::mem::take(&mut self.recorder.borrow_mut().steps);
        match ended {
            Err(error) if !matches!(steps.last(), Some(Step::Read { .. })) => {
                let (message, line) = engine::explain(*error);
                Err(ScriptError { message, line })
            }
            _ => Ok(steps),
        }
    }

    pub fn answer(&mut self, value: Value) {
        self.recorder.borrow_mut().answers.push(value);
    }
}

impl Recorder {
    fn record(&mut self, step: Step) -> ScriptResult<()> {
        if self.replayed == self.answers.len() {
            self.steps_so_far += 1;
            if self.steps_so_far > MAX_STEPS {
                return Err(stop(format!("a case may make at most {MAX_STEPS} launches and transfers")));
            }
            self.steps.push(step);
        }
        Ok(())
    }

    fn read(&mut self, buffer: Buffer, index: i64) -> ScriptResult<Dynamic> {
        if let Some(&answer) = self.answers.get(self.replayed) {
            self.replayed += 1;
            return Ok(answer.into());
        }
        self.record(Step::Read { buffer: buffer.index, offset: buffer.offset(index)? })?;
        Err(stop("waiting for a read".into()))
    }
}

/// An error that `try` cannot catch.
fn stop(reason: String) -> Box<rhai::EvalAltResult> {
    rhai::EvalAltResult::ErrorTerminated(reason.into(), rhai::Position::NONE).into()
}

impl Buffer {
    fn offset(self, index: i64) -> ScriptResult<u64> {
        match u64::try_from(index) {
            Ok(index) if index < self.elements => Ok(index * Scalar::BYTES),
            _ => Err(format!("index {index} lies outside a buffer of {} elements", self.elements).into()),
        }
    }

    /// The indices of two buffers, of which one can be copied over the other.
    fn pair(self, other: Self) -> ScriptResult<(usize, usize)> {
        if (self.scalar, self.elements) != (other.scalar, other.elements) {
            return Err("a copy needs buffers of one type and size".into());
        }
        Ok((self.index, other.index))
    }
}

fn host_engine(plan: &Plan, recorder: &Rc<RefCell<Recorder>>) -> Engine {
    let mut engine = engine::engine();
    let operations = Cell::new(0);
    engine.register_type_with_name::<Buffer>("buffer").on_progress(move |_| {
        operations.set(operations.get() + 1);
        (operations.get() > MAX_OPERATIONS)
            .then(|| format!("the script is still running after {MAX_OPERATIONS} steps").into())
    });

    macro_rules! step {
        ($name:literal, |$($argument:ident: $type:ty),*| $step:expr) => {
            let recorder = Rc::clone(recorder);
            engine.register_fn($name, move |$($argument: $type),*| -> ScriptResult<()> {
                let step = $step;
                recorder.borrow_mut().record(step)
            });
        };
    }
    let (kernels, may_write) = (plan.kernels.clone(), !plan.is_students_script);
    step!("launch", |name: ImmutableString, grid: Dynamic, block: Dynamic, arguments: Array| {
        launch(&kernels, &name, grid, block, &arguments)?
    });
    step!("upload", |buffer: Buffer| Step::Upload { host: buffer.index, device: buffer.index });
    step!("upload", |to: Buffer, from: Buffer| {
        to.pair(from).map(|(device, host)| Step::Upload { host, device })?
    });
    step!("download", |buffer: Buffer| Step::Download { device: buffer.index, host: buffer.index });
    step!("download", |to: Buffer, from: Buffer| {
        to.pair(from).map(|(host, device)| Step::Download { device, host })?
    });
    step!("copy", |to: Buffer, from: Buffer| to.pair(from).map(|(to, from)| Step::Copy { to, from })?);
    let framer = Rc::clone(recorder);
    engine.register_fn("frame", move || framer.borrow_mut().record(Step::Frame));
    step!("zero", |buffer: Buffer| Step::Zero { buffer: buffer.index });
    step!("write", |buffer: Buffer, index: i64, value: Dynamic| {
        may_write.then_some(()).ok_or("`write` is not offered here: results must come from kernels")?;
        let bytes = buffer
            .scalar
            .try_encode(engine::number(&value).ok_or("only a number can be written")?.to_f64())?;
        Step::Write { buffer: buffer.index, offset: buffer.offset(index)?, bytes }
    });
    let recorder = Rc::clone(recorder);
    engine.register_fn("read", move |buffer: Buffer, index: i64| recorder.borrow_mut().read(buffer, index));
    engine
}

fn launch(
    kernels: &[Signature],
    name: &str,
    grid: Dynamic,
    block: Dynamic,
    given: &[Dynamic],
) -> Result<Step, String> {
    let kernel = kernels.iter().position(|kernel| kernel.name == name);
    let kernel = kernel.ok_or_else(|| format!("the exercise declares no kernel `{name}`"))?;
    let parameters = &kernels[kernel].parameters;
    if given.len() != parameters.len() {
        return Err(format!("`{name}` takes {} arguments, not {}", parameters.len(), given.len()));
    }
    let arguments: Vec<_> = parameters.iter().zip(given).map(argument).collect::<Result<_, _>>()?;
    Ok(Step::Launch { kernel, grid: shape("grid", grid)?, block: shape("block", block)?, arguments })
}

fn argument((parameter, given): (&Parameter, &Dynamic)) -> Result<Argument, String> {
    let (name, scalar) = (&parameter.name, parameter.scalar);
    if parameter.is_buffer() {
        let buffer = given.clone().try_cast::<Buffer>().filter(|buffer| buffer.scalar == scalar);
        let buffer = buffer.ok_or_else(|| format!("`{name}` takes a buffer of `{}`", scalar.wgsl_name()))?;
        Ok(Argument::Buffer(buffer.index))
    } else {
        let value = engine::number(given).ok_or_else(|| format!("`{name}` takes a number"))?;
        scalar.try_encode(value.to_f64()).map(Argument::Number).map_err(|why| format!("for `{name}`, {why}"))
    }
}

fn shape(what: &str, given: Dynamic) -> Result<[u32; 3], String> {
    let problem = || format!("a {what} is one to three whole numbers, each at least 1");
    let axes = given.clone().into_array().unwrap_or_else(|_| vec![given]);
    if !(1..=3).contains(&axes.len()) {
        return Err(problem());
    }
    let mut shape = [1; 3];
    for (length, axis) in shape.iter_mut().zip(axes) {
        let given = axis.as_int().ok().and_then(|length| u32::try_from(length).ok());
        *length = given.filter(|&length| length > 0).ok_or_else(problem)?;
    }
    Ok(shape)
}
