use super::*;

fn relative_error(found: &[f64], exact: &[f64]) -> f64 {
    let squares: f64 = found.iter().zip(exact).map(|(a, b)| (a - b).powi(2)).sum();
    (squares / exact.iter().map(|value| value * value).sum::<f64>()).sqrt()
}

fn on_a_sphere(changes: &[(&str, f64)]) -> Result<Inputs, String> {
    let usual = [("n", 512.0), ("radius", 0.99), ("noise", 0.0), ("side", 0.0), ("crowding", 1.0)];
    let mut inputs = Inputs::of(&[&usual[..], &[("order", 6.0)], changes].concat(), &[]);
    inputs.buffers.extend(sphere(&inputs)?.into_iter().map(|(name, values)| (name.into(), values)));
    Ok(inputs)
}

/// The error of the plane waves for one pair, with each term rounded by `round`.
fn error_of_one_pair(order: usize, round: fn(f64) -> f64) -> f64 {
    let (offset, within) = ([1.0, 0.0, 0.0], [0.2, 0.1, -0.15]);
    let term = |s: (Point, f64)| times(transfer(s, offset, order), wave(1.0, dot(s.0, within))).map(round);
    relative_error(&sum(directions(order).into_iter().map(term)), &green([1.2, 0.1, -0.15]))
}

#[test]
fn plane_waves_rebuild_the_field_of_one_source() {
    assert!(relative_error(&green([1.2, 0.1, -0.15]), &[0.014_921_7, 0.063_858_5]) < 2e-6);
    for (order, expected) in [(4, 7.2e-3), (6, 2.6e-5)] {
        let error = error_of_one_pair(order, |term| term);
        assert!((error / expected - 1.0).abs() < 0.03, "{order}: {error}");
    }
}

#[test]
fn single_precision_breaks_down_at_a_high_order() {
    assert!(error_of_one_pair(20, |term| term) < 1e-6);
    assert!(error_of_one_pair(20, |term| f64::from(term as f32)) > 0.1);
}

#[test]
fn near_and_far_approach_the_direct_sum() {
    let exact = direct(&on_a_sphere(&[]).unwrap()).unwrap();
    let errors = [2.0, 4.0, 6.0, 7.0].map(|order| {
        relative_error(&fast(&on_a_sphere(&[("order", order)]).unwrap()).unwrap()["field"], &exact["field"])
    });
    assert!(errors.is_sorted_by(|a, b| a > b) && (errors[2] - 7.6e-4).abs() < 1e-5, "{errors:?}");
}

/// Outside it, a shell of radius a with even charges acts as one source at its centre, times sin(ka)/ka.
#[test]
fn probes_see_an_even_shell_as_one_source() {
    let mut inputs = on_a_sphere(&[("n", 404.0), ("side", 2.0), ("radius", 0.25)]).unwrap();
    for charge in inputs.buffers.get_mut("charges").unwrap().chunks_mut(2) {
        (charge[0], charge[1]) = (libm::hypot(charge[0], charge[1]), 0.0);
    }
    let field = &direct(&inputs).unwrap()["field"];
    let exact = times(green([0.5, 0.0, 0.5]), [400.0 * 2.0 / PI, 0.0]);
    for &pixel in &inputs.buffers["pixels"] {
        assert!(relative_error(&field[2 * pixel as usize..][..2], &exact) < 1e-3);
    }
}

#[test]
fn bad_inputs_are_refused() {
    for change in [("side", 23.0), ("radius", 1.5), ("crowding", 0.0), ("order", 8.0)] {
        assert!(on_a_sphere(&[change]).and_then(|inputs| fast(&inputs)).is_err(), "{change:?}");
    }
    let mut inputs = on_a_sphere(&[]).unwrap();
    inputs.buffers.get_mut("points").unwrap().reverse();
    assert!(direct(&inputs).is_err());
}
