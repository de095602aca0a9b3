//! Chandler and Hemami's visual signal-to-noise ratio (VSNR): how much a distortion of a picture shows, judged
//! by its contrast at each scale of a wavelet transform.

mod pictures;
mod wavelet;

use crate::{Functions, Inputs, Results, parallel};
use wavelet::{LEVELS, Plane};

pub const FUNCTIONS: Functions = &[
    ("vsnr_wavelet", compare_distortions),
    ("vsnr_wavelet_video", compare_videos),
    ("vsnr_wavelet_distortions", pictures::distortions),
    ("vsnr_wavelet_videos", pictures::videos),
];

/// The display turns a pixel value P into the luminance (GAIN · P)^GAMMA.
const GAIN: f64 = 0.028_74;
const GAMMA: f64 = 2.2;
/// Stands for the infinite score of a distortion that cannot be seen, in dB.
const INVISIBLE: f64 = 100.0;
const BISECTIONS: usize = 40;

/// The three detail bands of each level come first, the finest level first. These two follow.
const PIXELS: usize = 3 * LEVELS;
const LUMINANCE: usize = PIXELS + 1;

#[derive(Debug, Clone, Copy)]
struct Statistic {
    mean: f64,
    deviation: f64,
}

impl Statistic {
    fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        Self { mean, deviation: variance.sqrt() }
    }
}

/// A picture's wavelet transform, and its 17 statistics.
fn measure(picture: &Plane) -> (Plane, Vec<Statistic>) {
    let bands = wavelet::transform(picture);
    let luminance = parallel::map(picture.values.len(), |i| libm::pow(GAIN * picture.values[i], GAMMA));
    let statistics = parallel::map(LUMINANCE + 1, |region| match region {
        PIXELS => Statistic::of(&picture.values),
        LUMINANCE => Statistic::of(&luminance),
        _ => Statistic::of(&wavelet::detail_band(&bands, region / 3, region % 3).values),
    });
    (bands, statistics)
}

/// The distortion alone, as a picture on a background of the original's mean.
fn error_picture(original: &Plane, distorted: &Plane, mean: f64) -> Plane {
    let pixel = |i: usize| (distorted.values[i] - original.values[i] + mean + 0.5).floor().clamp(0.0, 255.0);
    Plane { values: parallel::map(original.values.len(), pixel), ..*original }
}

/// How many times the picture's contrast at a level exceeds the distortion's, in the mix that the eye minds
/// least. `visibility` runs from 0, at the threshold of sight, towards 1.
fn best_ratio(level: usize, visibility: f64) -> f64 {
    let log_frequency = libm::log(32.0056 / f64::from(2 << level));
    let exponent = (-0.1087 - 0.8913 * visibility) * log_frequency - 0.1258 + 1.1258 * visibility;
    59.8 * (1.0 - visibility) * libm::exp(exponent * log_frequency)
}

/// The Euclidean length of a vector with one entry for each level.
fn norm(entry: impl Fn(usize) -> f64) -> f64 {
    (0..LEVELS).map(|level| entry(level).powi(2)).sum::<f64>().sqrt()
}

/// In dB, from the statistics of the original and of the error picture.
fn score(original: &[Statistic], error: &[Statistic]) -> Result<f64, String> {
    if original[PIXELS].deviation == 0.0 {
        return Err("VSNR needs an original that is not all of one shade".into());
    }
    let mean_luminance = original[LUMINANCE].mean;
    let contrast = |picture: &[Statistic]| picture[LUMINANCE].deviation / mean_luminance;
    // Pixel values per unit of contrast, near the mean.
    let zeta = mean_luminance * libm::pow(GAIN * original[PIXELS].mean, 1.0 - GAMMA) / (GAMMA * GAIN);
    let level_contrast = |picture: &[Statistic], level: usize| {
        let variance: f64 = picture[3 * level..][..3].iter().map(|band| band.deviation.powi(2)).sum();
        variance.sqrt() / (f64::from(2 << level) * zeta)
    };
    let best = |level, visibility| level_contrast(original, level) / best_ratio(level, visibility);

    if contrast(error) <= norm(|level| best(level, 0.0)) {
        return Ok(INVISIBLE);
    }
    // Find the least annoying distortion that has as much contrast as this one.
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..BISECTIONS {
        let visibility = 0.5 * (low + high);
        if norm(|level| best(level, visibility)) < contrast(error) {
            low = visibility;
        } else {
            high = visibility;
        }
    }
    let distance = norm(|level| best(level, 0.5 * (low + high)) - level_contrast(error, level));
    let distortion = 0.04 * contrast(error) + 0.96 * distance / std::f64::consts::SQRT_2;
    Ok(20.0 * libm::log10(contrast(original) / distortion))
}

/// The parameters `width`, `height` and `frames`.
fn sizes(inputs: &Inputs) -> Result<(usize, usize, usize), String> {
    let (width, height, frames) = (inputs.size("width")?, inputs.size("height")?, inputs.size("frames")?);
    if width.min(height) <= 1 << (LEVELS - 1) {
        return Err("five wavelet levels need a picture of at least 17 × 17 pixels".into());
    }
    if width.saturating_mul(height).saturating_mul(frames) > 1 << 26 {
        return Err("the frames may have at most 67,108,864 pixels in all".into());
    }
    Ok((width, height, frames))
}

/// Scores each of the `frames` pictures that lie side by side in `distorted` against `original`.
fn compare_distortions(inputs: &Inputs) -> Results {
    let (width, height, frames) = sizes(inputs)?;
    let original = Plane::new(width, inputs.buffer("original", &[height, width])?);
    let strip = Plane::new(frames * width, inputs.buffer("distorted", &[height, frames * width])?);
    let (bands, of_original) = measure(&original);
    let (mut statistics, mut scores) = (of_original.clone(), Vec::new());
    for frame in 0..frames {
        let distorted = strip.crop(frame * width..(frame + 1) * width, 0..height);
        let (_, of_error) = measure(&error_picture(&original, &distorted, of_original[PIXELS].mean));
        scores.push(score(&of_original, &of_error)?);
        statistics.extend(of_error);
    }
    let statistics = statistics.iter().flat_map(|statistic| [statistic.mean, statistic.deviation]).collect();
    Ok([("bands", bands.values), ("statistics", statistics), ("scores", scores)].into())
}

/// Scores each frame of `distorted` against the same frame of `originals`.
fn compare_videos(inputs: &Inputs) -> Results {
    let (width, height, frames) = sizes(inputs)?;
    let video = |name| inputs.buffer(name, &[frames, height, width]).map(|all| all.chunks(width * height));
    let score_frame = |(original, distorted)| {
        let (original, distorted) = (Plane::new(width, original), Plane::new(width, distorted));
        let (_, of_original) = measure(&original);
        score(&of_original, &measure(&error_picture(&original, &distorted, of_original[PIXELS].mean)).1)
    };
    let scores = video("originals")?.zip(video("distorted")?).map(score_frame).collect::<Result<_, _>>()?;
    Ok([("scores", scores)].into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    /// By both references, which must agree.
    fn score_with_noise(deviation: f64) -> f64 {
        let original: Vec<f64> = (0..4096).map(|i| f64::from(64 + 2 * ((i / 64) ^ (i % 64)))).collect();
        let mut random = Random::new(1);
        let noisy: Vec<f64> =
            original.iter().map(|pixel| pixel + (deviation * random.normal()).round()).collect();
        let inputs = Inputs::of(
            &[("width", 64.0), ("height", 64.0), ("frames", 1.0)],
            &[("original", &original), ("originals", &original), ("distorted", &noisy)],
        );
        let score = compare_distortions(&inputs).unwrap()["scores"][0];
        assert_eq!(compare_videos(&inputs).unwrap()["scores"], [score]);
        score
    }

    fn scene(side: f64, contrast: f64) -> Result<Inputs, String> {
        let parameters =
            [("width", side), ("height", side), ("frames", 4.0), ("strength", 8.0), ("contrast", contrast)];
        let mut inputs = Inputs::of(&parameters, &[]);
        inputs
            .buffers
            .extend(pictures::distortions(&inputs)?.into_iter().map(|(name, all)| (name.into(), all)));
        Ok(inputs)
    }

    #[test]
    fn a_noisy_pattern_matches_an_independent_solution() {
        assert!((score_with_noise(8.0) - 24.668).abs() < 1e-3);
    }

    #[test]
    fn the_score_falls_as_noise_grows_from_invisible() {
        let scores = [0.2, 2.0, 8.0, 20.0].map(score_with_noise);
        assert_eq!(scores[0], INVISIBLE);
        assert!(scores.is_sorted_by(|a, b| a > b), "{scores:?}");
    }

    #[test]
    fn distortions_of_equal_psnr_get_different_scores() {
        let inputs = scene(128.0, 1.0).unwrap();
        assert!(inputs.buffers["psnr"].iter().all(|psnr| (psnr - 30.07).abs() < 0.1));
        let scores = &compare_distortions(&inputs).unwrap()["scores"];
        assert!(scores[0] > scores[3] + 3.0, "noise is milder than blotches: {scores:?}");
    }

    #[test]
    fn bad_pictures_are_refused() {
        assert!(scene(16.0, 1.0).unwrap_err().contains("17 × 17"));
        assert!(scene(1e6, 1.0).unwrap_err().contains("at most"));
        assert!(compare_distortions(&scene(17.0, 0.0).unwrap()).unwrap_err().contains("one shade"));
    }
}
