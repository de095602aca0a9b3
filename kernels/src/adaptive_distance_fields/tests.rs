use super::hash::{Hash, wrap};
use super::shapes::dot;
use super::*;
use crate::Random;

const BALL: Shape = SHAPES[0];

#[test]
fn the_ball_has_the_known_cells() {
    let cells = octree::build(BALL, 8);
    let counts: Vec<usize> = cells.chunk_by(|a, b| a.level == b.level).map(<[Cell]>::len).collect();
    assert_eq!(counts, [1, 8, 64, 256, 1024, 3520]);
    assert_eq!(cells.iter().filter(|cell| cell.children == 0).count(), 4264);
}

#[test]
fn the_cells_near_the_ball_hash_perfectly() {
    let grid = (0..32 * 32 * 32).map(|k| [k % 32, k / 32 % 32, k / 1024]);
    let is_near =
        |&place: &[usize; 3]| Cell { level: 5, place, children: 0, corners: [0.0; 8] }.is_near_surface(BALL);
    let places: Vec<_> = grid.filter(is_near).collect();
    let hash = Hash::new(&places);
    for (number, &place) in places.iter().enumerate() {
        let offset = hash.offsets[wrap(place, hash.r)];
        assert_eq!(hash.slots[wrap([0, 1, 2].map(|axis| place[axis] + offset[axis]), hash.m)], Some(number));
    }
    assert_eq!((places.len(), hash.m, hash.r), (1976, 13, 9));
}

#[test]
fn a_ray_hits_the_ball_where_it_should() {
    let (origin, direction, cells) = ([0.6, 0.5, -1.0], [0.0, 0.0, 1.0], octree::build(BALL, 8));
    let exact = trace(|p| (BALL(p), f64::MAX), origin, direction, 0.0, 2.0);
    let sampled = trace(|p| sample(&cells, p, direction), origin, direction, 1.0, 2.0);
    assert!((exact - 1.217_157).abs() < 1.1 * HIT && (sampled - 1.217_157).abs() < 2.0 * HIT);
}

#[test]
fn cuts_unions_and_the_mesh_have_their_distances() {
    let (ornament, with_gem) = (SHAPES[1], SHAPES[2]);
    assert!((ornament([0.5; 3]) - 0.3).abs() < 1e-12, "the middle is cut away");
    assert!((ornament([0.88, 0.5, 0.5]) + 0.05).abs() < 1e-12, "the ring is solid");
    assert!((with_gem([0.5; 3]) + 0.2 / 3.0_f64.sqrt()).abs() < 1e-12, "to a face");
    assert!((with_gem([0.5, 0.72, 0.5]) - 0.02).abs() < 1e-12, "to a vertex");
    assert!((with_gem([0.39, 0.61, 0.5]) - 0.01 * 2.0_f64.sqrt()).abs() < 1e-12, "to an edge");
}

#[test]
fn blending_and_curved_cells_give_better_normals() {
    let (cells, mut random, mut degrees) = (octree::build(BALL, 3), Random::new(1), [0.0; 3]);
    for _ in 0..1000 {
        let outward = [(); 3].map(|()| random.normal());
        let (index, local) = find(&cells, along([0.5; 3], outward, 0.3 / length(outward)));
        for (mean, v) in degrees.iter_mut().zip(gradients(BALL, &cells[index], local)) {
            *mean +=
                libm::acos((dot(v, outward) / length(v) / length(outward)).min(1.0)).to_degrees() / 1000.0;
        }
    }
    assert!(degrees[1] < degrees[0] / 5.0 && degrees[2] < degrees[0] / 5.0, "{degrees:?}");
}

#[test]
fn the_octree_shows_what_the_formula_does_and_few_rays_are_in_doubt() {
    let parameters = [("shape", 3.0), ("depth", 6.0), ("side", 48.0), ("turn", 0.08), ("count", 1.0)];
    let inputs = Inputs::of(&parameters, &[("probes", &[0.5; 3])]);
    let (exact, sampled) =
        (&trace_formula(&inputs).unwrap()["depths"], &trace_octree(&inputs).unwrap()["depths"]);
    let alike = exact.iter().zip(sampled).filter(|(a, b)| (*a - *b).abs() < 0.005);
    assert!(alike.clone().count() > 48 * 48 * 9 / 10);
    assert!(alike.filter(|(depth, _)| **depth > 0.0).count() > 48 * 48 / 4);
}

#[test]
fn bad_parameters_are_refused() {
    let refusal = |shape, depth, capacity| {
        let parameters = [("shape", shape), ("depth", depth), ("capacity", capacity), ("count", 1.0)];
        tables::generate(&Inputs::of(&parameters, &[])).unwrap_err()
    };
    assert!(refusal(4.0, 2.0, 100.0).contains("`shape`"));
    assert!(refusal(1.0, 9.0, 100.0).contains("`depth`"));
    assert!(refusal(1.0, 2.0, 10.0).contains("73 cells"));
}
