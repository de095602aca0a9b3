//! A case's inputs and expected values as C, with the statements that load and check them. They call `buffers.h`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::statements::variable;
use crate::compare::buffer::{allowed_errors, as_compared};
use crate::exercise::format::Comparator;
use crate::prepare::Expectation;
use crate::{BufferPlan, Prepared, Role};

/// Some compilers refuse a long string, so the data is a list of short ones.
const LINE_BYTES: usize = 81;

#[derive(Default)]
pub(super) struct Data {
    pub making: Vec<String>,
    pub checking: Vec<String>,
    pub declarations: String,
    pub definitions: String,
}

impl Data {
    pub fn new(prepared: &Prepared, case: usize) -> Self {
        let mut data = Self::default();
        let buffers = prepared.plan.cases[case].buffers.iter().zip(&prepared.cases[case].buffers);
        for ((buffer, expectation), declared) in buffers.zip(prepared.exercise.definition.buffers.values()) {
            data.make(buffer);
            if buffer.role.is_result() {
                data.check(
                    buffer,
                    expectation,
                    declared.get_ref().compare.as_ref().unwrap_or(&Comparator::Exact),
                );
            }
        }
        data
    }

    fn make(&mut self, buffer: &BufferPlan) {
        let BufferPlan { name, elements, .. } = buffer;
        let (own, scalar) = (variable(buffer), buffer.scalar.wgsl_name().to_uppercase());
        let fill = if buffer.role == Role::Accumulator { "0" } else { "WS_UNSET" };
        self.making.push(format!("ws_buffer {own} = ws_make(\"{name}\", WS_{scalar}, {elements}, {fill});"));
        if let Some(contents) = &buffer.contents {
            let input = self.store(format!("ws_input_{name}"), contents);
            self.making.push(format!("ws_decode({own}.host, {input});"));
        }
    }

    fn check(&mut self, buffer: &BufferPlan, expectation: &Expectation, comparator: &Comparator) {
        let (name, own) = (&buffer.name, variable(buffer));
        let values = expectation.values.iter().map(|&value| as_compared(value, buffer.scalar, comparator));
        let expected = self.store(format!("ws_expected_{name}"), &doubles(values));
        let allowed = allowed_errors(comparator, expectation);
        let call = match comparator {
            Comparator::Set => {
                format!("ws_check_rows(&{own}, {expected}, {})", buffer.elements / expectation.shape[0])
            }
            Comparator::StandardErrors(_) => {
                let errors = doubles((0..expectation.values.len()).map(allowed));
                format!(
                    "ws_check_each(&{own}, {expected}, {})",
                    self.store(format!("ws_allowed_{name}"), &errors)
                )
            }
            Comparator::Residual { .. } => format!("ws_check_finite(&{own}, {expected})"),
            _ => format!("ws_check(&{own}, {expected}, {:?})", allowed(0)),
        };
        self.checking.push(format!("ws_wrong += {call};"));
    }

    /// Gives the name back.
    fn store(&mut self, name: String, bytes: &[u8]) -> String {
        let line = |bytes| format!("\"{}\",\n", BASE64_STANDARD_NO_PAD.encode(bytes));
        let lines: String = bytes.chunks(LINE_BYTES).map(line).collect();
        self.declarations += &format!("extern const char* const {name}[];\n");
        self.definitions += &format!("\nconst char* const {name}[] = {{\n{lines}NULL}};\n");
        name
    }
}

fn doubles(values: impl Iterator<Item = f64>) -> Vec<u8> {
    values.flat_map(f64::to_le_bytes).collect()
}
