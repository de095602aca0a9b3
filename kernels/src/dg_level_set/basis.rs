use std::f64::consts::PI;

/// The polynomials of degree k on [0, 1], each known by its values at the k + 1 roots of a Legendre polynomial.
/// Polynomial i is 1 at node i and 0 at the others.
pub struct Basis {
    pub nodes: Vec<f64>,
    /// Of Gauss's rule for integrals.
    pub weights: Vec<f64>,
    /// Each polynomial's value at 0.
    pub low: Vec<f64>,
    /// And at 1.
    pub high: Vec<f64>,
    /// Row i holds the integrals of each polynomial times the slope of polynomial i, over weight i.
    pub stiffness: Vec<Vec<f64>>,
}

/// The Legendre polynomial of this degree on [−1, 1], and its slope.
pub fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (mut before, mut value, mut slope) = (0.0, 1.0, 0.0);
    for j in (0..degree).map(|j| j as f64) {
        slope = x * slope + (j + 1.0) * value;
        (before, value) = (value, ((2.0 * j + 1.0) * x * value - j * before) / (j + 1.0));
    }
    (value, slope)
}

impl Basis {
    pub fn new(k: usize) -> Self {
        let m = k + 1;
        let newton = |x: f64, _| x - legendre(m, x).0 / legendre(m, x).1;
        let root = |i: usize| (0..8).fold(-libm::cos(PI * (i as f64 + 0.75) / (m as f64 + 0.5)), newton);
        let nodes: Vec<f64> = (0..m).map(|i| 0.5 + 0.5 * root(i)).collect();
        let weights: Vec<f64> =
            (0..m).map(root).map(|x| 1.0 / ((1.0 - x * x) * legendre(m, x).1.powi(2))).collect();

        // Polynomial i is a product with a factor for each other node. This leaves out that of node `but` too.
        let product = |i: usize, but: usize, x: f64| -> f64 {
            (0..m).filter(|&l| l != i && l != but).map(|l| (x - nodes[l]) / (nodes[i] - nodes[l])).product()
        };
        let slope = |i: usize, x: f64| -> f64 {
            (0..m).filter(|&l| l != i).map(|l| product(i, l, x) / (nodes[i] - nodes[l])).sum()
        };
        let row = |i: usize| (0..m).map(|l| weights[l] * slope(i, nodes[l]) / weights[i]).collect();
        let [low, high] = [0.0, 1.0].map(|x| (0..m).map(|i| product(i, i, x)).collect());
        Self { low, high, stiffness: (0..m).map(row).collect(), nodes, weights }
    }

    /// As the kernels get it.
    pub fn table(&self) -> Vec<f64> {
        [&self.nodes[..], &self.weights, &self.low, &self.high, &self.stiffness.concat()].concat()
    }
}
