//! Reads the comments that tell the playground how to run a shader. docs/playground.md describes them.

use warpschool_api::{BufferView, Diagnostic, Number, Span};
use warpschool_judge::Scalar;
use warpschool_simulator::{BindingAccess, BindingLayout, Kernel, Module, Param, ParamKind};

const USUAL_LENGTH: usize = 256;
/// The numbers in all buffers together: 64 MB.
const MAX_NUMBERS: usize = 16 << 20;
/// WebGPU's limit on each axis.
const MAX_WORKGROUPS: u32 = 65_535;
const MAX_DISPATCHES: usize = 256;

pub struct Setup<'a> {
    pub buffers: Vec<Buffer<'a>>,
    pub dispatches: Vec<Dispatch<'a>>,
}

pub struct Dispatch<'a> {
    pub kernel: &'a Kernel,
    pub workgroups: [u32; 3],
}

pub struct Buffer<'a> {
    pub name: &'a str,
    type_name: &'a str,
    pub group: u32,
    pub binding: u32,
    pub access: BindingAccess,
    layout: &'a BindingLayout,
    pub bytes: Vec<u8>,
}

impl<'a> Setup<'a> {
    pub fn read(source: &str, module: &'a Module) -> Result<Self, Diagnostic> {
        let mut setup = Self { buffers: Vec::new(), dispatches: Vec::new() };
        for buffer in module.kernels().iter().flat_map(|kernel| &kernel.params).filter_map(Buffer::of) {
            if setup.buffers.iter().all(|known| known.name != buffer.name) {
                setup.buffers.push(buffer);
            }
        }
        for (line, text) in (1..).zip(source.lines()) {
            let Some(comment) = text.trim_start_matches('\u{feff}').trim().strip_prefix("//") else {
                continue;
            };
            let comment = comment.replace('=', " = ").replace(',', " ");
            match &comment.split_whitespace().collect::<Vec<_>>()[..] {
                ["@buffer", words @ ..] => setup.fill_buffer(words),
                ["@dispatch", words @ ..] => setup.add_dispatch(words, module),
                _ => Ok(()),
            }
            .map_err(|message| {
                let span =
                    Span { line, column: 1, end_line: line, end_column: text.chars().count() as u32 + 1 };
                Diagnostic { span: Some(span), ..Diagnostic::error(message) }
            })?;
        }
        if setup.dispatches.is_empty() {
            setup.dispatches =
                module.kernels().iter().map(|kernel| Dispatch { kernel, workgroups: [1; 3] }).collect();
        }
        if setup.dispatches.is_empty() {
            return Err(Diagnostic::error("There is nothing to run: no function is marked `@compute`."));
        }
        Ok(setup)
    }

    /// The indices of the buffers that a kernel binds, in the order of its parameters.
    pub fn bound_by(&self, kernel: &Kernel) -> impl Iterator<Item = usize> {
        let index =
            |param: &Param| self.buffers.iter().position(|buffer| Some(buffer.name) == param.name.as_deref());
        kernel.params.iter().filter_map(index)
    }

    fn fill_buffer(&mut self, words: &[&str]) -> Result<(), String> {
        const FORMS: &str = "Write `@buffer NAME LENGTH`, then `indices` or `random` if you like, or `@buffer NAME = 1, 2, 3`.";
        let (name, words) = words.split_first().ok_or(FORMS)?;
        let taken: usize = self.buffers.iter().map(|buffer| buffer.bytes.len() / 4).sum();
        let buffer = self.buffers.iter_mut().find(|buffer| buffer.name == *name);
        let buffer = buffer.ok_or_else(|| format!("No entry point uses a buffer named `{name}`."))?;
        let length = |word: &str| match word.parse::<usize>() {
            Ok(length @ 1..) if length <= MAX_NUMBERS.saturating_sub(taken) => Ok(length),
            _ => Err(format!(
                "`{word}` is no length: a buffer holds at least one number, and all together 64 MB."
            )),
        };
        match words {
            ["=", values @ ..] if !values.is_empty() => buffer.fill(values.len(), |index, _| {
                values[index].parse().map_err(|_| format!("`{}` is not a number.", values[index]))
            }),
            [count] => buffer.fill(length(count)?, |_, _| Ok(0.0)),
            [count, "indices"] => buffer.fill(length(count)?, |index, _| Ok(index as f64)),
            [count, "random"] => {
                let mut random =
                    fastrand::Rng::with_seed(u64::from(buffer.group) << 32 | u64::from(buffer.binding));
                buffer.fill(length(count)?, |_, scalar| {
                    Ok(if scalar == Scalar::F32 { random.f32().into() } else { random.u8(..).into() })
                })
            }
            _ => Err(FORMS.into()),
        }
    }

    fn add_dispatch(&mut self, words: &[&str], module: &'a Module) -> Result<(), String> {
        let form = "Write `@dispatch NAME`, then up to three counts of workgroups.";
        let (name, counts) = words.split_first().filter(|(_, counts)| counts.len() <= 3).ok_or(form)?;
        let kernel =
            module.kernel(name).ok_or_else(|| format!("No `@compute` function is named `{name}`."))?;
        let mut workgroups = [1; 3];
        for (axis, count) in workgroups.iter_mut().zip(counts) {
            let parsed = count.parse().ok().filter(|count| (1..=MAX_WORKGROUPS).contains(count));
            *axis = parsed.ok_or_else(|| format!("`{count}` is no count from 1 to {MAX_WORKGROUPS}."))?;
        }
        if self.dispatches.len() == MAX_DISPATCHES {
            return Err(format!("There may be {MAX_DISPATCHES} dispatches at most."));
        }
        self.dispatches.push(Dispatch { kernel, workgroups });
        Ok(())
    }
}

impl<'a> Buffer<'a> {
    fn of(param: &'a Param) -> Option<Self> {
        let ParamKind::Binding { group, binding, access, ref layout } = param.kind else { return None };
        let (name, type_name) = (param.name.as_deref()?, param.type_name.as_deref()?);
        Some(Self { name, type_name, group, binding, access, layout, bytes: vec![0; 4 * USUAL_LENGTH] })
    }

    /// The type of the number at this index. Where the layout does not tell, it is `f32`.
    fn scalar(&self, index: usize) -> Scalar {
        let type_name = match self.layout {
            BindingLayout::Array { scalar, .. } => scalar,
            BindingLayout::Struct(members) => members
                .iter()
                .rfind(|member| member.offset as usize <= 4 * index)
                .map_or("", |member| &member.type_name),
            BindingLayout::Other => self.type_name,
        };
        [Scalar::U32, Scalar::I32]
            .into_iter()
            .find(|scalar| type_name.contains(scalar.wgsl_name()))
            .unwrap_or(Scalar::F32)
    }

    fn fill(
        &mut self,
        length: usize,
        mut value: impl FnMut(usize, Scalar) -> Result<f64, String>,
    ) -> Result<(), String> {
        self.bytes.clear();
        for index in 0..length {
            let scalar = self.scalar(index);
            self.bytes.extend(scalar.try_encode(value(index, scalar)?).map_err(|why| format!("{why}."))?);
        }
        Ok(())
    }

    /// The bytes that [`Buffer::view`] shows.
    pub fn shown_bytes(&self) -> usize {
        self.bytes.len().min(4 * BufferView::SHOWN)
    }

    /// `start` is the first [`Buffer::shown_bytes`] after the run.
    pub fn view(&self, start: &[u8]) -> BufferView {
        let words = start.as_chunks().0.iter().enumerate();
        BufferView {
            name: self.name.into(),
            type_name: self.type_name.into(),
            is_written: self.access == BindingAccess::ReadWrite,
            length: self.bytes.len() as u64 / 4,
            values: words.map(|(index, &word)| Number(self.scalar(index).decode(word))).collect(),
        }
    }
}
