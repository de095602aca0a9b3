//! Runs a program as the HTTP route takes it.

use encoding_rs::{Decoder, UTF_8};
use warpschool_api::{ProgramEvent, ProgramRequest, Report};

use super::{Event, Options, Sources, Stdin, is_code, run};
use crate::Sandbox;
use crate::jail::{Cancel, JailError};

/// Sends `building`, `running`, `stdout` and `stderr` events, and returns the report for `done`.
pub fn run_request(
    sandbox: &Sandbox,
    request: ProgramRequest,
    cancel: &Cancel,
    mut on_event: impl FnMut(ProgramEvent),
) -> Result<Report, JailError> {
    let ProgramRequest { files, arguments, stdin, device } = request;
    let (sources, inputs): (Vec<_>, Vec<_>) = files.into_iter().partition(|(name, _)| is_code(name));
    // Only the command line may put a file at a full path.
    if let Some(refusal) = super::sources::refuse_names(inputs.iter().map(|(name, _)| name).take(1000)) {
        return Ok(Report::compile_error(vec![warpschool_api::Diagnostic::error(refusal)]));
    }
    let inputs = inputs.into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
    let options =
        Options { arguments, stdin: Stdin::Bytes(stdin.into_bytes()), inputs, ..Options::default() };
    let [mut stdout, mut stderr] = [(); 2].map(|()| UTF_8.new_decoder_without_bom_handling());
    let finished = run(sandbox, &Sources::new(sources), device, options, cancel, |event| {
        on_event(match event {
            Event::Building => ProgramEvent::Building,
            Event::Running(units) => {
                ProgramEvent::Running { ptx: units.iter().map(|ptx| ptx.profile.clone()).collect() }
            }
            Event::Stdout(bytes) => ProgramEvent::Stdout { text: decode(&mut stdout, bytes) },
            Event::Stderr(bytes) => ProgramEvent::Stderr { text: decode(&mut stderr, bytes) },
        });
    })?;
    Ok(finished.report)
}

/// A character that is split between two pieces comes with the second.
fn decode(decoder: &mut Decoder, bytes: &[u8]) -> String {
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
    let _ = decoder.decode_to_string(bytes, &mut text, false);
    text
}
