//! Fuzzy Minimals clustering in the plane: a search slides from every point to a prototype, so the number of
//! clusters is a result and not a choice.

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[("fuzzy_minimals", run), ("fuzzy_minimals_points", generate)];

/// A search ends with the first step that is shorter than this.
const SETTLED: f64 = 1e-4;
/// Searches that end this close together have found the same prototype.
const SAME_PROTOTYPE: f64 = 0.05;
const BISECTIONS: usize = 50;

type Point = [f64; 2];

fn squared_distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

/// How much `point` belongs to a prototype at `centre`, from 0 to 1.
fn membership(point: Point, centre: Point, r: f64) -> f64 {
    1.0 / (1.0 + r * r * squared_distance(point, centre))
}

fn mean_of(points: &[Point], term: impl Fn(Point) -> f64) -> f64 {
    points.iter().map(|&point| term(point)).sum::<f64>() / points.len() as f64
}

/// What the whole cloud says about the scale of its clusters.
struct Scale {
    mean: Point,
    /// The entries xx, xy and yy.
    covariance: [f64; 3],
    f: f64,
    r: f64,
}

fn scale(points: &[Point]) -> Result<Scale, String> {
    let mean = [0, 1].map(|axis| mean_of(points, |point| point[axis]));
    let covariance @ [xx, xy, yy] = [(0, 0), (0, 1), (1, 1)]
        .map(|(a, b)| mean_of(points, |point| (point[a] - mean[a]) * (point[b] - mean[b])));
    let determinant = xx * yy - xy * xy;
    if determinant <= 1e-9 * xx * yy {
        return Err("Fuzzy Minimals needs points that do not all lie on one line".into());
    }

    // The scatter about p is C + d dᵀ, with d = p − mean. So its determinant is det C · (1 + dᵀ C⁻¹ d).
    let f = mean_of(points, |point| {
        let (dx, dy) = (point[0] - mean[0], point[1] - mean[1]);
        1.0 / (determinant + yy * dx * dx - 2.0 * xy * dx * dy + xx * dy * dy).sqrt()
    });

    // Solve r² = f · Σ membership. No membership exceeds 1, which bounds r.
    let n = points.len() as f64;
    let (mut low, mut high) = (0.0, (f * n).sqrt());
    for _ in 0..BISECTIONS {
        let r = 0.5 * (low + high);
        if r * r < f * n * mean_of(points, |point| membership(point, mean, r)) {
            low = r;
        } else {
            high = r;
        }
    }
    Ok(Scale { mean, covariance, f, r: 0.5 * (low + high) })
}

/// From `position` to the mean of the points, each weighted by its squared membership.
fn shift(points: &[Point], position: Point, r: f64) -> Point {
    let (mut pull, mut total) = ([0.0; 2], 0.0);
    for &point in points {
        let weight = membership(point, position, r).powi(2);
        pull[0] += weight * (point[0] - position[0]);
        pull[1] += weight * (point[1] - position[1]);
        total += weight;
    }
    pull.map(|part| part / total)
}

/// Where the search from `position` ends, and after how many steps.
fn search(points: &[Point], mut position: Point, r: f64, limit: usize) -> (Point, usize) {
    for step in 1..=limit {
        let [dx, dy] = shift(points, position, r);
        position = [position[0] + dx, position[1] + dy];
        if dx * dx + dy * dy < SETTLED * SETTLED {
            return (position, step);
        }
    }
    (position, limit)
}

/// The prototypes, and for each end the number of the first one that is near it.
fn pick_prototypes(ends: &[Point]) -> (Vec<Point>, Vec<usize>) {
    let mut prototypes: Vec<Point> = Vec::new();
    let mut cluster_of = |end: Point| {
        let is_near = |&kept: &Point| squared_distance(end, kept) <= SAME_PROTOTYPE * SAME_PROTOTYPE;
        prototypes.iter().position(is_near).unwrap_or_else(|| {
            prototypes.push(end);
            prototypes.len() - 1
        })
    };
    let clusters = ends.iter().map(|&end| cluster_of(end)).collect();
    (prototypes, clusters)
}

/// Clusters the `n` rows of `points`, with at most `limit` steps in a search.
fn run(inputs: &Inputs) -> Results {
    let (n, limit) = (inputs.size("n")?, inputs.size("limit")?);
    let points: &[Point] = inputs.buffer("points", &[n, 2])?.as_chunks().0;
    let Scale { mean, covariance, f, r } = scale(points)?;
    let (ends, steps): (Vec<Point>, Vec<usize>) =
        parallel::map(n, |i| search(points, points[i], r, limit)).into_iter().unzip();
    let (mut prototypes, clusters) = pick_prototypes(&ends);
    let count = prototypes.len();
    // The rest of the list may hold anything.
    prototypes.resize(n, [f64::NAN; 2]);

    let numbers = |whole: Vec<usize>| whole.into_iter().map(|value| value as f64).collect();
    Ok([
        ("mean", mean.into()),
        ("covariance", covariance.into()),
        ("factors", vec![f, r]),
        ("ends", ends.into_flattened()),
        ("steps", numbers(steps)),
        ("prototypes", prototypes.into_flattened()),
        ("count", numbers(vec![count])),
        ("cluster", numbers(clusters)),
    ]
    .into())
}

/// `n` points that cycle through `clouds` centres, each with normal noise of deviation `spread`.
fn generate(inputs: &Inputs) -> Results {
    const CENTRES: [Point; 4] = [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0], [4.0, 4.0]];
    let (n, spread) = (inputs.size("n")?, inputs.number("spread")?);
    let centres = CENTRES.get(..inputs.size("clouds")?).ok_or("`clouds` must be from 1 to 4")?;
    let mut random = Random::new(inputs.seed);
    let coordinates = centres.iter().cycle().take(n).flatten();
    Ok([("points", coordinates.map(|centre| centre + spread * random.normal()).collect())].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clouds(n: f64, clouds: f64) -> Inputs {
        let mut inputs = Inputs::of(&[("n", n), ("clouds", clouds), ("spread", 0.4), ("limit", 100.0)], &[]);
        inputs.buffers.insert("points".into(), generate(&inputs).unwrap()["points"].clone());
        inputs
    }

    #[test]
    fn the_corners_of_a_square_give_the_closed_form() {
        let r = scale(&[[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]]).unwrap().r;
        assert!((r * r * (1.0 + 2.0 * r * r) - 4.0 / 3.0_f64.sqrt()).abs() < 1e-12);
        assert!((r - 0.923_725).abs() < 1e-6);
    }

    #[test]
    fn the_linear_formula_for_f_equals_its_definition() {
        let inputs = clouds(31.0, 3.0);
        let points: &[Point] = inputs.buffers["points"].as_chunks().0;
        let by_definition = mean_of(points, |p| {
            let entry = |a: usize, b: usize| mean_of(points, |x| (x[a] - p[a]) * (x[b] - p[b]));
            1.0 / (entry(0, 0) * entry(1, 1) - entry(0, 1).powi(2)).sqrt()
        });
        assert!((scale(points).unwrap().f - by_definition).abs() < 1e-12);
    }

    #[test]
    fn three_clouds_match_an_independent_solution() {
        let results = run(&clouds(96.0, 3.0)).unwrap();
        assert!((results["factors"][1] - 1.264_708).abs() < 1e-6);
        assert_eq!(results["count"], [3.0]);
        for (found, expected) in
            results["prototypes"].iter().zip([0.007, -0.141, 3.997, -0.137, 0.080, 3.933])
        {
            assert!((found - expected).abs() < 1e-3, "{found} is not {expected}");
        }
        let steps = results["steps"].iter().map(|&steps| steps as usize);
        assert_eq!((steps.clone().min(), steps.max()), (Some(6), Some(14)));
        assert!(results["cluster"].iter().enumerate().all(|(i, &cluster)| cluster as usize == i % 3));
    }

    #[test]
    fn more_points_raise_r_but_not_the_count() {
        let results = run(&clouds(1000.0, 4.0)).unwrap();
        assert!(results["factors"][1] > 1.5);
        assert_eq!(results["count"], [4.0]);
    }

    #[test]
    fn a_prototype_must_be_far_from_those_kept_not_from_every_end() {
        let (prototypes, clusters) = pick_prototypes(&[[0.0, 0.0], [0.04, 0.0], [0.08, 0.0]]);
        assert_eq!((prototypes, clusters), (vec![[0.0, 0.0], [0.08, 0.0]], vec![0, 0, 1]));
    }

    #[test]
    fn bad_parameters_are_refused() {
        for n in [1.0, 2.0] {
            assert!(run(&clouds(n, 3.0)).unwrap_err().contains("one line"));
        }
        assert!(generate(&Inputs::of(&[("n", 9.0), ("clouds", 5.0), ("spread", 1.0)], &[])).is_err());
    }
}
