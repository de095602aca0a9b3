use std::f64::consts::PI;

use super::*;

const CENTRE: usize = 15 * 31 + 15;

fn even_load(n: usize, wind: f64) -> (Grid, Vec<f64>) {
    let h = 1.0 / (n + 1) as f64;
    (Grid { n, drift: wind * h }, vec![h * h; n * n])
}

fn relative_residual(grid: &Grid, b: &[f64], x: &[f64]) -> f64 {
    let parameters = [("n", grid.n as f64), ("wind", grid.drift * (grid.n + 1) as f64)];
    residual(&Inputs::of(&parameters, &[("b", b), ("student_x", x)])).unwrap()["x"][0]
}

/// GMRES(16), stopped after this many steps in all.
fn restarted(grid: &Grid, b: &[f64], steps: usize) -> Vec<f64> {
    let cycle = |x, done: usize| gmres(&|v| grid.multiply(v), b, x, (steps - done).min(16));
    (0..steps).step_by(16).fold(vec![0.0; b.len()], cycle)
}

fn membrane(n: usize) -> Inputs {
    let mut inputs = Inputs::of(&[("n", n as f64), ("load", -2.0), ("noise", 0.0), ("sweeps", 900.0)], &[]);
    inputs.buffers.extend(problem(&inputs).unwrap().into_iter().map(|(name, values)| (name.into(), values)));
    inputs
}

#[test]
fn cg_nears_the_series_with_order_two() {
    let centre = |n: usize| {
        let (grid, b) = even_load(n, 0.0);
        cg(&|v| grid.multiply(v), &b, 3 * n)[n * n / 2]
    };
    let [coarse, fine] = [15, 31].map(centre);
    assert!((fine - 0.073_614_7).abs() < 1e-7);
    assert!((libm::log2((0.073_671_35 - coarse) / (0.073_671_35 - fine)) - 2.0).abs() < 0.01);
    assert_eq!(centre(1), 0.0625);
}

#[test]
fn the_solvers_take_as_many_steps_as_in_scipy() {
    let (grid, b) = even_load(31, 0.0);
    let [before, after] = [40, 41].map(|k| relative_residual(&grid, &b, &cg(&|v| grid.multiply(v), &b, k)));
    assert!(before > 1e-4 && after < 1e-4, "{before} {after}");
    let (grid, b) = even_load(31, 20.0);
    let [before, after] = [94, 95].map(|k| relative_residual(&grid, &b, &restarted(&grid, &b, k)));
    assert!(before > 1e-4 && after < 1e-4, "{before} {after}");
}

#[test]
fn gmres_solves_with_a_wind_where_cg_fails() {
    let (grid, b) = even_load(31, 20.0);
    assert!((restarted(&grid, &b, 192)[CENTRE] - 0.024_190_1).abs() < 1e-7);
    assert!(relative_residual(&grid, &b, &cg(&|v| grid.multiply(v), &b, 192)) > 1.0);
}

#[test]
fn the_slowest_mode_contracts_at_its_exact_rates() {
    let (grid, _) = even_load(31, 0.0);
    let mode =
        grid.field(|x, y| libm::sin(PI * (x + 1) as f64 / 32.0) * libm::sin(PI * (y + 1) as f64 / 32.0));
    let (b, far_below) = (vec![0.0; mode.len()], vec![-1.0; mode.len()]);
    assert!((grid.richardson(&mode, &b, &far_below)[CENTRE] - 0.995_185).abs() < 1e-6);
    assert!((grid.relax_lines(&mode, &b, &far_below)[CENTRE] - 0.990_416).abs() < 1e-6);
}

/// u″ = 2 over a floor at −1/16 touches it from ¼ to ¾. The load on the outer rows makes every row that string.
#[test]
fn a_string_touches_the_floor_where_it_should() {
    let (grid, _) = even_load(15, 0.0);
    let string = |x: usize| (((x + 1) as f64 / 16.0 - 0.5).abs() - 0.25).max(0.0).powi(2) - 0.0625;
    assert_eq!(string(1), -0.046_875);
    let b = grid.field(|x, y| -2.0 / 256.0 + if y % 14 == 0 { string(x) } else { 0.0 });
    for sweep in [Grid::richardson, Grid::relax_lines] {
        let u = (0..500).fold(vec![0.0; 225], |u, _| sweep(&grid, &u, &b, &[-0.0625; 225]));
        assert!(largest(&grid.field(|x, y| u[y * 15 + x] - string(x))) < 1e-9);
    }
}

#[test]
fn points_and_lines_find_the_same_membrane() {
    let mut inputs = membrane(23);
    let [points, lines] = [Grid::richardson, Grid::relax_lines].map(|sweep| relax(&inputs, sweep).unwrap());
    assert!(largest(&add_scaled(&points["u"], -1.0, &lines["u"])) < 1e-9);
    let touching =
        points["u"].iter().zip(&inputs.buffers["obstacle"]).filter(|(u, floor)| u == floor).count();
    assert!((20..200).contains(&touching), "{touching}");
    for (u, settled) in [(lines["u"].clone(), true), (inputs.buffers["u"].clone(), false)] {
        inputs.buffers.insert("student_u".into(), u);
        assert_eq!(obstacle_residual(&inputs).unwrap()["u"][0] < 1e-6, settled);
    }
}

#[test]
fn strips_with_stale_halos_find_it_too() {
    let (inputs, (grid, _), mut random) = (membrane(12), even_load(12, 0.0), Random::new(1));
    let [b, obstacle, start] = ["b", "obstacle", "u"].map(|name| &inputs.buffers[name]);
    let mut past = vec![start.clone(); 5];
    // Strips take turns at random, and see the others as they were up to four turns ago.
    for _ in 0..3000 {
        let (first, age) = (48 * (3.0 * random.uniform()) as usize, (5.0 * random.uniform()) as usize);
        let (own, mut seen, mut next) = (first..first + 48, past[age].clone(), past[0].clone());
        seen[own.clone()].copy_from_slice(&next[own.clone()]);
        next[own.clone()].copy_from_slice(&grid.richardson(&seen, b, obstacle)[own]);
        past.rotate_right(1);
        past[0] = next;
    }
    assert!(largest(&add_scaled(&past[0], -1.0, &relax(&inputs, Grid::richardson).unwrap()["u"])) < 1e-9);
}

#[test]
fn multisplitting_converges_on_old_edges_with_fewer_messages_than_one_gmres() {
    let (grid, b) = even_load(16, 20.0);
    let half = |v: &[f64], which: usize| grid.field(|x, y| if y / 8 == which { v[y * 16 + x] } else { 0.0 });
    let (mut x, mut heard, mut errors) = (vec![0.0; 256], vec![0.0; 256], Vec::new());
    for _ in 0..100 {
        let [lower, upper] = [0, 1].map(|own| {
            let right_side = half(&add_scaled(&b, -1.0, &grid.multiply(&half(&heard, 1 - own))), own);
            gmres(&|v| half(&grid.multiply(v), own), &right_side, half(&x, own), 4)
        });
        heard = std::mem::replace(&mut x, add_scaled(&lower, 1.0, &upper));
        errors.push(relative_residual(&grid, &b, &x));
    }
    let rounds = errors.iter().take_while(|&&error| error > 1e-3).count() + 1;
    let steps = (1..).find(|&k| relative_residual(&grid, &b, &restarted(&grid, &b, k)) <= 1e-3).unwrap();
    // Each way, a round sends one edge, and a step of one GMRES sends a halo and three sums.
    assert!(errors[99] < 1e-7 && 3 * rounds < 4 * steps, "{rounds} {steps} {}", errors[99]);
}

#[test]
fn bad_inputs_are_refused() {
    for (name, value) in [("n", 5000.0), ("n", 4.0), ("wind", -1.0), ("restart", 17.0)] {
        let mut inputs = membrane(3);
        inputs.parameters.extend([("restart".into(), 2.0), ("cycles".into(), 1.0)]);
        assert!(run_gmres(&inputs).is_ok());
        inputs.parameters.insert(name.into(), value);
        assert!(run_gmres(&inputs).is_err(), "{name}");
    }
}
