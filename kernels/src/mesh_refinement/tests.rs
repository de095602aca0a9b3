use super::*;

fn generated(changes: &[(&str, f64)]) -> Result<Inputs, String> {
    let sizes =
        [("cells", 8.0), ("capacity", 20_000.0), ("flow_steps", 10.0), ("earlier", 0.0), ("rounds", 8.0)];
    let shape = [("jitter", 3.0), ("stagger", 0.0), ("coarsest", 0.6), ("depth", 8.0), ("speckle", 6.0)];
    let mut inputs = Inputs::of(&[&sizes, &shape[..], changes].concat(), &[]);
    let buffers = start(&inputs)?;
    inputs.buffers.extend(buffers.into_iter().map(|(name, values)| (name.into(), values)));
    Ok(inputs)
}

/// In degrees.
fn least_angle(mesh: &Mesh) -> f64 {
    let angle = |triangle: &Triangle, k: usize| {
        let [a, b, c] = [k, k + 1, k + 2].map(|k| mesh.points(triangle)[k % 3]);
        let dot = (b[0] - a[0]) * (c[0] - a[0]) + (b[1] - a[1]) * (c[1] - a[1]);
        libm::atan2(2.0 * mesh.area(triangle), dot).to_degrees()
    };
    mesh.triangles.iter().flat_map(|triangle| [0, 1, 2].map(|k| angle(triangle, k))).fold(180.0, f64::min)
}

fn assert_conforming(mesh: &Mesh) {
    let side = mesh.cells as f64;
    assert_eq!(mesh.triangles.iter().map(|triangle| mesh.area(triangle)).sum::<f64>(), side * side);
    assert_eq!(mesh.vertices.len() + mesh.triangles.len(), mesh.edges + 1);
    let mut uses = vec![Vec::new(); mesh.edges];
    for Triangle { corners, sides } in &mesh.triangles {
        (0..3).for_each(|k| uses[sides[k]].push([corners[k], corners[(k + 1) % 3]]));
    }
    for edge in uses {
        match edge[..] {
            [[a, b], other] => assert_eq!(other, [b, a]),
            [ends] => {
                let [a, b] = ends.map(|end| mesh.vertices[end]);
                assert!((0..2).any(|axis| a[axis] == b[axis] && a[axis] % side == 0.0), "a crack at {a:?}");
            }
            _ => panic!("an edge has {} triangles", edge.len()),
        }
    }
}

#[test]
fn a_square_marked_all_over_doubles_and_keeps_its_angles() {
    for rounds in 0..=8 {
        let mesh = Mesh::grid(1, |_| [0.0; 2]).refined(&[0.0; MAP * MAP], rounds, 1000);
        assert_eq!(mesh.triangles.len(), 2 << rounds);
        assert!((least_angle(&mesh) - 45.0).abs() < 1e-9);
        assert_conforming(&mesh);
    }
}

#[test]
fn uneven_meshes_stay_conforming_and_keep_half_their_least_angle() {
    for stagger in [0.0, 1.0] {
        let inputs = generated(&[("stagger", stagger)]).unwrap();
        let mut mesh = load(&inputs).unwrap();
        let first_angle = least_angle(&mesh);
        for _ in 0..8 {
            mesh = mesh.refined(&inputs.buffers["limits"], 1, 20_000);
            assert_conforming(&mesh);
            assert!(least_angle(&mesh) >= first_angle / 2.0);
        }
        assert!(mesh.triangles.len() > 1000);
    }
}

#[test]
fn lengths_and_areas_are_exact_in_f32() {
    let inputs = generated(&[("earlier", 8.0)]).unwrap();
    let mesh = load(&inputs).unwrap();
    for triangle in &mesh.triangles {
        let [a, b, _] = mesh.points(triangle);
        for value in [a[0], a[1], mesh.area(triangle), (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)] {
            assert_eq!(f64::from(value as f32), value);
        }
    }
}

#[test]
fn the_pieces_foretell_the_next_mesh() {
    let inputs = generated(&[("earlier", 2.0), ("rounds", 1.0)]).unwrap();
    let pieces = &run_flags(&inputs).unwrap()["pieces"];
    assert!((1..=4).all(|count| pieces.contains(&f64::from(count))));
    assert_eq!(pieces.iter().sum::<f64>(), run_rounds(&inputs).unwrap()["counts"][2]);
}

#[test]
fn a_round_that_would_not_fit_is_left_out() {
    let count = run_rounds(&generated(&[("capacity", 500.0)]).unwrap()).unwrap()["counts"][2];
    assert!(count > 128.0 && count <= 500.0);
}

#[test]
fn bad_parameters_and_meshes_are_refused() {
    for change in [("capacity", 127.0), ("jitter", 4.0), ("earlier", 9.0)] {
        assert!(generated(&[change]).is_err(), "{change:?}");
    }
    let mut inputs = generated(&[]).unwrap();
    inputs.buffers.insert("counts".into(), vec![5.0, 208.0, 128.0]);
    assert_eq!(run_flags(&inputs).unwrap_err(), "`corners` does not fit `counts`");
}
