//! The Gauss transform, G(y) = Σ q·exp(−|y − x|²/h²) over sources x of weight q: summed directly, and by the
//! improved fast Gauss transform (IFGT). The exercises are in the plane; the methods work in `D` dimensions.

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("gauss_transform_direct", run_direct),
    ("gauss_transform_entropy", run_entropy),
    ("gauss_transform_fast", run_fast),
    ("gauss_transform_grid", grid),
    ("gauss_transform_sources", clustered_sources),
    ("gauss_transform_survey", survey),
];

const MAX_ORDER: usize = 10;

type Point<const D: usize> = [f64; D];
/// A place and a weight.
type Source<const D: usize> = (Point<D>, f64);

/// From `centre` to `point`, in units of `h`.
fn offset<const D: usize>(point: Point<D>, centre: Point<D>, h: f64) -> Point<D> {
    std::array::from_fn(|axis| (point[axis] - centre[axis]) / h)
}

fn squared<const D: usize>(vector: Point<D>) -> f64 {
    vector.iter().map(|x| x * x).sum()
}

fn direct<const D: usize>(sources: &[Source<D>], targets: &[Point<D>], h: f64) -> Vec<f64> {
    let scale = -1.0 / (h * h);
    parallel::map(targets.len(), |i| {
        sources.iter().map(|&(x, q)| q * libm::exp(scale * squared(offset(targets[i], x, 1.0)))).sum()
    })
}

struct Cluster<const D: usize> {
    centre: Point<D>,
    sources: Vec<Source<D>>,
}

/// The first centre is source 0. Each further one is the source that lies farthest from all centres so far.
fn farthest_point_clusters<const D: usize>(sources: &[Source<D>], count: usize) -> Vec<Cluster<D>> {
    let mut clusters = Vec::new();
    // For each source, the squared distance to its nearest centre, and that centre's number.
    let mut nearest = vec![(f64::INFINITY, 0); sources.len()];
    let mut farthest = 0;
    for number in 0..count {
        let centre = sources[farthest].0;
        clusters.push(Cluster { centre, sources: Vec::new() });
        for (nearest, &(x, _)) in nearest.iter_mut().zip(sources) {
            let distance = squared(offset(x, centre, 1.0));
            if distance < nearest.0 {
                *nearest = (distance, number);
            }
        }
        farthest = (0..sources.len()).max_by(|&i, &j| nearest[i].0.total_cmp(&nearest[j].0)).unwrap_or(0);
    }
    for (&source, (_, number)) in sources.iter().zip(nearest) {
        clusters[number].sources.push(source);
    }
    clusters
}

/// Calls `visit` with each term of degree below `order`, the last exponent running fastest. The first term
/// is `first`, and raising an exponent from k − 1 to k multiplies it by `factor(coordinate, k)`.
fn for_each_term(
    coordinates: &[f64],
    order: usize,
    first: f64,
    factor: &impl Fn(f64, usize) -> f64,
    visit: &mut impl FnMut(f64),
) {
    let mut term = first;
    for exponent in 0..order {
        match &coordinates[1..] {
            [] => visit(term),
            rest => for_each_term(rest, order - exponent, term, factor, visit),
        }
        term *= factor(coordinates[0], exponent + 1);
    }
}

/// The binomial coefficient (order − 1 + dimensions) choose dimensions.
fn term_count(dimensions: usize, order: usize) -> usize {
    (1..=dimensions).fold(1, |count, k| count * (order - 1 + k) / k)
}

/// A cluster's centre, and its coefficients C_α = (2^|α| / α!) Σ q·exp(−|a|²)·a^α, with a = (x − centre)/h.
type Expansion<const D: usize> = (Point<D>, Vec<f64>);

fn expand<const D: usize>(clusters: &[Cluster<D>], order: usize, h: f64) -> Vec<Expansion<D>> {
    parallel::map(clusters.len(), |number| {
        let Cluster { centre, ref sources } = clusters[number];
        let mut coefficients = vec![0.0; term_count(D, order)];
        for &(x, q) in sources {
            let (a, mut index) = (offset(x, centre, h), 0);
            let factor = |a, exponent| 2.0 * a / exponent as f64;
            for_each_term(&a, order, q * libm::exp(-squared(a)), &factor, &mut |term| {
                coefficients[index] += term;
                index += 1;
            });
        }
        (centre, coefficients)
    })
}

/// G(y) ≈ Σ exp(−|b|²) Σ C_α·b^α over the clusters, with b = (y − centre)/h.
fn evaluate<const D: usize>(
    expansions: &[Expansion<D>],
    targets: &[Point<D>],
    order: usize,
    h: f64,
) -> Vec<f64> {
    parallel::map(targets.len(), |i| {
        let mut sum = 0.0;
        for (centre, coefficients) in expansions {
            let (b, mut index) = (offset(targets[i], *centre, h), 0);
            for_each_term(&b, order, libm::exp(-squared(b)), &|b, _| b, &mut |term| {
                sum += coefficients[index] * term;
                index += 1;
            });
        }
        sum
    })
}

/// The IFGT's largest error at the sources themselves, for each of `orders`.
fn errors<const D: usize>(sources: &[Source<D>], clusters: usize, h: f64, orders: &[usize]) -> Vec<f64> {
    let targets: Vec<_> = sources.iter().map(|source| source.0).collect();
    let (exact, clusters) = (direct(sources, &targets, h), farthest_point_clusters(sources, clusters));
    let error = |&order| {
        let fast = evaluate(&expand(&clusters, order, h), &targets, order, h);
        fast.iter().zip(&exact).map(|(fast, exact)| (fast - exact).abs()).fold(0.0, f64::max)
    };
    orders.iter().map(error).collect()
}

// What follows connects the methods to the exercises' buffers.

fn bandwidth(inputs: &Inputs) -> Result<f64, String> {
    Some(inputs.number("h")?).filter(|&h| h > 0.0).ok_or("the reference needs a positive `h`".into())
}

fn order(inputs: &Inputs) -> Result<usize, String> {
    let order = Some(inputs.size("order")?).filter(|&order| order <= MAX_ORDER);
    order.ok_or(format!("the reference needs an `order` of at most {MAX_ORDER}"))
}

fn points<'a>(inputs: &'a Inputs, name: &str, count: usize) -> Result<&'a [Point<2>], String> {
    Ok(inputs.buffer(name, &[count, 2])?.as_chunks().0)
}

fn targets(inputs: &Inputs) -> Result<&[Point<2>], String> {
    points(inputs, "targets", inputs.size("rows")?.saturating_mul(inputs.size("columns")?))
}

fn sources(inputs: &Inputs) -> Result<Vec<Source<2>>, String> {
    let n = inputs.size("n")?;
    let weights = inputs.buffer("weights", &[n])?.iter().copied();
    Ok(points(inputs, "sources", n)?.iter().copied().zip(weights).collect())
}

/// Cluster c has the sources from `starts[c]` up to `starts[c + 1]`.
fn expansions(inputs: &Inputs) -> Result<Vec<Expansion<2>>, String> {
    let (count, sources) = (inputs.size("clusters")?, sources(inputs)?);
    let runs = inputs.buffer("starts", &[count + 1])?.windows(2);
    let cluster = |(&centre, run): (&Point<2>, &[f64])| {
        Some(Cluster { centre, sources: sources.get(run[0] as usize..run[1] as usize)?.to_vec() })
    };
    let clusters: Option<Vec<_>> = points(inputs, "centres", count)?.iter().zip(runs).map(cluster).collect();
    let clusters = clusters.ok_or("the reference needs `starts` to rise, and to end at `n` or before")?;
    Ok(expand(&clusters, order(inputs)?, bandwidth(inputs)?))
}

fn run_direct(inputs: &Inputs) -> Results {
    Ok([("density", direct(&sources(inputs)?, targets(inputs)?, bandwidth(inputs)?))].into())
}

fn run_fast(inputs: &Inputs) -> Results {
    let expansions = expansions(inputs)?;
    let density = evaluate(&expansions, targets(inputs)?, order(inputs)?, bandwidth(inputs)?);
    let coefficients = expansions.into_iter().flat_map(|(_, coefficients)| coefficients).collect();
    Ok([("coefficients", coefficients), ("density", density)].into())
}

/// −ln of the mean of G over the sources themselves.
fn run_entropy(inputs: &Inputs) -> Results {
    let targets = points(inputs, "sources", inputs.size("n")?)?;
    let density = evaluate(&expansions(inputs)?, targets, order(inputs)?, bandwidth(inputs)?);
    Ok([("entropy", vec![-libm::log(density.iter().sum::<f64>() / density.len() as f64)])].into())
}

/// Gives `targets`: the centres of `rows` × `columns` cells that fill the unit square.
fn grid(inputs: &Inputs) -> Results {
    let (rows, columns) = (inputs.size("rows")?, inputs.size("columns")?);
    let centre = |index: usize, length: usize| (index as f64 + 0.5) / length as f64;
    let target = |i| [centre(i % columns, columns), centre(i / columns, rows)];
    Ok([("targets", (0..rows * columns).flat_map(target).collect())].into())
}

fn uniform_sources<const D: usize>(n: usize, random: &mut Random) -> Vec<Source<D>> {
    (0..n).map(|_| (std::array::from_fn(|_| random.uniform()), 1.0 / n as f64)).collect()
}

/// Gives `sources` in the unit square and their `weights`, both sorted by cluster, with the clusters'
/// `centres` and `starts`. A share `clumping` of the sources gathers in three clumps, and each weight differs
/// from 1/n by up to the share `unevenness`.
fn clustered_sources(inputs: &Inputs) -> Results {
    const CLUMPS: [(Point<2>, f64); 3] = [([0.27, 0.3], 0.09), ([0.73, 0.38], 0.07), ([0.5, 0.75], 0.08)];
    let (n, count) = (inputs.size("n")?, inputs.size("clusters")?);
    let (clumping, unevenness) = (inputs.number("clumping")?, inputs.number("unevenness")?);
    if count > n.min(1024) {
        return Err("`clusters` can be at most `n`, and at most 1024".into());
    }
    let mut random = Random::new(inputs.seed);
    let mut sources = uniform_sources(n, &mut random);
    for (i, (place, weight)) in sources.iter_mut().enumerate() {
        let (middle, spread) = CLUMPS[i % CLUMPS.len()];
        let in_clump = middle.map(|middle| (middle + spread * random.normal()).clamp(0.0, 1.0));
        if random.uniform() < clumping {
            *place = in_clump;
        }
        *weight *= 1.0 + unevenness * (2.0 * random.uniform() - 1.0);
    }

    let clusters = farthest_point_clusters(&sources, count);
    let sorted = || clusters.iter().flat_map(|cluster| &cluster.sources);
    let mut starts = vec![0.0];
    for (number, cluster) in clusters.iter().enumerate() {
        starts.push(starts[number] + cluster.sources.len() as f64);
    }
    Ok([
        ("sources", sorted().flat_map(|source| source.0).collect()),
        ("weights", sorted().map(|source| source.1).collect()),
        ("centres", clusters.iter().flat_map(|cluster| cluster.centre).collect()),
        ("starts", starts),
    ]
    .into())
}

/// For pictures. Gives the `orders` from 1 to `survey_orders` and, in 2, 4 and 8 dimensions, the `errors` of
/// the IFGT on 128 uniform points with h = 0.4 and 16 clusters, and its `costs` in terms per target.
fn survey(inputs: &Inputs) -> Results {
    fn row<const D: usize>(orders: &[usize]) -> Vec<f64> {
        errors(&uniform_sources::<D>(128, &mut Random::new(1)), 16, 0.4, orders)
    }
    let orders: Vec<usize> = match inputs.size("survey_orders")? {
        highest @ ..=MAX_ORDER => (1..=highest).collect(),
        _ => return Err(format!("`survey_orders` can be at most {MAX_ORDER}")),
    };
    let costs = |dimensions| orders.iter().map(move |&order| 16.0 * term_count(dimensions, order) as f64);
    Ok([
        ("orders", orders.iter().map(|&order| order as f64).collect()),
        ("errors", [row::<2>(&orders), row::<4>(&orders), row::<8>(&orders)].concat()),
        ("costs", [2, 4, 8].into_iter().flat_map(costs).collect()),
    ]
    .into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standard() -> Vec<Source<2>> {
        uniform_sources(512, &mut Random::new(1))
    }

    /// With the generators' buffers.
    fn generated(changes: &[(&str, f64)]) -> Result<Inputs, String> {
        let sizes = [("n", 200.0), ("clusters", 16.0), ("rows", 3.0), ("columns", 5.0), ("order", 10.0)];
        let rest = [("h", 0.4), ("clumping", 0.5), ("unevenness", 0.5)];
        let mut inputs = Inputs::of(&[&sizes, &rest[..], changes].concat(), &[]);
        let buffers = clustered_sources(&inputs)?.into_iter().chain(grid(&inputs)?);
        inputs.buffers.extend(buffers.map(|(name, values)| (name.into(), values)));
        Ok(inputs)
    }

    #[test]
    fn the_direct_sum_matches_an_independent_one() {
        let sources = standard();
        assert!((direct(&sources, &[sources[0].0], 0.4)[0] - 0.341_371).abs() < 1e-6);
    }

    #[test]
    fn the_error_falls_with_the_order_as_computed_independently() {
        let found: Vec<_> =
            errors(&standard(), 16, 0.4, &[4, 6, 8]).iter().map(|e| format!("{e:.1e}")).collect();
        assert_eq!(found, ["1.3e-3", "6.2e-5", "2.7e-6"]);
    }

    #[test]
    fn the_terms_multiply_with_the_dimension() {
        assert_eq!((term_count(2, 6), term_count(8, 6)), (21, 1287));
        let mut visited = 0;
        for_each_term(&[1.0; 8], 6, 1.0, &|x, _| x, &mut |_| visited += 1);
        assert_eq!(visited, 1287);
    }

    #[test]
    fn the_last_exponent_runs_fastest() {
        let mut terms = Vec::new();
        for_each_term(&[2.0, 3.0], 3, 1.0, &|x, _| x, &mut |term| terms.push(term));
        assert_eq!(terms, [1.0, 3.0, 9.0, 2.0, 6.0, 4.0]);
    }

    #[test]
    fn the_series_converges_in_four_dimensions() {
        let found = errors(&uniform_sources::<4>(64, &mut Random::new(1)), 8, 1.0, &[2, 10]);
        assert!(found[0] > 1e-3 && found[1] < 1e-6, "{found:?}");
    }

    #[test]
    fn both_methods_agree_on_generated_buffers() {
        let inputs = generated(&[]).unwrap();
        let (exact, fast) = (run_direct(&inputs).unwrap(), run_fast(&inputs).unwrap());
        assert_eq!(fast["density"].len(), 15);
        assert!(exact["density"].iter().zip(&fast["density"]).all(|(a, b)| (a - b).abs() < 1e-6));
    }

    #[test]
    fn clumps_lower_the_entropy_and_one_point_has_none() {
        let entropy = |changes: &[_]| run_entropy(&generated(changes).unwrap()).unwrap()["entropy"][0];
        assert!(entropy(&[("clumping", 1.0)]) < entropy(&[("clumping", 0.0)]));
        assert_eq!(entropy(&[("n", 1.0), ("clusters", 1.0), ("unevenness", 0.0)]), 0.0);
    }

    #[test]
    fn bad_parameters_are_refused() {
        for change in [("h", 0.0), ("order", 11.0), ("clusters", 201.0)] {
            assert!(generated(&[change]).and_then(|inputs| run_fast(&inputs)).is_err(), "{change:?}");
        }
        let mut inputs = generated(&[]).unwrap();
        inputs.buffers.insert("starts".into(), vec![900.0; 17]);
        assert!(run_fast(&inputs).is_err());
    }
}
