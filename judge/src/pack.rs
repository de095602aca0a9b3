//! What a tab needs for the visible cases of an author's exercise, in place of the reference, the data files
//! and the solutions. It travels in the view's `definition`, under keys that start with `packed/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use crate::generate::fnv;
use crate::supply::BuiltIn;
use crate::{Arrays, Call, Data, Fault, Supplier};

#[derive(Debug, Clone, Default)]
pub(crate) struct Pack {
    /// The author's functions that `exercise.toml` names.
    pub functions: Vec<String>,
    /// What they gave, by [`fingerprint`].
    pub calls: BTreeMap<String, Arrays>,
    pub data: BTreeMap<String, Arc<Data>>,
    /// On the server, what answers all else.
    pub rest: Option<Arc<dyn Supplier>>,
}

/// Tells calls apart by all that their results can depend on.
pub(crate) fn fingerprint(Call { function, inputs, wanted, .. }: &Call) -> String {
    let numbers = inputs.parameters.values().chain(inputs.buffers.values().flatten());
    let names = wanted.iter().flat_map(|buffer| buffer.name.bytes().chain([0]));
    let bytes = inputs.seed.to_le_bytes().into_iter().chain(numbers.flat_map(|number| number.to_le_bytes()));
    format!("{function}-{:x}", fnv(bytes.chain(names)))
}

impl Supplier for Pack {
    fn own_functions(&self) -> Vec<String> {
        self.functions.clone()
    }

    fn call(&self, call: &Call) -> Result<Arrays, Fault> {
        let is_own = self.functions.iter().any(|name| name == call.function);
        let known = if self.calls.is_empty() { None } else { self.calls.get(&fingerprint(call)) };
        match (known, &self.rest) {
            (Some(arrays), _) => Ok(arrays.clone()),
            (None, Some(rest)) => rest.call(call),
            (None, None) if is_own => Err(Fault::ServerOnly),
            (None, None) => BuiltIn.call(call),
        }
    }

    fn data(&self, name: &str) -> Result<Arc<Data>, Fault> {
        match &self.rest {
            Some(rest) => rest.data(name),
            None => self.data.get(name).cloned().ok_or(Fault::ServerOnly),
        }
    }
}

pub(crate) const FUNCTION: &str = "packed/function/";
pub(crate) const CALL: &str = "packed/call/";
pub(crate) const DATA: &str = "packed/data/";
pub(crate) const SOLUTION: &str = "packed/solution/";

/// The entries of one kind, by the rest of their keys.
pub(crate) fn entries<'a>(
    definition: &'a BTreeMap<String, String>,
    kind: &'static str,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    definition.iter().filter_map(move |(key, text)| Some((key.strip_prefix(kind)?, text.as_str())))
}

impl Pack {
    pub fn read(definition: &BTreeMap<String, String>) -> Option<Self> {
        let mut pack = Self::default();
        pack.functions.extend(entries(definition, FUNCTION).map(|(name, _)| name.into()));
        for (key, text) in entries(definition, CALL) {
            let (call, buffer) = key.split_once('/')?;
            pack.calls.entry(call.into()).or_default().insert(buffer.into(), decode(text)?);
        }
        for (name, text) in entries(definition, DATA) {
            let (heading, values) = text.split_once(' ')?;
            let heading = decode(heading)?;
            let (&unit, shape) = heading.split_first()?;
            let shape = shape.iter().map(|&length| length as u64).collect();
            pack.data.insert(name.into(), Arc::new(Data { shape, values: decode(values)?, unit }));
        }
        Some(pack)
    }

    #[cfg(feature = "lessons")]
    pub fn write(&self, definition: &mut BTreeMap<String, String>) {
        definition.extend(self.functions.iter().map(|name| (format!("{FUNCTION}{name}"), String::new())));
        for (call, arrays) in &self.calls {
            definition.extend(arrays.iter().map(|(name, it)| (format!("{CALL}{call}/{name}"), encode(it))));
        }
        for (name, data) in &self.data {
            let shape = data.shape.iter().map(|&length| length as f64);
            let heading: Vec<f64> = [data.unit].into_iter().chain(shape).collect();
            definition
                .insert(format!("{DATA}{name}"), format!("{} {}", encode(&heading), encode(&data.values)));
        }
    }
}

/// The bytes that each of these values needs, to lose nothing.
#[cfg(feature = "lessons")]
pub(crate) fn width(values: &[f64]) -> usize {
    if values.iter().all(|&value| value.is_nan() || f64::from(value as f32) == value) { 4 } else { 8 }
}

/// The width as a digit, then the values.
#[cfg(feature = "lessons")]
pub(crate) fn encode(values: &[f64]) -> String {
    let width = width(values);
    let bytes: Vec<u8> = match width {
        4 => values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect(),
        _ => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
    };
    format!("{width}{}", BASE64_STANDARD_NO_PAD.encode(bytes))
}

pub(crate) fn decode(text: &str) -> Option<Vec<f64>> {
    let (width, text) = text.split_at_checked(1)?;
    let bytes = BASE64_STANDARD_NO_PAD.decode(text).ok()?;
    Some(match width {
        "4" => bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into()).collect(),
        _ => bytes.as_chunks().0.iter().map(|&word| f64::from_le_bytes(word)).collect(),
    })
}
