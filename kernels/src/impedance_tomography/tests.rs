use std::f64::consts::TAU;

use super::*;

/// The largest error at the rim, under the current cos θ, with σ = 2 within the radius ½.
fn rim_error(rings: usize) -> f64 {
    let mesh = Mesh::new(rings).unwrap();
    let matrix = Matrix::assemble(&mesh, &mesh.inclusion([0.0; 2], 0.5, 2.0));
    let cosine = |&[x, y]: &[f64; 2]| if x * x + y * y > 0.999 { x } else { 0.0 };
    let cosines: Vec<f64> = mesh.places.iter().map(cosine).collect();
    let currents: Vec<f64> = cosines.iter().map(|cosine| cosine * TAU / (8 * rings) as f64).collect();
    let potential = matrix.solve(&currents, vec![0.0; currents.len()], 100, Matrix::symmetric_gauss_seidel);
    let on_rim = potential.iter().zip(cosines).filter(|(_, cosine)| *cosine != 0.0);
    on_rim.map(|(potential, cosine)| (potential - 11.0 / 13.0 * cosine).abs()).fold(0.0, f64::max)
}

fn survey(contrast: f64, rounds: f64, sweeps: f64) -> Inputs {
    let mut inputs =
        Inputs::of(&[("rings", 6.0), ("contrast", contrast), ("turn", 0.1), ("lambda", 0.005)], &[]);
    let schedule = [("rounds", rounds), ("sweeps", sweeps), ("iterations", 12.0), ("patience", 3.0)];
    let start = [("first_temperature", 0.003), ("reach", 0.4)];
    inputs.parameters.extend(schedule.into_iter().chain(start).map(|(name, value)| (name.into(), value)));
    inputs.buffers.extend(tables::survey(&inputs).unwrap().into_iter().map(|(name, all)| (name.into(), all)));
    inputs
}

#[test]
fn a_centred_inclusion_converges_to_eleven_thirteenths_at_second_order() {
    let errors = [4, 8, 16].map(rim_error);
    // An independent solution gives these.
    let is_near = |(error, known): (&f64, f64)| (error / known - 1.0).abs() < 0.05;
    assert!(errors.iter().zip([6.2e-3, 1.5e-3, 3.8e-4]).all(is_near), "{errors:?}");
    assert!(errors.windows(2).all(|pair| (3.5..4.5).contains(&(pair[0] / pair[1]))), "{errors:?}");
}

#[test]
fn no_row_names_a_node_of_its_own_colour_or_is_too_long() {
    for rings in [2, 4, 6, 8, 16, 42] {
        let mesh = Mesh::new(rings).unwrap();
        assert_eq!(
            (mesh.places.len(), mesh.triangles.len()),
            (1 + 4 * rings * (rings + 1), 8 * rings * rings)
        );
        for colour in mesh.colour_starts.windows(2).map(|pair| pair[0]..pair[1]) {
            assert!(!colour.is_empty());
            let rows = &mesh.links[colour.clone()];
            assert!(rows.iter().flatten().all(|link| !colour.contains(&link.to)));
            assert!(rows.is_sorted_by_key(Vec::len) && rows.iter().all(|row| row.len() <= 6));
        }
    }
}

#[test]
fn gauss_seidel_needs_fewer_iterations_than_jacobi() {
    let mesh = Mesh::new(8).unwrap();
    let (matrix, b) = (Matrix::assemble(&mesh, &[1.0; 512]), solver::currents(&mesh, 0));
    let needed = |precondition: Preconditioner| {
        let is_solved = |&iterations: &usize| {
            let x = matrix.solve(&b, vec![0.0; 289], iterations, precondition);
            matrix.multiply(&x).iter().zip(&b).all(|(product, b)| (product - b).abs() < 1e-6)
        };
        (1..200).find(is_solved).unwrap()
    };
    let (jacobi, gauss_seidel) = (needed(Matrix::jacobi), needed(Matrix::symmetric_gauss_seidel));
    assert_eq!((jacobi, gauss_seidel), (56, 30), "the lesson quotes these");
}

#[test]
fn sensitivities_match_finite_differences() {
    let mesh = Mesh::new(4).unwrap();
    let solve = |sigma: &[f64]| annealing::solve_all(&mesh, sigma, &vec![vec![0.0; 81]; ELECTRODES], 60);
    let sigma = mesh.inclusion([0.3, 0.2], 0.4, 3.0);
    let potentials = solve(&sigma);
    for triangle in [0, 50, 127] {
        let mut changed = sigma.clone();
        changed[triangle] += 1e-5;
        let (before, after) =
            (annealing::voltages(&mesh, &potentials), annealing::voltages(&mesh, &solve(&changed)));
        for (k, slope) in annealing::sensitivity(&mesh, &potentials, triangle).enumerate() {
            assert!(((after[k] - before[k]) / 1e-5 - slope).abs() < 1e-6);
        }
    }
}

#[test]
fn annealing_recovers_conducting_and_resisting_inclusions() {
    for (contrast, expected) in [(3.0, 2.2..3.0), (0.3, 0.3..0.5)] {
        let inputs = survey(contrast, 8.0, 12.0);
        let results = image(&inputs).unwrap();
        let mean = |is_inside: bool| {
            let cells = results["sigma"].iter().zip(&inputs.buffers["true_sigma"]);
            let chosen: Vec<f64> =
                cells.filter(|(_, truth)| (**truth != 1.0) == is_inside).map(|(s, _)| *s).collect();
            chosen.iter().sum::<f64>() / chosen.len() as f64
        };
        assert!(expected.contains(&mean(true)) && (mean(false) - 1.0).abs() < 0.07);
        assert!(results["costs"][95] < results["costs"][0] / 50.0);
    }
}

#[test]
fn the_first_sweeps_change_only_the_outer_rings() {
    let sigma = &image(&survey(3.0, 1.0, 4.0)).unwrap()["sigma"];
    assert_eq!(sigma.iter().position(|&value| value != 1.0).map(|first| (first / 8).isqrt()), Some(4));
}

#[test]
fn bad_parameters_are_refused() {
    let refusal = |name: &str, value: f64| {
        let mut inputs = survey(3.0, 1.0, 1.0);
        inputs.parameters.insert(name.into(), value);
        tables::survey(&inputs).unwrap_err()
    };
    assert!(refusal("rings", 5.0).contains("even"));
    assert!(refusal("contrast", 0.0).contains("contrast"));
    assert!(refusal("first_temperature", 0.0).contains("above 0"));
    assert!(refusal("sweeps", 1e6).contains("500 sweeps"));
}
