//! Triangles on the unit disc. Ring i has 8i nodes, which are then renumbered by colour.

use std::f64::consts::TAU;

pub const ELECTRODES: usize = 16;
pub const COLOURS: usize = 4;

/// An edge, seen from one of its ends.
#[derive(Debug, Clone)]
pub struct Link {
    pub to: usize,
    /// The one or two triangles' sides that lie along it. Side 3t + k is opposite corner k of triangle t.
    pub sides: Vec<usize>,
}

pub struct Mesh {
    pub places: Vec<[f64; 2]>,
    /// From the centre outwards: those beyond ring b begin at number 8b².
    pub triangles: Vec<[usize; 3]>,
    /// For each side, the conductance between its ends at σ = 1.
    pub couplings: Vec<f64>,
    /// For each node. The centre is grounded, so it has no equation and no links.
    pub links: Vec<Vec<Link>>,
    /// For each side, the triangle across it, or at the rim its own.
    pub neighbours: Vec<usize>,
    pub colour_starts: [usize; COLOURS + 1],
    pub electrodes: [usize; ELECTRODES],
}

/// A node's number before sorting.
fn node(ring: usize, position: usize) -> usize {
    if ring == 0 { 0 } else { 1 + 4 * ring * (ring - 1) + position % (8 * ring) }
}

fn triangulate(rings: usize) -> Vec<[usize; 3]> {
    let mut triangles = Vec::new();
    for ring in 0..rings {
        for (sector, k) in (0..8).flat_map(|sector| (0..=ring).map(move |k| (sector, k))) {
            let inner = |step| node(ring, sector * ring + k + step);
            let outer = |step| node(ring + 1, sector * (ring + 1) + k + step);
            triangles.push([inner(0), outer(0), outer(1)]);
            if k < ring {
                triangles.push([inner(0), outer(1), inner(1)]);
            }
        }
    }
    triangles
}

fn link_up(nodes: usize, triangles: &[[usize; 3]]) -> Vec<Vec<Link>> {
    let mut links: Vec<Vec<Link>> = vec![Vec::new(); nodes];
    for side in 0..3 * triangles.len() {
        let [a, b] = [1, 2].map(|step| triangles[side / 3][(side + step) % 3]);
        for (from, to) in [(a, b), (b, a)] {
            match links[from].iter_mut().find(|link| link.to == to) {
                Some(link) => link.sides.push(side),
                None => links[from].push(Link { to, sides: vec![side] }),
            }
        }
    }
    links
}

/// Each node in turn takes the first colour that none of its neighbours has.
fn colour_greedily(links: &[Vec<Link>]) -> Option<Vec<usize>> {
    let mut colours = Vec::new();
    for own in links {
        let is_free = |colour: &usize| own.iter().all(|link| colours.get(link.to) != Some(colour));
        colours.push((0..COLOURS).find(is_free)?);
    }
    Some(colours)
}

/// −(eᵢ · eⱼ) / 4A, where eᵢ and eⱼ are the triangle's other two edges.
fn coupling(places: &[[f64; 2]], corners: [usize; 3], k: usize) -> f64 {
    let [apex, a, b] = [0, 1, 2].map(|step| places[corners[(k + step) % 3]]);
    let (u, v) = ([a[0] - apex[0], a[1] - apex[1]], [b[0] - apex[0], b[1] - apex[1]]);
    (u[0] * v[0] + u[1] * v[1]) / (2.0 * (u[0] * v[1] - u[1] * v[0]))
}

impl Mesh {
    pub fn new(rings: usize) -> Result<Self, String> {
        if !rings.is_multiple_of(2) || !(2..=256).contains(&rings) {
            return Err("16 evenly spaced electrodes need `rings` to be even, from 2 to 256".into());
        }
        let mut places = vec![[0.0; 2]];
        for ring in 1..=rings {
            let radius = ring as f64 / rings as f64;
            let angles = (0..8 * ring).map(|position| TAU * position as f64 / (8 * ring) as f64);
            places.extend(angles.map(|angle| [radius * libm::cos(angle), radius * libm::sin(angle)]));
        }
        let triangles = triangulate(rings);
        let sides = 0..3 * triangles.len();
        let couplings = sides.clone().map(|side| coupling(&places, triangles[side / 3], side % 3)).collect();
        let mut links = link_up(places.len(), &triangles);
        let mut neighbours: Vec<usize> = sides.map(|side| side / 3).collect();
        for link in links.iter().flatten() {
            if let [a, b] = link.sides[..] {
                (neighbours[a], neighbours[b]) = (b / 3, a / 3);
            }
        }
        let colours = colour_greedily(&links).ok_or("this mesh needs more than four colours")?;
        links[0].clear();

        // Sort by colour, so that a colour is a range of rows, and then by length, to waste little padding.
        let mut order: Vec<usize> = (0..places.len()).collect();
        order.sort_by_key(|&old| (colours[old], links[old].len()));
        let mut renumbered = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| renumbered[old] = new);
        links.iter_mut().flatten().for_each(|link| link.to = renumbered[link.to]);
        Ok(Self {
            places: order.iter().map(|&old| places[old]).collect(),
            triangles: triangles.iter().map(|corners| corners.map(|old| renumbered[old])).collect(),
            couplings,
            links: order.iter().map(|&old| std::mem::take(&mut links[old])).collect(),
            neighbours,
            colour_starts: std::array::from_fn(|colour| order.partition_point(|&old| colours[old] < colour)),
            electrodes: std::array::from_fn(|k| renumbered[node(rings, k * rings / 2)]),
        })
    }

    /// For each triangle, `inside` if its centroid lies in a disc, and otherwise 1.
    pub fn inclusion(&self, centre: [f64; 2], radius: f64, inside: f64) -> Vec<f64> {
        let conductivity = |corners: &[usize; 3]| {
            let offset =
                |axis: usize| corners.iter().map(|&i| self.places[i][axis]).sum::<f64>() / 3.0 - centre[axis];
            if libm::hypot(offset(0), offset(1)) < radius { inside } else { 1.0 }
        };
        self.triangles.iter().map(conductivity).collect()
    }
}
