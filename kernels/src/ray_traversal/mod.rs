//! Finding the first triangle that each ray meets, and the structures that make that quick.

mod geometry;
mod grids;
mod scene;
mod trace;
mod trees;

use crate::Functions;

pub const FUNCTIONS: Functions = &[
    ("ray_traversal", trace::run),
    ("ray_traversal_bvh", trees::with_bvh),
    ("ray_traversal_grid", grids::with_grid),
    ("ray_traversal_kd_tree", trees::with_kd_tree),
    ("ray_traversal_scene", scene::plain),
    ("ray_traversal_sparse_grid", grids::with_sparse_grid),
    ("ray_traversal_twice", trace::run_twice),
];

/// A structure's size depends on the scene, but its buffer's is fixed beforehand. Zeros fill the rest.
fn padded(values: impl IntoIterator<Item = f64>, room: usize) -> Result<Vec<f64>, String> {
    let mut values: Vec<f64> = values.into_iter().collect();
    if values.len() > room {
        return Err(format!("this scene needs a buffer of {} elements, and has {room}", values.len()));
    }
    values.resize(room, 0.0);
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::geometry::{Crossing, Vector};
    use super::scene::Scene;
    use crate::Inputs;

    pub fn inputs(camera: f64) -> Inputs {
        let scene = [("cells", 12.0), ("side", 8.0), ("width", 40.0), ("height", 30.0)];
        Inputs::of(&[&scene[..], &[("camera", camera), ("turn", 30.0)]].concat(), &[])
    }

    /// By brute force: each ray's first triangle, its distance and the point where they meet.
    pub fn first_hits(scene: &Scene) -> Vec<Option<(usize, f64, Vector)>> {
        let first_hit = |ray: &super::geometry::Ray| {
            let hits = scene.triangles.iter().enumerate().filter_map(|(index, triangle)| {
                Crossing::of(ray, triangle).filter(|at| at.is_within(0.0)).map(|at| (index, at.t))
            });
            let (index, t) = hits.min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some((index, t, [0, 1, 2].map(|axis| ray[0][axis] + t * ray[1][axis])))
        };
        scene.rays.iter().map(first_hit).collect()
    }

    #[test]
    fn the_buffers_have_room_for_the_small_scenes_whatever_the_seed() {
        for (cells, side) in [(1.0, 2.0), (5.0, 7.0), (7.0, 5.0), (8.0, 6.0)] {
            let mut inputs = inputs(2.0);
            let changes = [("cells", cells), ("side", side), ("width", 1.0), ("height", 1.0)];
            inputs.parameters.extend(changes.map(|(name, value)| (name.into(), value)));
            for seed in 0..300_u32 {
                inputs.seed = seed.wrapping_mul(0x9E37_79B9);
                for build in
                    [super::grids::with_sparse_grid, super::trees::with_bvh, super::trees::with_kd_tree]
                {
                    assert_eq!(build(&inputs).err(), None, "with {cells} cells");
                }
            }
        }
    }

    #[test]
    fn a_structure_that_outgrows_its_buffer_is_refused() {
        assert_eq!(super::padded([1.0], 2).unwrap(), [1.0, 0.0]);
        assert!(super::padded([1.0; 3], 2).unwrap_err().contains("3 elements"));
    }
}
