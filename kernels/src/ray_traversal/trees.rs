//! Two trees. Node 0 is the root, and the two children of a node are neighbours.

use super::geometry::{Bounds, Triangle};
use super::padded;
use super::scene::Scene;
use crate::{Inputs, Results};

/// A leaf has `count` triangles from `first` on. An inner node has a `count` of 0, and its children at `first`.
pub struct BvhNode {
    pub bounds: Bounds,
    pub first: usize,
    pub count: usize,
}

/// A bounding volume hierarchy. It divides the *triangles*, at the median, so boxes may overlap.
pub struct Bvh {
    pub nodes: Vec<BvhNode>,
    pub triangles: Vec<Triangle>,
}

impl Bvh {
    const LEAF_SIZE: usize = 4;

    pub fn new(triangles: &[Triangle]) -> Self {
        let mut boxes: Vec<(Bounds, usize)> = triangles.iter().map(Bounds::around).zip(0..).collect();
        let leaf = |boxes: &[(Bounds, usize)], first: usize, count: usize| {
            let bounds = boxes[first..][..count].iter().map(|it| it.0).fold(Bounds::EMPTY, Bounds::union);
            BvhNode { bounds, first, count }
        };
        let mut nodes = vec![leaf(&boxes, 0, triangles.len())];
        let mut index = 0;
        while let Some(&BvhNode { bounds, first, count }) = nodes.get(index) {
            if count > Self::LEAF_SIZE {
                let (axis, half) = (bounds.longest_axis(), count / 2);
                let centre = |it: &(Bounds, usize)| it.0.low[axis] + it.0.high[axis];
                boxes[first..][..count].select_nth_unstable_by(half, |a, b| centre(a).total_cmp(&centre(b)));
                nodes[index] = BvhNode { bounds, first: nodes.len(), count: 0 };
                nodes.extend([leaf(&boxes, first, half), leaf(&boxes, first + half, count - half)]);
            }
            index += 1;
        }
        Self { nodes, triangles: boxes.iter().map(|it| triangles[it.1]).collect() }
    }
}

pub fn with_bvh(inputs: &Inputs) -> Results {
    let scene = Scene::new(inputs)?;
    let Bvh { nodes, triangles } = Bvh::new(&scene.triangles);
    let boxes = padded(nodes.iter().flat_map(|node| node.bounds.numbers()), 6 * triangles.len())?;
    let links =
        padded(nodes.iter().flat_map(|node| [node.first as f64, node.count as f64]), 2 * triangles.len())?;
    Scene { triangles, ..scene }.with([("boxes", boxes), ("links", links)])
}

/// A kd-tree. It divides *space*, in the middle, so a triangle may lie in several leaves.
struct KdTree {
    /// An inner node has its axis, its lower child and 0. A leaf has `LEAF`, and its start and length in `lists`.
    links: Vec<[usize; 3]>,
    planes: Vec<f64>,
    lists: Vec<usize>,
}

impl KdTree {
    const LEAF: usize = 3;
    const LEAF_SIZE: usize = 8;

    fn new(triangles: &[Triangle]) -> Self {
        let boxes: Vec<Bounds> = triangles.iter().map(Bounds::around).collect();
        let mut tree = Self { links: vec![[0; 3]], planes: vec![0.0], lists: Vec::new() };
        // A surface fills only two of the three axes, so it takes three cuts to quarter its triangles.
        let most_levels = (3 * boxes.len().ilog2() / 2 - 1).min(32);
        let cube = Bounds { low: [0.0; 3], high: [1.0; 3] };
        let mut pending = vec![(0, cube, Vec::from_iter(0..boxes.len()), most_levels)];
        while let Some((node, space, held, levels)) = pending.pop() {
            if held.len() <= Self::LEAF_SIZE || levels == 0 {
                tree.links[node] = [Self::LEAF, tree.lists.len(), held.len()];
                tree.lists.extend(held);
                continue;
            }
            let (axis, child) = (space.longest_axis(), tree.links.len());
            let plane = 0.5 * (space.low[axis] + space.high[axis]);
            (tree.links[node], tree.planes[node]) = ([axis, child, 0], plane);
            tree.links.extend([[0; 3]; 2]);
            tree.planes.extend([0.0; 2]);

            let (mut below, mut above) = (space, space);
            (below.high[axis], above.low[axis]) = (plane, plane);
            let lower = held.iter().copied().filter(|&it| boxes[it].low[axis] < plane).collect();
            let upper = held.iter().copied().filter(|&it| boxes[it].high[axis] > plane).collect();
            pending.extend([(child + 1, above, upper, levels - 1), (child, below, lower, levels - 1)]);
        }
        tree
    }
}

pub fn with_kd_tree(inputs: &Inputs) -> Results {
    let scene = Scene::new(inputs)?;
    let (KdTree { links, planes, lists }, n) = (KdTree::new(&scene.triangles), scene.triangles.len());
    let numbers = |values: Vec<usize>, room| padded(values.into_iter().map(|value| value as f64), room);
    let (links, lists) = (numbers(links.into_flattened(), 3 * 4 * n)?, numbers(lists, 10 * n)?);
    scene.with([("links", links), ("planes", padded(planes, 4 * n)?), ("lists", lists)])
}

#[cfg(test)]
mod tests {
    use super::super::tests::{first_hits, inputs};
    use super::*;

    #[test]
    fn the_leaf_of_every_hit_lists_its_triangle() {
        let scene = Scene::new(&inputs(3.0)).unwrap();
        let tree = KdTree::new(&scene.triangles);
        for (triangle, _, point) in first_hits(&scene).into_iter().flatten() {
            let mut node = 0;
            while let [axis @ 0..KdTree::LEAF, child, _] = tree.links[node] {
                node = child + usize::from(point[axis] > tree.planes[node]);
            }
            let [_, start, length] = tree.links[node];
            assert!(tree.lists[start..][..length].contains(&triangle));
        }
    }

    #[test]
    fn a_hierarchy_holds_each_triangle_once() {
        let scene = Scene::new(&inputs(1.0)).unwrap();
        let bvh = Bvh::new(&scene.triangles);
        assert!(bvh.nodes.iter().all(|node| node.count <= Bvh::LEAF_SIZE));
        assert_eq!(bvh.nodes.iter().map(|node| node.count).sum::<usize>(), scene.triangles.len());
        assert!(scene.triangles.iter().all(|triangle| bvh.triangles.contains(triangle)));
    }
}
