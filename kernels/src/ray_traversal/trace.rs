//! The depth of each ray's first hit. A hierarchy of boxes finds what testing every triangle would.

use super::geometry::{Crossing, Ray, Triangle};
use super::trees::Bvh;
use crate::{Inputs, Results, parallel};

/// A hit is left out if rounding could move it by more than this.
const MOST_SLACK: f64 = 1e-4;

/// 0 for a miss. NaN where the ray grazes an edge or a face, so that rounding decides what it hits.
fn depth(bvh: &Bvh, ray: &Ray) -> f64 {
    let inverse = ray[1].map(f64::recip);
    let (mut nearest, mut nearest_doubt) = (f64::INFINITY, f64::INFINITY);
    let mut stack = Vec::with_capacity(32);
    stack.push((0, 0.0));
    while let Some((index, entry)) = stack.pop() {
        if entry >= nearest {
            continue;
        }
        let node = &bvh.nodes[index];
        if node.count == 0 {
            let [a, b] = [node.first, node.first + 1]
                .map(|child| (child, bvh.nodes[child].bounds.entry(ray[0], inverse)));
            stack.extend(if a.1 <= b.1 { [b, a] } else { [a, b] });
            continue;
        }
        for at in bvh.triangles[node.first..][..node.count].iter().filter_map(|it| Crossing::of(ray, it)) {
            if at.is_within(1.0) && at.t_slack <= MOST_SLACK {
                nearest = nearest.min(at.t);
            } else if at.is_within(-1.0) {
                nearest_doubt = nearest_doubt.min(at.t);
            }
        }
    }
    if nearest_doubt < nearest {
        f64::NAN
    } else if nearest.is_finite() {
        nearest
    } else {
        0.0
    }
}

fn depths(inputs: &Inputs) -> Result<Vec<f64>, String> {
    let (cells, pixels) = (inputs.size("cells")?, [inputs.size("height")?, inputs.size("width")?]);
    let triangles: &[Triangle] =
        inputs.buffer("triangles", &[cells, 2 * cells + 1, 9])?.as_chunks().0.as_chunks().0;
    let rays: &[Ray] = inputs.buffer("rays", &[pixels[0], pixels[1], 6])?.as_chunks().0.as_chunks().0;
    let bvh = Bvh::new(triangles);
    Ok(parallel::map(rays.len(), |pixel| depth(&bvh, &rays[pixel])))
}

pub fn run(inputs: &Inputs) -> Results {
    Ok([("depth", depths(inputs)?)].into())
}

/// For the exercise that walks one tree in two ways.
pub fn run_twice(inputs: &Inputs) -> Results {
    let depths = depths(inputs)?;
    Ok([("depth_by_stack", depths.clone()), ("depth_by_restart", depths)].into())
}

#[cfg(test)]
mod tests {
    use super::super::scene::Scene;
    use super::super::tests::{first_hits, inputs};
    use super::*;

    #[test]
    fn the_hierarchy_finds_what_brute_force_finds() {
        for camera in [1.0, 2.0, 3.0] {
            let scene = Scene::new(&inputs(camera)).unwrap();
            let bvh = Bvh::new(&scene.triangles);
            let (mut hits, mut doubts) = (0, 0);
            for (ray, hit) in scene.rays.iter().zip(first_hits(&scene)) {
                match depth(&bvh, ray) {
                    t if t.is_nan() => doubts += 1,
                    t => assert_eq!(t, hit.map_or(0.0, |hit| hit.1)),
                }
                hits += usize::from(hit.is_some());
            }
            assert!(hits > 300 && doubts < 12, "{hits} hits and {doubts} doubts");
        }
    }

    #[test]
    fn a_ray_through_an_edge_is_left_out() {
        let bvh = Bvh::new(&[[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]]);
        let down_at = |x: f64| depth(&bvh, &[[x, 0.5, 1.0], [0.0, 0.0, -1.0]]);
        assert_eq!((down_at(0.49), down_at(0.5).is_nan(), down_at(0.51)), (1.0, true, 0.0));
    }
}
