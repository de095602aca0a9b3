//! Networks of genes that are active together: their correlations, and the threshold that the spacing of
//! eigenvalues suggests. A matrix is a list of rows; measurements have a row for each sample.

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("gene_networks_correlate", run_correlate),
    ("gene_networks_data", data),
    ("gene_networks_eigenvalues", run_eigenvalues),
    ("gene_networks_matrix", matrix),
    ("gene_networks_spectrum_error", spectrum_error),
    ("gene_networks_tridiagonal", run_tridiagonal),
];

const MAX_GENES: usize = 4096;
/// Eigenvalues that are closer than this count as one.
const LEAST_GAP: f64 = 1e-5;
/// A mean ratio of gaps below this is near enough to 2 ln 2 − 1, that of independent eigenvalues.
const NEAR_POISSON: f64 = 0.43;

type Matrix = Vec<Vec<f64>>;

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

/// The sum of the rows from column `first` on, each times its weight. This order reads memory in sequence.
fn combine(rows: &[Vec<f64>], weights: impl Iterator<Item = f64>, first: usize) -> Vec<f64> {
    let mut sums = vec![0.0; rows[0].len() - first];
    for (row, weight) in rows.iter().zip(weights) {
        for (sum, value) in sums.iter_mut().zip(&row[first..]) {
            *sum += weight * value;
        }
    }
    sums
}

/// Centres each gene's column, and scales it to unit length.
fn standardise(mut samples: Matrix) -> Result<Matrix, String> {
    for gene in 0..samples[0].len() {
        let mean = samples.iter().map(|row| row[gene]).sum::<f64>() / samples.len() as f64;
        let length = samples.iter().map(|row| (row[gene] - mean) * (row[gene] - mean)).sum::<f64>().sqrt();
        if length == 0.0 {
            return Err(format!("gene {gene} never varies, so it has no correlations"));
        }
        samples.iter_mut().for_each(|row| row[gene] = (row[gene] - mean) / length);
    }
    Ok(samples)
}

fn correlate(z: &Matrix) -> Matrix {
    parallel::map(z[0].len(), |gene| combine(z, z.iter().map(|row| row[gene]), 0))
}

fn thresholded(correlation: &Matrix, threshold: f64) -> Matrix {
    let keep = |&r: &f64| if r.abs() < threshold { 0.0 } else { r };
    correlation.iter().map(|row| row.iter().map(keep).collect()).collect()
}

/// A symmetric matrix's `diagonal`, and the entries to the `left` of it, of which the first is zero.
struct Tridiagonal {
    diagonal: Vec<f64>,
    left: Vec<f64>,
}

/// Step k reflects the rows and columns after k, so that row k ends just after the diagonal.
fn householder(mut a: Matrix) -> Tridiagonal {
    let n = a.len();
    for k in 0..n.saturating_sub(2) {
        // These vectors start at index k.
        let mut v = a[k][k..].to_vec();
        v[0] = 0.0;
        let length = dot(&v, &v).sqrt();
        if length < 1e-30 {
            continue;
        }
        v[1] += length.copysign(v[1]);
        let scale = 1.0 / dot(&v, &v).sqrt();
        v.iter_mut().for_each(|v| *v *= scale);

        let p = combine(&a[k..], v.iter().map(|v| 2.0 * v), k);
        let along = dot(&v, &p);
        let w: Vec<f64> = p.iter().zip(&v).map(|(p, v)| p - along * v).collect();
        for (i, row) in a[k..].iter_mut().enumerate() {
            for ((entry, v_j), w_j) in row[k..].iter_mut().zip(&v).zip(&w) {
                *entry -= v[i] * w_j + w[i] * v_j;
            }
        }
    }
    Tridiagonal {
        diagonal: (0..n).map(|i| a[i][i]).collect(),
        left: (0..n).map(|i| if i > 0 { a[i][i - 1] } else { 0.0 }).collect(),
    }
}

impl Tridiagonal {
    /// As many eigenvalues lie below `x` as there are negative pivots in the matrix less x·I.
    fn count_below(&self, x: f64) -> usize {
        let (mut pivot, mut count) = (1.0, 0);
        for (a, b) in self.diagonal.iter().zip(&self.left) {
            pivot = a - x - b * b / pivot;
            if pivot == 0.0 {
                pivot = -1e-100;
            }
            count += usize::from(pivot < 0.0);
        }
        count
    }

    /// In rising order, each by a bisection of its own. No entry of a correlation matrix exceeds 1, so no
    /// eigenvalue exceeds the number of rows.
    fn eigenvalues(&self) -> Vec<f64> {
        let n = self.diagonal.len();
        parallel::map(n, |index| {
            let (mut low, mut high) = (-(n as f64), n as f64);
            for _ in 0..44 {
                let middle = 0.5 * (low + high);
                *if self.count_below(middle) > index { &mut high } else { &mut low } = middle;
            }
            0.5 * (low + high)
        })
    }
}

/// The mean of the smaller over the larger of successive gaps, or 0 if there are no two gaps.
fn gap_ratio(eigenvalues: &[f64]) -> f64 {
    let gaps: Vec<f64> =
        eigenvalues.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap >= LEAST_GAP).collect();
    let ratios = gaps.windows(2).map(|pair| pair[0].min(pair[1]) / pair[0].max(pair[1]));
    let count = ratios.len().max(1);
    ratios.sum::<f64>() / count as f64
}

/// How many groups of genes the nonzero entries connect.
fn count_modules(network: &Matrix) -> usize {
    let mut unseen: Vec<usize> = (0..network.len()).collect();
    let mut modules = 0;
    while let Some(first) = unseen.pop() {
        let mut frontier = vec![first];
        while let Some(gene) = frontier.pop() {
            frontier.extend(unseen.extract_if(.., |other| network[gene][*other] != 0.0));
        }
        modules += 1;
    }
    modules
}

/// Each gene follows its module's signal, plus 0.6 of noise. Its level and scale change no correlation.
fn measurements(genes: usize, samples: usize, modules: usize, seed: u32) -> Matrix {
    let mut random = Random::new(seed);
    let draws: Matrix =
        (0..modules + genes).map(|_| (0..samples).map(|_| random.normal()).collect()).collect();
    let units: Vec<_> = (0..genes).map(|_| (4.0 + 8.0 * random.uniform(), 0.5 + random.uniform())).collect();
    let value = |gene: usize, sample: usize| {
        let (level, scale) = units[gene];
        level + scale * (draws[gene % modules][sample] + 0.6 * draws[modules + gene][sample])
    };
    (0..samples).map(|sample| (0..genes).map(|gene| value(gene, sample)).collect()).collect()
}

// What follows connects the method to the exercises' buffers.

fn gene_count(inputs: &Inputs) -> Result<usize, String> {
    let genes = Some(inputs.size("genes")?).filter(|&genes| genes <= MAX_GENES);
    genes.ok_or(format!("the reference takes at most {MAX_GENES} `genes`"))
}

fn rows(inputs: &Inputs, name: &str, count: usize) -> Result<Matrix, String> {
    let genes = gene_count(inputs)?;
    Ok(inputs.buffer(name, &[count, genes])?.chunks(genes).map(<[f64]>::to_vec).collect())
}

fn generate(inputs: &Inputs) -> Result<Matrix, String> {
    let (genes, samples, modules) = (gene_count(inputs)?, inputs.size("samples")?, inputs.size("modules")?);
    if modules > genes || samples > MAX_GENES {
        return Err(format!("`modules` can be at most `genes`, and `samples` at most {MAX_GENES}"));
    }
    Ok(measurements(genes, samples, modules, inputs.seed))
}

/// Gives `activity`.
fn data(inputs: &Inputs) -> Results {
    Ok([("activity", generate(inputs)?.concat())].into())
}

/// Gives `activity`, its `correlation`, and as many `thresholds` as `matrices`, from `lowest` on by `rise`.
fn matrix(inputs: &Inputs) -> Results {
    let (activity, lowest, rise) = (generate(inputs)?, inputs.number("lowest")?, inputs.number("rise")?);
    let thresholds = (0..inputs.size("matrices")?).map(|index| lowest + rise * index as f64).collect();
    let correlation = correlate(&standardise(activity.clone())?).concat();
    Ok([("activity", activity.concat()), ("correlation", correlation), ("thresholds", thresholds)].into())
}

fn run_correlate(inputs: &Inputs) -> Results {
    let z = standardise(rows(inputs, "activity", inputs.size("samples")?)?)?;
    Ok([("correlation", correlate(&z).concat()), ("z", z.concat())].into())
}

/// `correlation` at each of the `thresholds`.
fn networks(inputs: &Inputs) -> Result<Vec<Matrix>, String> {
    let correlation = rows(inputs, "correlation", gene_count(inputs)?)?;
    let thresholds = inputs.buffer("thresholds", &[inputs.size("matrices")?])?;
    Ok(thresholds.iter().map(|&threshold| thresholded(&correlation, threshold)).collect())
}

fn reduce(networks: &[Matrix]) -> Vec<Tridiagonal> {
    parallel::map(networks.len(), |index| householder(networks[index].clone()))
}

/// Gives `bands`: for each matrix, its diagonal and then the entries to the left of that.
fn run_tridiagonal(inputs: &Inputs) -> Results {
    let bands = reduce(&networks(inputs)?).into_iter().flat_map(|t| [t.diagonal, t.left]).flatten();
    Ok([("bands", bands.collect())].into())
}

/// Gives each matrix's `eigenvalues` and mean gap `ratios`, and the number of `modules_found` at the first
/// threshold whose ratio is near Poisson's, or else at the last.
fn run_eigenvalues(inputs: &Inputs) -> Results {
    let networks = networks(inputs)?;
    let spectra: Matrix = reduce(&networks).iter().map(Tridiagonal::eigenvalues).collect();
    let ratios: Vec<f64> = spectra.iter().map(|spectrum| gap_ratio(spectrum)).collect();
    let chosen = ratios.iter().position(|&ratio| ratio < NEAR_POISSON).unwrap_or(ratios.len() - 1);
    let modules = vec![count_modules(&networks[chosen]) as f64];
    Ok([("eigenvalues", spectra.concat()), ("ratios", ratios), ("modules_found", modules)].into())
}

/// Rounding can lead to quite another tridiagonal matrix that is just as right, so the student's `bands` are
/// judged by their eigenvalues: the largest error, over the largest eigenvalue.
fn spectrum_error(inputs: &Inputs) -> Results {
    let expected = &run_eigenvalues(inputs)?["eigenvalues"];
    let bands = rows(inputs, "student_bands", 2 * inputs.size("matrices")?)?;
    let theirs = |pair: &[Vec<f64>]| Tridiagonal { diagonal: pair[0].clone(), left: pair[1].clone() };
    let found = bands.chunks(2).flat_map(|pair| theirs(pair).eigenvalues());
    let error = found.zip(expected).map(|(found, expected)| (found - expected).abs()).fold(0.0, f64::max);
    Ok([("bands", vec![error / expected.iter().fold(0.0, |most: f64, value| most.max(value.abs()))])].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generated(changes: &[(&str, f64)]) -> Result<Inputs, String> {
        let sizes = [("genes", 512.0), ("samples", 64.0), ("modules", 32.0), ("matrices", 2.0)];
        let mut inputs = Inputs::of(&[&sizes, &[("lowest", 0.2), ("rise", 0.4)][..], changes].concat(), &[]);
        let buffers = matrix(&inputs)?;
        inputs.buffers.extend(buffers.into_iter().map(|(name, values)| (name.into(), values)));
        Ok(inputs)
    }

    #[test]
    fn correlation_ignores_level_and_scale() {
        let samples = vec![vec![1.0, 30.0, 5.0, 1.0], vec![2.0, 50.0, 4.0, 3.0], vec![3.0, 70.0, 3.0, 2.0]];
        let first = &correlate(&standardise(samples).unwrap())[0];
        assert!(first.iter().zip([1.0, 1.0, -1.0, 0.5]).all(|(found, r)| (found - r).abs() < 1e-12));
    }

    #[test]
    fn the_second_difference_has_its_known_least_eigenvalue() {
        let entry = |i: usize, j: usize| *[2.0, -1.0].get(i.abs_diff(j)).unwrap_or(&0.0);
        // Shuffled, so that the reflections have work to do.
        let shuffled = (0..48).map(|i| (0..48).map(|j| entry(i * 11 % 48, j * 11 % 48)).collect()).collect();
        assert!((householder(shuffled).eigenvalues()[0] - 0.004_109_21).abs() < 1e-8);
    }

    #[test]
    fn independent_values_have_poissons_ratio() {
        let mut random = Random::new(1);
        let mut values: Vec<f64> = (0..50_000).map(|_| 5e4 * random.uniform()).collect();
        values.sort_by(f64::total_cmp);
        assert!((gap_ratio(&values) - (2.0 * std::f64::consts::LN_2 - 1.0)).abs() < 0.005);
        assert_eq!(gap_ratio(&[1.0, 1.0, 2.0]), 0.0);
    }

    #[test]
    fn the_eigenvalues_of_random_symmetric_matrices_repel() {
        let mut random = Random::new(1);
        let ratio = |_| {
            let g: Matrix = (0..64).map(|_| (0..64).map(|_| random.normal()).collect()).collect();
            let symmetric = (0..64).map(|i| (0..64).map(|j| g[i][j] + g[j][i]).collect()).collect();
            gap_ratio(&householder(symmetric).eigenvalues())
        };
        let mean = (0..60).map(ratio).sum::<f64>() / 60.0;
        assert!((mean - 0.53).abs() < 0.015, "{mean}");
    }

    #[test]
    fn the_spacing_finds_the_planted_modules() {
        let results = run_eigenvalues(&generated(&[]).unwrap()).unwrap();
        let ratios = &results["ratios"];
        assert!((ratios[0] - 0.527).abs() < 1e-3 && (ratios[1] - 0.399).abs() < 1e-3, "{ratios:?}");
        assert_eq!(results["modules_found"], [32.0]);
    }

    #[test]
    fn bands_are_judged_by_their_eigenvalues() {
        let mut inputs = generated(&[("genes", 12.0), ("modules", 3.0)]).unwrap();
        let right = run_tridiagonal(&inputs).unwrap().remove("bands").unwrap();
        let mut error_with = |index: usize| {
            let mut bands = right.clone();
            bands[index] = -bands[index];
            inputs.buffers.insert("student_bands".into(), bands);
            spectrum_error(&inputs).unwrap()["bands"][0]
        };
        assert_eq!(error_with(13), 0.0, "a sign beside the diagonal changes no eigenvalue");
        assert!(error_with(1) > 0.01);
    }

    #[test]
    fn bad_parameters_are_refused() {
        for change in [("samples", 1.0), ("modules", 513.0), ("genes", 5000.0)] {
            assert!(generated(&[change]).is_err(), "{change:?}");
        }
    }
}
