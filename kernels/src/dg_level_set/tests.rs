use std::f64::consts::TAU;

use super::basis::legendre;
use super::*;

fn sample(grid: &Grid, value: impl Fn(f64, f64) -> f64 + Sync) -> Vec<f64> {
    grid.field(0, |y| (0..grid.side()).map(|x| value(grid.place(x), grid.place(y))).collect())
}

fn integral(grid: &Grid, value: impl Fn(usize) -> f64) -> f64 {
    let weight = |node: usize| grid.basis.weights[node % grid.m] / grid.n as f64;
    (0..grid.side().pow(2)).map(|i| weight(i % grid.side()) * weight(i / grid.side()) * value(i)).sum()
}

fn distance(grid: &Grid, a: &[f64], b: &[f64]) -> f64 {
    integral(grid, |i| (a[i] - b[i]).powi(2)).sqrt()
}

/// The Legendre coefficients of the polynomial with these values at the nodes.
fn modes(basis: &Basis, values: &[f64]) -> Vec<f64> {
    let term = |i, l: usize| basis.weights[l] * values[l] * legendre(i, 2.0 * basis.nodes[l] - 1.0).0;
    let m = values.len();
    (0..m).map(|i| (2 * i + 1) as f64 * (0..m).map(|l| term(i, l)).sum::<f64>()).collect()
}

/// The rates of one line, in a wind of 1.
fn in_a_wind(grid: &Grid, line: &[f64]) -> Vec<f64> {
    grid.inflow(line, &grid.faces(line).iter().map(|face| face.0).collect::<Vec<_>>())
}

#[test]
fn the_scheme_is_that_of_the_legendre_coefficients() {
    let (grid, mut random) = (Grid::new(2, 4), Random::new(1));
    let line: Vec<f64> = (0..10).map(|_| random.uniform()).collect();
    let (left, own) = (modes(&grid.basis, &line[..5]), modes(&grid.basis, &line[5..]));
    for (i, rate) in modes(&grid.basis, &in_a_wind(&grid, &line)[5..]).into_iter().enumerate() {
        let lower: f64 = (0..i).filter(|j| (i - j) % 2 == 1).map(|j| own[j]).sum();
        let faces = [1.0, -1.0][i % 2] * left.iter().sum::<f64>() - own.iter().sum::<f64>();
        assert!((rate - (2 * i + 1) as f64 * 2.0 * (2.0 * lower + faces)).abs() < 1e-11);
    }
}

/// The L2 error of sin 2πx after one period, measured between the nodes too.
fn error_in_one_dimension(n: usize, k: usize) -> f64 {
    let (grid, fine, dt) = (Grid::new(n, k), Basis::new(7), 0.01 / n as f64);
    let mut line: Vec<f64> = (0..grid.side()).map(|node| libm::sin(TAU * grid.place(node))).collect();
    for _ in 0..100 * n {
        line = [0.0, 0.75, 1.0 / 3.0].into_iter().fold(line.clone(), |now, keep| {
            let rate = in_a_wind(&grid, &now);
            (0..now.len()).map(|i| keep * line[i] + (1.0 - keep) * (now[i] + dt * rate[i])).collect()
        });
    }
    let mut squares = 0.0;
    for (c, cell) in line.chunks(grid.m).enumerate() {
        for (x, weight) in fine.nodes.iter().zip(&fine.weights) {
            let shapes: Vec<f64> = (0..=k).map(|i| legendre(i, 2.0 * x - 1.0).0).collect();
            let error = dot(&modes(&grid.basis, cell), &shapes) - libm::sin(TAU * (c as f64 + x) / n as f64);
            squares += weight * error * error / n as f64;
        }
    }
    squares.sqrt()
}

#[test]
fn one_dimension_matches_an_independent_solution() {
    for (k, expected) in [(1, 2.12), (2, 3.00), (3, 4.00)] {
        let [coarse, fine] = [16, 32].map(|n| error_in_one_dimension(n, k));
        assert!((libm::log2(coarse / fine) - expected).abs() < 0.01, "{k}: {coarse} {fine}");
        assert!(k != 2 || (fine - 2.612e-5).abs() < 1e-8, "{fine}");
    }
}

#[test]
fn two_dimensions_have_order_k_plus_one() {
    let error = |n: usize, k: usize| {
        let grid = Grid::new(n, k);
        let wave = |t: f64| sample(&grid, |x, y| libm::sin(TAU * (x - t)) * libm::cos(TAU * (y + 0.5 * t)));
        let step = |phi: Vec<f64>, _| grid.advect(&phi, &|axis, _, _| [1.0, -0.5][axis], 0.025 / n as f64);
        distance(&grid, &(0..10 * n).fold(wave(0.0), step), &wave(0.25))
    };
    for k in 1..=3 {
        let [coarse, fine] = [8, 16].map(|n| error(n, k));
        assert!((libm::log2(coarse / fine) - (k + 1) as f64).abs() < 0.3);
    }
}

#[test]
fn the_disc_has_its_known_area() {
    // Fibonacci's lattice, over the square of side 0.3 round the disc.
    let (points, stride) = (832_040_u64, 514_229);
    let place = |index: u64| 0.3 * ((index % points) as f64 + 0.5) / points as f64 - 0.15;
    let inside = (0..points).filter(|&i| depth_in_disc(place(i), place(i * stride), 0.15) > 0.0).count();
    assert!((0.09 * inside as f64 / points as f64 - 0.058_220_7).abs() < 5e-6);
}

#[test]
fn a_reversed_vortex_brings_a_field_back_and_loses_nothing() {
    let after_reversal = |n: usize, k: usize| {
        let grid = Grid::new(n, k);
        let start = sample(&grid, |x, y| libm::sin(TAU * x) * libm::cos(TAU * y) + 1.0);
        let sizes = [("n", n as f64), ("k", k as f64), ("steps", 4.0 * n as f64), ("sweeps", 0.0)];
        let speeds = [("pace", 1.0), ("spin", 0.0), ("swirl", 1.0)];
        let end = &run(&Inputs::of(&[&sizes[..], &speeds].concat(), &[("phi", &start)]))?["phi"];
        assert!(integral(&grid, |i| end[i] - start[i]).abs() < 1e-13);
        Ok::<_, String>(distance(&grid, end, &start))
    };
    let order = libm::log2(after_reversal(8, 2).unwrap() / after_reversal(16, 2).unwrap());
    // With a velocity that varies, the theory promises k + ½.
    assert!(order > 2.5);
    assert!(after_reversal(2, 5).is_err());
}

#[test]
fn reinitialisation_nears_the_wanted_profile_as_the_degree_rises_and_loses_nothing() {
    let errors = [1, 2, 3].map(|k| {
        let grid = Grid::new(8, k);
        let band =
            |width: f64| sample(&grid, |x, _| 1.0 / (1.0 + libm::exp(((x - 0.5).abs() - 0.25) / width)));
        let (blurred, sharp) = (band(1.0 / 8.0), band(0.5 / 8.0));
        let end = grid.reinitialise(blurred.clone(), 20 * grid.m.pow(3));
        assert!(integral(&grid, |i| end[i] - blurred[i]).abs() < 1e-12);
        distance(&grid, &end, &sharp) / distance(&grid, &blurred, &sharp)
    });
    assert!(errors.is_sorted_by(|a, b| a > b) && errors[2] < 0.002, "{errors:?}");
}

/// How far a band's exact steady profile has moved by τ = 2ε, with ε = `thickness`·h.
fn drift_of_the_steady_profile(n: usize, k: usize, thickness: f64) -> f64 {
    let (grid, epsilon) = (Grid::new(n, k), thickness / n as f64);
    let exact = sample(&grid, |x, _| 1.0 / (1.0 + libm::exp(((x - 0.5).abs() - 0.25) / epsilon)));
    let normal = [sample(&grid, |x, _| (0.5 - x).signum()), vec![0.0; exact.len()]];
    let sweeps = (8.0 * thickness * thickness) as usize * grid.m.pow(3);
    distance(&grid, &grid.sharpen(exact.clone(), &normal, thickness, sweeps), &exact)
}

#[test]
fn reinitialisation_has_a_high_order_only_where_the_thickness_is_fixed() {
    for (k, expected) in [(1, 1.25), (2, 2.83), (3, 2.84)] {
        let coarse = drift_of_the_steady_profile(8, k, 0.5);
        let order = |thickness| libm::log2(coarse / drift_of_the_steady_profile(16, k, thickness));
        let [fixed, shrinking] = [1.0, 0.5].map(order);
        assert!(
            (fixed - expected).abs() < 0.01 && (shrinking - 0.5).abs() < 0.15,
            "{k}: {fixed} {shrinking}"
        );
    }
}
