use super::*;

const N: usize = 32;
const H: f64 = TAU / N as f64;

/// (sin x cos y, −cos x sin y), each on its own faces.
fn vortices() -> Velocity {
    let (face, centre) = (|i: usize| libm::sin(i as f64 * H), |i: usize| libm::cos((i as f64 + 0.5) * H));
    [Field::new(N, |x, y| face(x) * centre(y)), Field::new(N, |x, y| -centre(x) * face(y))]
}

fn noise(seed: u32) -> Field {
    let mut random = Random::new(seed);
    Field { n: N, values: (0..N * N).map(|_| random.uniform() - 0.5).collect() }
}

fn largest(field: &Field) -> f64 {
    field.values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

fn distance(a: &Field, b: &Field) -> f64 {
    largest(&Field::new(N, |x, y| a.at(x, y) - b.at(x, y)))
}

fn project(velocity: &Velocity, solve: Solver, sweeps: usize) -> Velocity {
    subtract_gradient(velocity, &solve(Field::new(N, |_, _| 0.0), &divergence(velocity), sweeps))
}

#[test]
fn projection_keeps_a_field_with_no_divergence() {
    assert!(largest(&divergence(&vortices())) < 1e-14);
    for (kept, given) in project(&vortices(), jacobi, 40).iter().zip(&vortices()) {
        assert!(distance(kept, given) < 1e-14);
    }
}

#[test]
fn projection_removes_a_gradient_and_nothing_else() {
    let spoiled = subtract_gradient(&vortices(), &noise(1));
    for (kept, given) in project(&spoiled, red_black, 300).iter().zip(&vortices()) {
        assert!(distance(kept, given) < 1e-8);
    }
}

#[test]
fn viscosity_slows_the_vortices_at_the_known_rate() {
    let [u, _] = vortices();
    let slowed = (0..10).fold(u.clone(), |u, _| diffuse(&u, 0.1, 0.1, 30));
    assert!(distance(&slowed, &Field::new(N, |x, y| 0.820_865 * u.at(x, y))) < 1e-6);
}

#[test]
fn advection_by_whole_cells_is_a_shift() {
    let (field, wind) = (noise(2), [Field::new(N, |_, _| H), Field::new(N, |_, _| -H)]);
    let shifted = Field::new(N, |x, y| field.at(field.before(x), field.after(y)));
    for offset in [[0.0, 0.0], [-0.5, 0.0], [0.0, -0.5]] {
        assert!(distance(&advect(&field, offset, &wind, 1.0), &shifted) < 1e-13);
    }
}

#[test]
fn damping_removes_the_checkerboard() {
    let board = Field::new(N, |x, y| if (x + y) % 2 == 0 { 1.0 } else { -1.0 });
    let calm = Field::new(N, |_, _| 0.0);
    assert_eq!(relax(&board, &calm, 0, 0, 1.0), -1.0);
    assert!((largest(&jacobi(board, &calm, 1)) - 0.6).abs() < 1e-15);
}

#[test]
fn red_black_needs_at_most_half_the_sweeps() {
    let smooth = [Field::new(N, |x, _| libm::sin(x as f64 * H)), Field::new(N, |_, _| 0.0)];
    let left = |velocity: &Velocity, solve: Solver, sweeps: usize| {
        largest(&divergence(&project(velocity, solve, sweeps))) / largest(&divergence(velocity))
    };
    for velocity in [&smooth, &[noise(3), noise(4)]] {
        assert!(left(velocity, red_black, 20) < left(velocity, jacobi, 40));
    }
    // The counts that the lesson quotes.
    for (solve, sweeps) in [(jacobi as Solver, 597), (red_black, 79)] {
        assert!(left(&smooth, solve, sweeps) < 0.01 && left(&smooth, solve, sweeps - 1) > 0.01);
    }
}

#[test]
fn a_huge_time_step_stays_bounded() {
    let parameters =
        [("n", 16.0), ("noise", 1.0), ("dt", 50.0), ("viscosity", 0.01), ("sweeps", 20.0), ("steps", 20.0)];
    let mut inputs = Inputs::of(&parameters, &[]);
    inputs.buffers.extend(start(&inputs).unwrap().into_iter().map(|(name, values)| (name.into(), values)));
    let results = run(&inputs, red_black).unwrap();
    assert!(results["u"].iter().all(|u| u.abs() < 2.0));
    assert!(results["dye"].iter().all(|dye| (0.0..2.0).contains(dye)));

    inputs.parameters.insert("viscosity".into(), -1.0);
    assert!(run(&inputs, jacobi).is_err());
}
