//! Lefebvre and Hoppe's perfect spatial hash: slot = (p + Φ[p mod r]) mod m, along each axis, with no collision.

pub type Place = [usize; 3];

/// A prime above any m, so that its multiples visit every slot.
const STRIDE: usize = 1_009;

pub struct Hash {
    pub m: usize,
    pub r: usize,
    /// Φ, with r³ entries.
    pub offsets: Vec<Place>,
    /// For each of the m³ slots, the number of the place that it holds.
    pub slots: Vec<Option<usize>>,
}

/// The index of `place`, wrapped into a cube of this side.
pub fn wrap(place: Place, side: usize) -> usize {
    place[0] % side + side * (place[1] % side + side * (place[2] % side))
}

impl Hash {
    /// The places must differ. A large enough r leaves each alone in its bucket, so the search ends.
    pub fn new(places: &[Place]) -> Self {
        let cube_root = |volume: usize| (1..=volume).find(|side| side * side * side >= volume).unwrap_or(1);
        let (m, mut r) = (cube_root(places.len()), cube_root(places.len().div_ceil(6)));
        loop {
            let is_coprime = (2..=r).all(|factor| r % factor != 0 || m % factor != 0);
            if is_coprime && let Some(hash) = Self::attempt(places, m, r) {
                return hash;
            }
            r += 1;
        }
    }

    /// Places that share an entry of Φ move together. The largest such buckets go first, while there is room.
    fn attempt(places: &[Place], m: usize, r: usize) -> Option<Self> {
        let mut buckets = vec![Vec::new(); r * r * r];
        places.iter().enumerate().for_each(|(number, &place)| buckets[wrap(place, r)].push(number));
        let mut order: Vec<usize> = (0..buckets.len()).filter(|&entry| !buckets[entry].is_empty()).collect();
        order.sort_by_key(|&entry| std::cmp::Reverse(buckets[entry].len()));

        let mut hash = Self { m, r, offsets: vec![[0; 3]; buckets.len()], slots: vec![None; m * m * m] };
        for entry in order {
            let slot = |number: usize, offset: Place| {
                wrap([0, 1, 2].map(|axis| places[number][axis] + offset[axis]), m)
            };
            // In a scattered order. Tried in turn, they would fill the table in clumps, which are slow to cross.
            let scattered = (0..m * m * m).map(|k| (entry + k) * STRIDE % (m * m * m));
            let mut offsets = scattered.map(|k| [k % m, k / m % m, k / m / m]);
            let offset = offsets
                .find(|&offset| buckets[entry].iter().all(|&i| hash.slots[slot(i, offset)].is_none()))?;
            hash.offsets[entry] = offset;
            for &number in &buckets[entry] {
                // Two places of one bucket that collide do so at every offset.
                if hash.slots[slot(number, offset)].replace(number).is_some() {
                    return None;
                }
            }
        }
        Some(hash)
    }
}
