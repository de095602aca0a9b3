use std::collections::BTreeMap;

/// One case's parameters and generated buffers.
#[derive(Debug, Clone, Default)]
pub struct Inputs {
    pub parameters: BTreeMap<String, f64>,
    pub buffers: BTreeMap<String, Vec<f64>>,
    /// For a generator. It follows from the case's name and, in a hidden case, from the secret.
    pub seed: u32,
}

impl Inputs {
    /// The largest size or count that a parameter may give.
    const MAX_SIZE: f64 = (1 << 26) as f64;

    /// A parameter as a kernel receives it: rounded to `f32`.
    pub(crate) fn number(&self, name: &str) -> Result<f64, String> {
        self.parameter(name).map(|value| f64::from(value as f32))
    }

    pub(crate) fn size(&self, name: &str) -> Result<usize, String> {
        match self.parameter(name)? {
            value @ 1.0..=Self::MAX_SIZE if value.fract() == 0.0 => Ok(value as usize),
            _ => {
                Err(format!("the reference needs `{name}` to be a whole number from 1 to {}", Self::MAX_SIZE))
            }
        }
    }

    pub(crate) fn buffer(&self, name: &str, shape: &[usize]) -> Result<&[f64], String> {
        let length = shape.iter().copied().fold(1, usize::saturating_mul);
        let buffer = self.buffers.get(name).filter(|buffer| buffer.len() == length);
        buffer
            .map(Vec::as_slice)
            .ok_or_else(|| format!("the reference needs an input `{name}` of shape {shape:?}"))
    }

    fn parameter(&self, name: &str) -> Result<f64, String> {
        self.parameters.get(name).copied().ok_or_else(|| format!("the reference needs a parameter `{name}`"))
    }

    #[cfg(test)]
    pub(crate) fn of(parameters: &[(&str, f64)], buffers: &[(&str, &[f64])]) -> Self {
        Self {
            parameters: parameters.iter().map(|&(name, value)| (name.into(), value)).collect(),
            buffers: buffers.iter().map(|&(name, values)| (name.into(), values.into())).collect(),
            seed: 1,
        }
    }
}
