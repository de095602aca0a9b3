//! Pictures of buffers, ready to draw. `frontend/script/pictures/data.ts` is the other end. Both come from one
//! build, so these types are free to change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PictureKind {
    Image,
    #[default]
    HeatMap,
    Volume,
    Line,
    Bars,
    Histogram,
    Scatter,
    Mesh,
    Graph,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PictureScale {
    #[default]
    Linear,
    Diverging,
    Log,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColourScheme {
    Viridis,
    Inferno,
    Magma,
    Cividis,
    Grey,
}

/// The fields that share a name with a key of `[[pictures]]` mean what `docs/pictures.md` says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub kind: PictureKind,
    pub title: String,
    pub label: Option<String>,
    pub axes: [Option<String>; 2],
    pub series: Vec<String>,
    pub extent: Option<[f64; 4]>,
    pub scale: PictureScale,
    pub colours: Option<ColourScheme>,
    pub log_x: bool,
    pub contour: Option<f64>,
    pub threshold: Option<f64>,
    pub values: Packed,
    pub x: Option<Packed>,
    pub beside: Vec<Packed>,
    pub band: Option<Packed>,
    pub colour: Option<Packed>,
    pub behind: Option<Packed>,
    pub cells: Option<Packed>,
    pub bounds: Bounds,
    pub flaws: Flaws,
    /// Sentences to stand below it, such as that it is sampled.
    pub notes: Vec<String>,
}

impl Picture {
    /// How many it holds, over all its arrays.
    pub fn elements(&self) -> usize {
        let others = [&self.x, &self.band, &self.colour, &self.behind, &self.cells].into_iter().flatten();
        let arrays = others.chain(&self.beside).chain([&self.values]);
        arrays.map(|array| array.shape.iter().product::<usize>()).sum()
    }
}

/// A buffer, or a sample of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Packed {
    pub name: String,
    /// "f32", "i32" or "u32".
    pub element: String,
    pub shape: Vec<usize>,
    /// How many elements of the buffer one of these stands for, along each axis.
    pub steps: Vec<usize>,
    pub whole_shape: Vec<usize>,
    /// Little-endian, in Base64.
    pub words: String,
}

/// The ends of each scale. One that the picture lacks, or has no finite value for, is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub horizontal: Option<[f64; 2]>,
    pub vertical: Option<[f64; 2]>,
    /// Of points, triangles or nodes.
    pub colour: Option<[f64; 2]>,
    /// Of the cells of an image or a heat map.
    pub field: Option<[f64; 2]>,
}

impl Bounds {
    /// Scales that hold for two frames of one picture.
    pub fn join(self, other: Self) -> Self {
        let join = |one: Option<[f64; 2]>, other: Option<[f64; 2]>| match one.zip(other) {
            // An extent may run backwards.
            Some((one, other)) if one != other => Some([one[0].min(other[0]), one[1].max(other[1])]),
            _ => one.or(other),
        };
        Self {
            horizontal: join(self.horizontal, other.horizontal),
            vertical: join(self.vertical, other.vertical),
            colour: join(self.colour, other.colour),
            field: join(self.field, other.field),
        }
    }
}

/// How many elements hold no finite number, sampled or not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaws {
    pub unwritten: u64,
    pub nan: u64,
    pub infinite: u64,
}

/// The pictures of a case that is not hidden.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CasePictures {
    pub case: String,
    pub pictures: Vec<Comparison>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub actual: Picture,
    /// Absent where the picture shows no result.
    pub expected: Option<Picture>,
    /// Absent too where the results may come in any order.
    pub difference: Option<Picture>,
}

/// What a student can do with an exercise's application.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ApplicationView {
    /// On WebGPU it runs until it is stopped.
    pub live: bool,
    pub sliders: Vec<SliderView>,
    pub takes_pointer: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SliderView {
    pub parameter: String,
    pub label: String,
    pub from: f64,
    pub to: f64,
    pub step: f64,
    pub start: f64,
    /// Where it starts on a real GPU.
    pub start_on_gpu: f64,
}

/// What the student has done to an application.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// The sliders that have been moved, by parameter.
    pub sliders: BTreeMap<String, f64>,
    /// Absent until the pointer has been used.
    pub pointer: Option<Pointer>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pointer {
    pub x: f64,
    pub y: f64,
    pub dx: f64,
    pub dy: f64,
    pub is_pressed: bool,
}
