//! The areas under a batch of sharp peaks, by Simpson's rule: with equal panels, and adaptively.

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("streams_and_nesting_peaks", peaks),
    ("streams_and_nesting_panels", equal_panels),
    ("streams_and_nesting_job_sizes", job_sizes),
    ("streams_and_nesting_jobs", jobs),
    ("streams_and_nesting_adaptive", adaptive),
    ("streams_and_nesting_pieces", pieces),
];

/// The most times that [0, 1] is halved.
const MAX_DEPTH: u32 = 8;
/// What the whole of [0, 1] may be wrong by. Each half gets half of it.
const EPSILON: f64 = 0.01;

/// The curve 1 / (floor + (x − centre)²).
#[derive(Clone, Copy)]
struct Peak {
    centre: f64,
    floor: f64,
}

impl Peak {
    fn height(self, x: f64) -> f64 {
        1.0 / (self.floor + (x - self.centre) * (x - self.centre))
    }

    /// The area under the parabola through the curve's two ends and its middle.
    fn simpson(self, from: f64, to: f64) -> f64 {
        (to - from) / 6.0 * (self.height(from) + 4.0 * self.height(0.5 * (from + to)) + self.height(to))
    }

    fn area(self, panels: usize) -> f64 {
        let edge = |panel: usize| panel as f64 / panels as f64;
        (0..panels).map(|panel| self.simpson(edge(panel), edge(panel + 1))).sum()
    }

    /// The area of an interval's two halves, and how far the whole is from that, as a share of what is allowed.
    fn estimate(self, from: f64, to: f64) -> (f64, f64) {
        let middle = 0.5 * (from + to);
        let halves = self.simpson(from, middle) + self.simpson(middle, to);
        (halves, (halves - self.simpson(from, to)).abs() / (15.0 * EPSILON * (to - from)))
    }

    /// Calls `keep` with the start, the end and the area of each interval that is split no further.
    fn refine(self, from: f64, to: f64, depth: u32, keep: &mut impl FnMut(f64, f64, f64)) {
        let (area, error) = self.estimate(from, to);
        if error <= 1.0 || depth == MAX_DEPTH {
            return keep(from, to, area);
        }
        let middle = 0.5 * (from + to);
        self.refine(from, middle, depth + 1, keep);
        self.refine(middle, to, depth + 1, keep);
    }

    /// Whether no decision is so close that rounding to `f32` could turn it.
    fn is_clear_cut(self, from: f64, to: f64, depth: u32) -> bool {
        let (error, middle) = (self.estimate(from, to).1, 0.5 * (from + to));
        let are_halves =
            || self.is_clear_cut(from, middle, depth + 1) && self.is_clear_cut(middle, to, depth + 1);
        depth == MAX_DEPTH || error < 0.97 || (error > 1.03 && are_halves())
    }
}

/// `curves` pairs of a centre and a floor. The first has the parameter `centre`, and the floor 0.001.
fn peaks(inputs: &Inputs) -> Results {
    let mut random = Random::new(inputs.seed);
    let draw = || {
        let (centre, floor) = (random.uniform(), libm::pow(10.0, -3.0 + 2.0 * random.uniform()));
        Peak { centre, floor: f64::from(floor as f32) }
    };
    let others = std::iter::repeat_with(draw).filter(|peak| peak.is_clear_cut(0.0, 1.0, 0));
    let all = [Peak { centre: inputs.number("centre")?, floor: 0.001 }].into_iter().chain(others);
    let pairs = all.take(inputs.size("curves")?).flat_map(|peak| [peak.centre, peak.floor]);
    Ok([("peaks", pairs.collect())].into())
}

fn read_peaks(inputs: &Inputs) -> Result<Vec<Peak>, String> {
    let pairs = inputs.buffer("peaks", &[inputs.size("curves")?, 2])?.as_chunks().0;
    Ok(pairs.iter().map(|&[centre, floor]| Peak { centre, floor }).collect())
}

/// The `areas`, each from `panels` equal panels.
fn equal_panels(inputs: &Inputs) -> Results {
    let (peaks, panels) = (read_peaks(inputs)?, inputs.size("panels")?);
    Ok([("areas", parallel::map(peaks.len(), |curve| peaks[curve].area(panels)))].into())
}

/// The `panels` of each job. Every fifth is long, so four threads that take turns each get one, at different times.
fn job_sizes(inputs: &Inputs) -> Results {
    let panels = (0..inputs.size("jobs")?).map(|job| if job % 5 == 0 { 128.0 } else { 16.0 });
    Ok([("panels", panels.collect())].into())
}

/// The curves make `jobs` equal batches, each with its own number of `panels`. Gives the `areas`, and for each
/// place in a batch their `means` over the jobs.
fn jobs(inputs: &Inputs) -> Results {
    let (peaks, jobs) = (read_peaks(inputs)?, inputs.size("jobs")?);
    let (panels, batch) = (inputs.buffer("panels", &[jobs])?, peaks.len() / jobs);
    if batch * jobs != peaks.len() {
        return Err("the reference needs `curves` to be a multiple of `jobs`".into());
    }
    let areas = parallel::map(peaks.len(), |curve| peaks[curve].area(panels[curve / batch] as usize));
    let mean = |place: usize| areas[place..].iter().step_by(batch).sum::<f64>() / jobs as f64;
    Ok([("means", (0..batch).map(mean).collect()), ("areas", areas)].into())
}

/// Each curve's adaptive area, and the number of `leaves`: the intervals that make it up.
fn adaptive(inputs: &Inputs) -> Results {
    let peaks = read_peaks(inputs)?;
    let integrate = |curve: usize| {
        let (mut total, mut leaves) = (0.0, 0.0);
        peaks[curve].refine(0.0, 1.0, 0, &mut |_, _, area| (total, leaves) = (total + area, leaves + 1.0));
        (total, leaves)
    };
    let (areas, leaves) = parallel::map(peaks.len(), integrate).into_iter().unzip();
    Ok([("areas", areas), ("leaves", leaves)].into())
}

/// For each curve, a slot for each of the finest intervals. A leaf's area is in the slot at which the leaf starts.
fn pieces(inputs: &Inputs) -> Results {
    const SLOTS: usize = 1 << MAX_DEPTH;
    let peaks = read_peaks(inputs)?;
    let slots_of = |curve: usize| {
        let mut slots = vec![0.0; SLOTS];
        peaks[curve].refine(0.0, 1.0, 0, &mut |from, _, area| slots[(from * SLOTS as f64) as usize] = area);
        slots
    };
    Ok([("pieces", parallel::map(peaks.len(), slots_of).concat())].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PEAK: Peak = Peak { centre: 0.3, floor: 0.001 };

    fn exact(Peak { centre, floor }: Peak) -> f64 {
        let width = floor.sqrt();
        (libm::atan((1.0 - centre) / width) + libm::atan(centre / width)) / width
    }

    #[test]
    fn equal_panels_reach_the_arctangent_at_fourth_order() {
        assert!((exact(PEAK) - 94.59721).abs() < 1e-5);
        let broad = Peak { floor: 1.0, ..PEAK };
        let [coarse, fine] = [32, 64].map(|panels| broad.area(panels) - exact(broad));
        assert!((libm::log2(coarse / fine) - 4.0).abs() < 0.05);
    }

    #[test]
    fn the_recursion_needs_nineteen_leaves() {
        let mut leaves = Vec::new();
        PEAK.refine(0.0, 1.0, 0, &mut |from, to, area| leaves.push((to - from, area)));
        assert!((leaves.iter().map(|leaf| leaf.1).sum::<f64>() - 94.59889).abs() < 1e-5);
        assert_eq!((leaves.len(), leaves.iter().map(|leaf| leaf.0).fold(1.0, f64::min)), (19, 1.0 / 128.0));
        assert!(PEAK.is_clear_cut(0.0, 1.0, 0));
    }

    #[test]
    fn the_pieces_add_up_to_areas_that_are_nearly_always_within_the_tolerance() {
        let parameters = [("curves", 1000.0), ("centre", 0.3)];
        let pairs = peaks(&Inputs::of(&parameters, &[])).unwrap();
        let inputs = Inputs::of(&parameters, &[("peaks", &pairs["peaks"])]);
        let (whole, pieces) = (adaptive(&inputs).unwrap(), pieces(&inputs).unwrap());
        let sums: Vec<f64> = pieces["pieces"].chunks(256).map(|slots| slots.iter().sum()).collect();
        assert_eq!(sums, whole["areas"]);
        let is_near = |&(peak, area): &(Peak, f64)| (area - exact(peak)).abs() <= EPSILON;
        let near = read_peaks(&inputs).unwrap().into_iter().zip(sums).filter(is_near).count();
        assert!(near >= 900, "{near}");
    }

    #[test]
    fn jobs_share_the_curves_evenly() {
        let buffers = [("peaks", &[0.3, 0.1, 0.6, 0.2][..]), ("panels", &[1.0, 3.0])];
        let results = jobs(&Inputs::of(&[("curves", 2.0), ("jobs", 2.0)], &buffers)).unwrap();
        let areas = [Peak { centre: 0.3, floor: 0.1 }.area(1), Peak { centre: 0.6, floor: 0.2 }.area(3)];
        assert_eq!((&results["areas"][..], results["means"][0]), (&areas[..], (areas[0] + areas[1]) / 2.0));
        let buffers = [("peaks", &[0.3, 0.1][..]), buffers[1]];
        assert!(jobs(&Inputs::of(&[("curves", 1.0), ("jobs", 2.0)], &buffers)).is_err());
    }
}
