//! `reference.cpp` or `reference.c`: plain functions, whose arguments are bound by name.

mod call;
mod element;
mod signature;

use std::fmt::Write;

use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::reference::{Reference, Sources};
use warpschool_sandbox::{SOURCE_DIR, Sandbox};

use self::signature::{Argument, Definition, Passing};
use crate::folder::{extension, find};
use crate::{Files, LoadError, Problem, text};

const MAX_SOURCE_BYTES: usize = 256 << 10;
const MAX_ARGUMENTS: usize = 128;
const MAX_ERRORS: usize = 10;

pub(crate) struct ReferenceFile {
    path: String,
    definitions: Vec<Definition>,
}

struct Function {
    definition: Definition,
    arguments: Vec<Argument>,
}

pub(crate) struct Built {
    path: String,
    functions: Vec<Function>,
    executable: Reference,
}

fn source(bytes: &[u8]) -> String {
    text(bytes).replace("\r\n", "\n")
}

impl ReferenceFile {
    pub fn find(files: &Files) -> Result<Option<Self>, Problem> {
        let mut found = ["reference.cpp", "reference.c"].into_iter().filter_map(|name| find(files, name));
        let Some((path, bytes)) = found.next() else { return Ok(None) };
        let refuse = |problem: String| Err(Problem::new(path, None, problem));
        if let Some((other, _)) = found.next() {
            return refuse(format!("the folder also has {other}; keep one of them"));
        }
        if bytes.len() > MAX_SOURCE_BYTES {
            return refuse(format!("the file is larger than {} KiB", MAX_SOURCE_BYTES >> 10));
        }
        let definitions = signature::definitions(&source(bytes));
        if definitions.is_empty() {
            return refuse(
                "it defines no function. Outside any class or namespace, write one such as \
                 `void reference(const float* x, double* y, int n) { … }`"
                    .into(),
            );
        }
        Ok(Some(Self { path: path.clone(), definitions }))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.definitions.iter().map(|definition| definition.name.clone())
    }

    /// Only the `named` functions can be called, so the others may take what they like.
    pub fn build(
        &self,
        sandbox: &Sandbox,
        files: &Files,
        named: &[String],
        cancel: &Cancel,
    ) -> Result<Built, LoadError> {
        let mut functions: Vec<Function> = Vec::new();
        for definition in self.definitions.iter().filter(|definition| named.contains(&definition.name)) {
            let error = |problem: String| Problem::new(&self.path, Some(definition.line), problem);
            let (name, arguments) = (&definition.name, definition.arguments().map_err(error)?);
            if functions.iter().any(|earlier| earlier.definition.name == *name) {
                return Err(error(format!("an earlier function is named `{name}` too; rename one")).into());
            }
            if arguments.len() > MAX_ARGUMENTS {
                return Err(error(format!("a function takes at most {MAX_ARGUMENTS} arguments")).into());
            }
            functions.push(Function { definition: definition.clone(), arguments });
        }
        let own =
            files.iter().filter(|(path, _)| **path == self.path || matches!(&*extension(path), "h" | "hpp"));
        let is_cpp = extension(&self.path) == "cpp";
        let files = own.map(|(path, bytes)| (path.clone(), source(bytes))).collect();
        match Reference::build(
            sandbox,
            &Sources { files, calls: self.calls(&functions, is_cpp), is_cpp },
            cancel,
        )? {
            Ok(executable) => Ok(Built { path: self.path.clone(), functions, executable }),
            Err(errors) => {
                let problems = errors.into_iter().take(MAX_ERRORS).map(|error| {
                    let line = error.span.map(|span| span.line as usize);
                    Problem::new(error.file.as_ref().unwrap_or(&self.path), line, error.message)
                });
                Err(LoadError::Problems(problems.collect()))
            }
        }
    }

    fn calls(&self, functions: &[Function], is_cpp: bool) -> String {
        let linkage = if is_cpp { "extern \"C\" " } else { "" };
        let mut code = format!("#include \"{SOURCE_DIR}/{}\"\n", self.path);
        _ = writeln!(
            code,
            "{linkage}double warpschool_call(long ws_function, char** ws_data, unsigned long* ws_bytes) {{"
        );
        for (index, function) in functions.iter().enumerate() {
            _ = writeln!(code, "if (ws_function == {index}) {{\n{}}}", function.call_statements());
        }
        code + "return 0;\n}\n"
    }
}

impl Function {
    fn call_statements(&self) -> String {
        let (mut before, mut passed, mut after) = (String::new(), Vec::new(), String::new());
        for (index, Argument { spelling, passing, .. }) in self.arguments.iter().enumerate() {
            let (data, bytes, own) =
                (format!("ws_data[{index}]"), format!("ws_bytes[{index}]"), format!("ws_{index}"));
            let start = format!("({spelling}*){data}");
            passed.push(match passing {
                Passing::Value => format!("*{start}"),
                Passing::Pointer => start,
                Passing::Vector => {
                    _ = writeln!(
                        before,
                        "static std::vector<{spelling}> {own}({start}, ({spelling}*)({data} + {bytes}));"
                    );
                    _ = writeln!(
                        after,
                        "{data} = (char*){own}.data(); {bytes} = {own}.size() * sizeof({spelling});"
                    );
                    own
                }
            });
        }
        let call = format!("{}({})", self.definition.name, passed.join(", "));
        let figure = if self.definition.returns_no_number { format!("({call}, 0)") } else { call };
        format!("{before}double ws_figure = {figure};\n{after}return ws_figure;\n")
    }
}
