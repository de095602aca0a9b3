use super::*;

fn two_streams(ripple: f64, warmth: f64) -> Vec<[f64; 2]> {
    let made = beams(&Inputs::of(&[("n", 2048.0), ("ripple", ripple), ("warmth", warmth)], &[])).unwrap();
    made["x"].iter().zip(&made["v"]).map(|(&x, &v)| [x, v]).collect()
}

/// The cosine and sine parts of the field's longest wave, at each step.
fn first_mode(mut particles: Vec<[f64; 2]>, steps: usize) -> Vec<[f64; 2]> {
    let step = |_| {
        let field = field(&deposit(&particles));
        particles = push(&particles, &field);
        [libm::cos, libm::sin].map(|wave| (0..CELLS).map(|j| field[j] * wave(TAU * j as f64 / 32.0)).sum())
    };
    (0..steps).map(step).collect()
}

#[test]
fn two_streams_grow_at_the_rate_of_the_linear_theory() {
    let rate = |ripple: f64, from: usize| {
        let modes = first_mode(two_streams(ripple, 0.0), from + 31);
        let [first, last] = [from, from + 30].map(|step| libm::hypot(modes[step][0], modes[step][1]));
        libm::log(last / first) / (30.0 * DT)
    };
    // The ripple also starts waves that do not grow. A smaller one leaves time to outgrow them.
    for (ripple, from, within) in [(1e-3, 50, 0.015), (1e-7, 150, 0.002)] {
        assert!((rate(ripple, from) - 0.125_f64.sqrt()).abs() < within, "{}", rate(ripple, from));
    }
    assert!((LENGTH - TAU / 0.375_f64.sqrt()).abs() < 1e-14);
}

#[test]
fn a_plasma_at_rest_swings_at_the_plasma_frequency() {
    let modes = first_mode(two_streams(0.01, 0.0).iter().map(|&[x, _]| [x, 0.0]).collect(), 158);
    let crossings = modes.windows(2).filter(|pair| pair[0][1] * pair[1][1] < 0.0).count();
    // 157 steps are five periods of 2π.
    assert_eq!(crossings, 10);
    assert!((modes[157][1] / modes[0][1] - 1.0).abs() < 0.02);
}

#[test]
fn charge_and_momentum_are_conserved() {
    let mut particles = two_streams(0.3, 0.2);
    let momentum = |particles: &[[f64; 2]]| particles.iter().map(|[_, v]| v).sum::<f64>() / 2048.0;
    let start = momentum(&particles);
    for _ in 0..150 {
        let density = deposit(&particles);
        assert!((density.iter().sum::<f64>() - 32.0).abs() < 1e-12);
        particles = push(&particles, &field(&density));
        assert!((momentum(&particles) - start).abs() < 1e-12);
    }
}

#[test]
fn a_strong_ripple_clumps_the_particles_and_keeps_their_order() {
    let particles = two_streams(1.6, 0.0);
    assert!(particles.is_sorted_by_key(|[x, _]| x));
    assert!(deposit(&particles)[16] > 5.0);
}

#[test]
fn a_lone_particle_feels_nothing_and_is_masked_at_the_seam() {
    let after =
        |n: f64, x: f64| run(&Inputs::of(&[("n", n), ("steps", 5.0)], &[("x", &[x]), ("v", &[-1.0])]));
    assert!((after(1.0, 0.5).unwrap()["x"][0] - (LENGTH - 0.5)).abs() < 1e-12);
    assert!(after(1.0, 1.0).unwrap()["x"][0].is_nan());
    assert!(after(2.0, 0.5).is_err());
}
