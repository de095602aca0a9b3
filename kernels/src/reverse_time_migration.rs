//! Reverse-time migration of one shot, in two dimensions: a wave is run forward from the source, the recorded
//! echoes are run backward from the receivers, and the image is bright where the two meet.

use std::f64::consts::PI;

use crate::{Functions, Inputs, Results, parallel};

pub const FUNCTIONS: Functions =
    &[("reverse_time_migration", migrate), ("reverse_time_migration_survey", survey)];

/// In metres.
const SPACING: f64 = 10.0;
/// In seconds.
const TIME_STEP: f64 = 0.002;
/// The second derivative along one axis, to eighth order: the centre, then each distance from it.
const WEIGHTS: [f64; 5] = [-205.0 / 72.0, 8.0 / 5.0, -1.0 / 5.0, 8.0 / 315.0, -1.0 / 560.0];
/// Of the three layers from the top down, in metres a second.
const LAYER_SPEEDS: [f64; 3] = [2000.0, 2200.0, 2700.0];
/// The most cells times steps, since the whole history is kept.
const MAX_HISTORY: usize = 1 << 26;

/// Fields are stored row by row, from the surface down. Beyond the grid the pressure is zero.
#[derive(Clone, Copy)]
struct Ground<'a> {
    width: usize,
    speed: &'a [f64],
    damping: &'a [f64],
    /// The row of the source and the receivers.
    survey_row: usize,
}

/// The pressure at two successive times.
struct Wave {
    before: Vec<f64>,
    now: Vec<f64>,
}

impl Wave {
    fn at_rest(pressure: &[f64]) -> Self {
        Self { before: pressure.into(), now: pressure.into() }
    }

    /// One step, with `sources` added along the survey's row.
    fn step(&mut self, ground: Ground, sources: &[f64]) {
        let width = ground.width;
        let row = |y: usize| {
            let mut push = laplacian(&self.now, width, y);
            if y == ground.survey_row {
                add(&mut push, 1.0, sources);
            }
            let cell = |(i, push): (usize, f64)| {
                let (courant, damping) = (ground.speed[i] * (TIME_STEP / SPACING), ground.damping[i]);
                damping * (2.0 * self.now[i] - damping * self.before[i] + courant * courant * push)
            };
            (y * width..).zip(push).map(cell).collect::<Vec<_>>()
        };
        let next = parallel::map(self.now.len() / width, row).concat();
        self.before = std::mem::replace(&mut self.now, next);
    }
}

/// Row `y` of L p: a weighted sum of that row shifted sideways, and of the rows above and below.
fn laplacian(pressure: &[f64], width: usize, y: usize) -> Vec<f64> {
    let row = |y: usize| pressure.get(y * width..(y + 1) * width).unwrap_or_default();
    let mut sum: Vec<f64> = row(y).iter().map(|centre| 2.0 * WEIGHTS[0] * centre).collect();
    for (k, weight) in WEIGHTS.into_iter().enumerate().skip(1) {
        add(&mut sum[k.min(width)..], weight, row(y));
        add(&mut sum, weight, &row(y)[k.min(width)..]);
        add(&mut sum, weight, if k <= y { row(y - k) } else { &[] });
        add(&mut sum, weight, row(y + k));
    }
    sum
}

/// Stops at the end of the shorter slice.
fn add(sums: &mut [f64], weight: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

/// `width`, `depth`, `steps` and `survey_row`.
fn sizes(inputs: &Inputs) -> Result<[usize; 4], String> {
    let (width, depth, steps) = (inputs.size("width")?, inputs.size("depth")?, inputs.size("steps")?);
    let survey_row = inputs.number("survey_row")?;
    if !(0.0..depth as f64).contains(&survey_row) {
        return Err("the reference needs `survey_row` to be a row of the grid".into());
    }
    if width.saturating_mul(depth).saturating_mul(steps) > MAX_HISTORY {
        return Err(format!("the reference needs `width * depth * steps` of at most {MAX_HISTORY}"));
    }
    Ok([width, depth, steps, survey_row as usize])
}

/// Gives the `image`, and the last state of `source_wave` and `receiver_wave`. Both start from `ambient`.
fn migrate(inputs: &Inputs) -> Results {
    let [width, depth, steps, survey_row] = sizes(inputs)?;
    let field = |name| inputs.buffer(name, &[depth, width]);
    let traces = |name| inputs.buffer(name, &[steps, width]).map(|traces| traces.chunks(width));
    let ground = Ground { width, speed: field("speed")?, damping: field("damping")?, survey_row };

    let mut source = Wave::at_rest(field("ambient")?);
    let mut history = Vec::new();
    for shot in traces("shot")? {
        history.push(source.now.clone());
        source.step(ground, shot);
    }

    let mut receiver = Wave::at_rest(field("ambient")?);
    let mut image = vec![0.0; depth * width];
    for (record, source_then) in traces("records")?.zip(history).rev() {
        receiver.step(ground, record);
        for ((pixel, source), receiver) in image.iter_mut().zip(source_then).zip(&receiver.now) {
            *pixel += source * receiver;
        }
    }
    Ok([("image", image), ("source_wave", source.now), ("receiver_wave", receiver.now)].into())
}

/// Ricker's wavelet of 20 Hz, which peaks at 0.06 s.
fn wavelet(time: f64) -> f64 {
    let a = (20.0 * PI * (time - 0.06)).powi(2);
    (1.0 - 2.0 * a) * libm::exp(-a)
}

/// For each step, the source at each cell of the survey's row. It is strongest at `centre`, and fades to nothing
/// at `reach` cells from there, so a reach of 1 makes a point.
fn shot(width: usize, steps: usize, centre: usize, reach: f64, time_step: f64) -> Vec<f64> {
    let strength = |x: usize| (1.0 - (x.abs_diff(centre) as f64 / reach).powi(4)).max(0.0).powi(2);
    (0..steps * width).map(|i| strength(i % width) * wavelet((i / width) as f64 * time_step)).collect()
}

/// exp(−(0.015 j)²) at j cells into a border of 20. A thinner border is steeper, to absorb as much in all.
fn damping(width: usize, depth: usize, border: f64) -> Vec<f64> {
    parallel::map(width * depth, |i| {
        let (x, y) = (i % width, i / width);
        let inside = border - x.min(width - 1 - x).min(y).min(depth - 1 - y) as f64;
        if inside > 0.0 { libm::exp(-(0.015 * inside).powi(2) * (20.0 / border).powi(3)) } else { 1.0 }
    })
}

/// What the receivers hear after each step.
fn listen(ground: Ground, shot: &[f64]) -> Vec<f64> {
    let mut wave = Wave::at_rest(&vec![0.0; ground.speed.len()]);
    let heard = shot.chunks(ground.width).flat_map(|sources| {
        wave.step(ground, sources);
        wave.now[ground.survey_row * ground.width..][..ground.width].to_vec()
    });
    heard.collect()
}

/// What they hear, less the direct wave, which is all that they would hear if the top layer had no end.
fn echoes(ground: Ground, shot: &[f64]) -> Vec<f64> {
    let direct = listen(Ground { speed: &vec![LAYER_SPEEDS[0]; ground.speed.len()], ..ground }, shot);
    listen(ground, shot).iter().zip(direct).map(|(all, direct)| all - direct).collect()
}

/// A sloping interface above a dome, each blurred over about `blur` cells.
fn layers(width: usize, depth: usize, blur: f64) -> Vec<f64> {
    parallel::map(width * depth, |i| {
        let across = ((i % width) as f64 + 0.5) / width as f64 - 0.5;
        let below = |level: f64| 0.5 + 0.5 * libm::tanh(((i / width) as f64 - level * depth as f64) / blur);
        let (slope, dome) = (0.44 + 0.1 * across, 0.72 - 0.05 * libm::exp(-20.0 * across * across));
        let [top, middle, bottom] = LAYER_SPEEDS;
        top + (middle - top) * below(slope) + (bottom - middle) * below(dome)
    })
}

/// Fires a `shot` over the true `earth`, along a share `shot_width` of the row, and takes its `records`. The
/// migration gets only a blurred `speed`, which has about the right travel times but no edges.
fn survey(inputs: &Inputs) -> Results {
    let [width, depth, steps, survey_row] = sizes(inputs)?;
    let reach = (inputs.number("shot_width")? * width as f64 / 2.0).max(1.0);
    let (earth, damping) = (layers(width, depth, 0.4), damping(width, depth, inputs.number("border")?));
    let shot = shot(width, steps, width / 2, reach, TIME_STEP);
    let mut records = echoes(Ground { width, speed: &earth, damping: &damping, survey_row }, &shot);
    // A line of receivers that ended abruptly would draw arcs across the image.
    for (i, record) in records.iter_mut().enumerate() {
        *record *= libm::sin(PI * ((i % width) as f64 + 0.5) / width as f64).powi(2);
    }
    let speed = layers(width, depth, 5.0);
    Ok([("earth", earth), ("speed", speed), ("damping", damping), ("shot", shot), ("records", records)]
        .into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scheme_is_stable_up_to_its_limit_and_no_further() {
        // The checkerboard is the mode that grows first.
        let eigenvalue = 2.0 * (WEIGHTS[0].abs() + 2.0 * WEIGHTS[1..].iter().map(|w| w.abs()).sum::<f64>());
        assert!((2.0 / eigenvalue.sqrt() - 0.554_63).abs() < 1e-5);

        let board: Vec<f64> = (0..32 * 32).map(|i| f64::from(1 - (i + i / 32) % 2 * 2)).collect();
        let largest_after = |courant: f64| {
            let speed = &vec![courant * SPACING / TIME_STEP; board.len()];
            let ground = Ground { width: 32, speed, damping: &damping(32, 32, 0.0), survey_row: 0 };
            let mut wave = Wave::at_rest(&board);
            (0..200).for_each(|_| wave.step(ground, &[0.0; 32]));
            wave.now.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()))
        };
        assert!(largest_after(0.554) < 100.0);
        assert!(largest_after(0.560) > 1e10);
    }

    /// The relative error of the trace 200 m from the source, over 0.4 s.
    fn error_against_the_exact_trace(time_step: f64) -> f64 {
        let (n, steps) = (112, (0.4 / time_step).round() as usize);
        // Only speed times step matters, so a slower medium stands for a shorter step.
        let speed = &vec![2000.0 * time_step / TIME_STEP; n * n];
        let ground = Ground { width: n, speed, damping: &damping(n, n, 0.0), survey_row: 56 };
        let heard = listen(ground, &shot(n, steps, 46, 1.0, time_step));
        // The wavelet convolved with 1 / (2π √(τ² − 0.1²)). Putting τ = 0.1 cosh θ removes the singularity.
        let exact = |time: f64| {
            let at = |i: i32| wavelet(time - 0.1 * libm::cosh((f64::from(i) + 0.5) * 0.005));
            (0..500).map(at).sum::<f64>() * 0.005 / (2.0 * PI)
        };
        let (error, size) = (0..steps).fold((0.0, 0.0), |(error, size), step| {
            let exact = exact((step + 1) as f64 * time_step);
            (error + (heard[step * n + 66] - exact).powi(2), size + exact * exact)
        });
        f64::sqrt(error / size)
    }

    #[test]
    fn a_trace_converges_to_the_exact_one() {
        for (time_step, expected) in [(0.002, 0.056), (0.001, 0.013)] {
            let error = error_against_the_exact_trace(time_step);
            assert!((error - expected).abs() < 0.001, "{error}");
        }
    }

    #[test]
    fn a_flat_interface_is_imaged_at_its_depth() {
        let (n, steps) = (128, 400);
        let earth: Vec<f64> = (0..n * n).map(|i| if i / n < 64 { 2000.0 } else { 2500.0 }).collect();
        let (damping, shot) = (damping(n, n, 20.0), shot(n, steps, 64, 1.0, TIME_STEP));
        let records = echoes(Ground { width: n, speed: &earth, damping: &damping, survey_row: 24 }, &shot);
        let inputs = Inputs::of(
            &[("width", 128.0), ("depth", 128.0), ("steps", 400.0), ("survey_row", 24.0)],
            &[
                ("speed", &vec![2000.0; n * n]),
                ("damping", &damping),
                ("ambient", &vec![0.0; n * n]),
                ("shot", &shot),
                ("records", &records),
            ],
        );
        let image = &migrate(&inputs).unwrap()["image"];
        // The envelope of the column under the shot, by the discrete Hilbert transform.
        let envelope = |y: usize| {
            let odd = (0..n).filter(|other| (y + other) % 2 == 1);
            let turned: f64 = odd.map(|other| image[other * n + 64] / (y as f64 - other as f64)).sum();
            libm::hypot(image[y * n + 64], turned * 2.0 / PI)
        };
        assert_eq!((0..n).max_by(|&a, &b| envelope(a).total_cmp(&envelope(b))), Some(64));
    }

    #[test]
    fn a_survey_off_the_grid_is_refused() {
        for (survey_row, is_on_the_grid) in [(-1.0, false), (0.0, true), (7.0, true), (8.0, false)] {
            let sizes = [("width", 8.0), ("depth", 8.0), ("steps", 2.0), ("border", 0.0)];
            let place = [("survey_row", survey_row), ("shot_width", 0.0)];
            assert_eq!(survey(&Inputs::of(&[&sizes[..], &place].concat(), &[])).is_ok(), is_on_the_grid);
        }
    }
}
