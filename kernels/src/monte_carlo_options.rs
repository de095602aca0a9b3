//! European options on up to four correlated assets, priced by simulating their values at expiry.

use std::f64::consts::{PI, SQRT_2};

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("monte_carlo_options_basket", run_basket),
    ("monte_carlo_options_call", run_call),
    ("monte_carlo_options_control", run_control),
    ("monte_carlo_options_market", market),
];

/// One call of the generator gives a normal number for each.
const MAX_ASSETS: usize = 4;
const PATHS_PER_BLOCK: usize = 1024;
/// The most estimates that are made along the way.
const MAX_POINTS: usize = 64;

type Key = [u32; 2];

/// Philox4x32-10: four random words that depend only on the path's number and the key.
fn philox(path: u32, mut key: Key) -> [u32; 4] {
    let mut words = [path, 0, 0, 0];
    for _ in 0..10 {
        let [a, b, c, d] = words;
        let (ma, nc) = (0xD251_1F53 * u64::from(a), 0xCD9E_8D57 * u64::from(c));
        words = [(nc >> 32) as u32 ^ b ^ key[0], nc as u32, (ma >> 32) as u32 ^ d ^ key[1], ma as u32];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    words
}

/// Two independent normal numbers from two words, by Box and Muller's method.
fn normals(words: &[u32]) -> [f64; 2] {
    let uniform = |word: u32| (f64::from(word >> 9) + 0.5) / f64::from(1 << 23);
    let radius = (-2.0 * libm::log(uniform(words[0]))).sqrt();
    let (sin, cos) = libm::sincos(PI * (2.0 * uniform(words[1]) - 1.0));
    [radius * cos, radius * sin]
}

struct Asset {
    spot: f64,
    volatility: f64,
    /// How much of it the basket holds.
    share: f64,
    /// Its row of the correlations' Cholesky factor.
    mix: Vec<f64>,
}

/// The right to buy a basket of assets for `strike` in `years` years.
struct Contract {
    assets: Vec<Asset>,
    strike: f64,
    rate: f64,
    years: f64,
}

impl Contract {
    /// The mean of the logarithm of an asset's growth.
    fn drift(&self, asset: &Asset) -> f64 {
        (self.rate - 0.5 * asset.volatility * asset.volatility) * self.years
    }

    /// Each asset, with the logarithm of its growth on this path.
    fn growths(&self, path: usize, key: Key) -> impl Iterator<Item = (&Asset, f64)> {
        let (words, mut z) = (philox(path as u32, key), [0.0; MAX_ASSETS]);
        for first in (0..self.assets.len()).step_by(2) {
            [z[first], z[first + 1]] = normals(&words[first..]);
        }
        self.assets.iter().map(move |asset| {
            let shock: f64 = asset.mix.iter().zip(z).map(|(mix, z)| mix * z).sum();
            (asset, self.drift(asset) + asset.volatility * self.years.sqrt() * shock)
        })
    }

    fn discount(&self) -> f64 {
        libm::exp(-self.rate * self.years)
    }

    /// Before discounting.
    fn payoff(&self, path: usize, key: Key) -> f64 {
        let holding = |(asset, growth): (&Asset, f64)| asset.share * asset.spot * libm::exp(growth);
        (self.growths(path, key).map(holding).sum::<f64>() - self.strike).max(0.0)
    }

    /// The payoff, less `beta` times that of the geometric basket on the same path.
    fn controlled_payoff(&self, path: usize, key: Key, beta: f64) -> f64 {
        let (mut arithmetic, mut log_geometric) = (0.0, 0.0);
        for (asset, growth) in self.growths(path, key) {
            arithmetic += asset.share * asset.spot * libm::exp(growth);
            log_geometric += asset.share * (libm::log(asset.spot) + growth);
        }
        (arithmetic - self.strike).max(0.0) - beta * (libm::exp(log_geometric) - self.strike).max(0.0)
    }

    /// The geometric basket's logarithm is normal, so Black and Scholes's formula gives its price.
    fn geometric_price(&self) -> f64 {
        let total = |part: &dyn Fn(&Asset) -> f64| self.assets.iter().map(|a| a.share * part(a)).sum::<f64>();
        let mean = total(&|asset| libm::log(asset.spot) + self.drift(asset));
        let exposures = (0..self.assets.len()).map(|z| total(&|asset| asset.volatility * asset.mix[z]));
        let variance = self.years * exposures.map(|exposure| exposure * exposure).sum::<f64>();
        let below = |x: f64| 0.5 * libm::erfc(-x / SQRT_2);
        let d = (mean - libm::log(self.strike)) / variance.sqrt();
        let basket = libm::exp(mean + 0.5 * variance) * below(d + variance.sqrt());
        self.discount() * (basket - self.strike * below(d))
    }
}

/// The `sums` and `squares` of each block's discounted payoffs. From ever more of the blocks follow the
/// `price`, to which `known` is added, the `margin` of its 95% confidence interval, and the paths `counted`.
fn estimate(paths: usize, discount: f64, known: f64, payoff: impl Fn(usize) -> f64 + Sync) -> Results {
    let blocks = paths.div_ceil(PATHS_PER_BLOCK);
    let (sums, squares): (Vec<f64>, Vec<f64>) = parallel::map(blocks, |block| {
        let own = block * PATHS_PER_BLOCK..paths.min((block + 1) * PATHS_PER_BLOCK);
        let values = own.map(|path| discount * payoff(path));
        values.fold((0.0, 0.0), |(sum, squares), value| (sum + value, squares + value * value))
    })
    .into_iter()
    .unzip();

    let points = blocks.min(MAX_POINTS);
    let (mut price, mut margin, mut counted) = (Vec::new(), Vec::new(), Vec::new());
    for point in 1..=points {
        let used = point * blocks / points;
        let n = paths.min(used * PATHS_PER_BLOCK) as f64;
        let mean = sums[..used].iter().sum::<f64>() / n;
        let variance = (squares[..used].iter().sum::<f64>() / n - mean * mean).max(0.0);
        price.push(mean + known);
        margin.push(1.96 * (variance / n).sqrt());
        counted.push(n);
    }
    Ok([("sums", sums), ("squares", squares), ("price", price), ("margin", margin), ("counted", counted)]
        .into())
}

// What follows connects the method to the exercises' buffers.

fn key(inputs: &Inputs) -> Result<Key, String> {
    inputs.buffer("key", &[2]).map(|key| [key[0] as u32, key[1] as u32])
}

fn asset_count(inputs: &Inputs) -> Result<usize, String> {
    let count = Some(inputs.size("assets")?).filter(|&count| count <= MAX_ASSETS);
    count.ok_or(format!("the reference takes at most {MAX_ASSETS} `assets`"))
}

fn contract(inputs: &Inputs, assets: Vec<Asset>) -> Result<Contract, String> {
    let (strike, rate, years) = (inputs.number("strike")?, inputs.number("rate")?, inputs.number("years")?);
    if years <= 0.0 || strike < 0.0 || assets.iter().any(|asset| asset.spot.min(asset.volatility) <= 0.0) {
        return Err("`years`, spots and volatilities must be positive, and `strike` not negative".into());
    }
    Ok(Contract { assets, strike, rate, years })
}

fn basket(inputs: &Inputs) -> Result<Contract, String> {
    let count = asset_count(inputs)?;
    let list = |name| inputs.buffer(name, &[count]);
    let (spots, volatilities, shares) = (list("spots")?, list("volatilities")?, list("shares")?);
    let asset = |(i, mix): (usize, &[f64])| Asset {
        spot: spots[i],
        volatility: volatilities[i],
        share: shares[i],
        mix: mix.to_vec(),
    };
    let rows = inputs.buffer("cholesky", &[count, count])?.chunks(count);
    contract(inputs, rows.enumerate().map(asset).collect())
}

/// A call on one asset: each path's discounted payoff, and the random `words` of the first four paths.
fn run_call(inputs: &Inputs) -> Results {
    let (spot, volatility) = (inputs.number("spot")?, inputs.number("volatility")?);
    let call = contract(inputs, vec![Asset { spot, volatility, share: 1.0, mix: vec![1.0] }])?;
    let (key, discount) = (key(inputs)?, call.discount());
    let payoffs = parallel::map(inputs.size("paths")?, |path| discount * call.payoff(path, key));
    let words = (0..4).flat_map(|path| philox(path, key)).map(f64::from).collect();
    Ok([("payoffs", payoffs), ("words", words)].into())
}

fn run_basket(inputs: &Inputs) -> Results {
    let (basket, key) = (basket(inputs)?, key(inputs)?);
    estimate(inputs.size("paths")?, basket.discount(), 0.0, |path| basket.payoff(path, key))
}

fn run_control(inputs: &Inputs) -> Results {
    let (basket, key, beta) = (basket(inputs)?, key(inputs)?, inputs.number("beta")?);
    let payoff = |path| basket.controlled_payoff(path, key, beta);
    estimate(inputs.size("paths")?, basket.discount(), beta * basket.geometric_price(), payoff)
}

/// The lower triangular L for which L·Lᵀ has ones on its diagonal and `correlation` everywhere else.
fn cholesky(count: usize, correlation: f64) -> Result<Vec<Vec<f64>>, String> {
    let mut factor = vec![vec![0.0; count]; count];
    for row in 0..count {
        for column in 0..=row {
            let so_far: f64 = (0..column).map(|k| factor[row][k] * factor[column][k]).sum();
            factor[row][column] = if column < row {
                (correlation - so_far) / factor[column][column]
            } else if so_far < 1.0 {
                (1.0 - so_far).sqrt()
            } else {
                return Err(format!("{count} assets cannot all have the correlation {correlation}"));
            };
        }
    }
    Ok(factor)
}

/// Gives `spots` of 100, `volatilities` of 0.2 and equal `shares`, each changed by up to the fraction `variety`,
/// with the `cholesky` factor and the `geometric_price`. Where `exchange` is 1, the basket holds the first
/// asset and owes the second, whose volatility is 0.3.
fn market(inputs: &Inputs) -> Results {
    let (count, variety) = (asset_count(inputs)?, inputs.number("variety")?);
    let mut random = Random::new(inputs.seed);
    let mut about = |usual: f64| usual * (1.0 + variety * (2.0 * random.uniform() - 1.0));
    let asset = |mix| Asset { spot: about(100.0), volatility: about(0.2), share: about(1.0), mix };
    let mut assets: Vec<Asset> =
        cholesky(count, inputs.number("correlation")?)?.into_iter().map(asset).collect();
    let total: f64 = assets.iter().map(|asset| asset.share).sum();
    assets.iter_mut().for_each(|asset| asset.share /= total);
    if inputs.number("exchange")? == 1.0 {
        let [held, owed] = assets.as_mut_slice() else { return Err("an exchange needs two `assets`".into()) };
        (held.share, owed.share, owed.volatility) = (1.0, -1.0, 0.3);
    }

    let contract = contract(inputs, assets)?;
    let list = |field: fn(&Asset) -> f64| contract.assets.iter().map(field).collect();
    Ok([
        ("spots", list(|asset| asset.spot)),
        ("volatilities", list(|asset| asset.volatility)),
        ("shares", list(|asset| asset.share)),
        ("cholesky", contract.assets.iter().flat_map(|asset| asset.mix.clone()).collect()),
        ("geometric_price", vec![contract.geometric_price()]),
    ]
    .into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The standard basket, with the generator's buffers.
    fn generated(changes: &[(&str, f64)]) -> Result<Inputs, String> {
        let terms = [("strike", 100.0), ("rate", 0.05), ("years", 1.0), ("paths", 400_000.0), ("beta", 1.0)];
        let assets = [("assets", 4.0), ("correlation", 0.5), ("variety", 0.0), ("exchange", 0.0)];
        let mut inputs = Inputs::of(&[&terms, &assets[..], changes].concat(), &[("key", &[1.0, 2.0])]);
        let buffers = market(&inputs)?;
        inputs.buffers.extend(buffers.into_iter().map(|(name, values)| (name.into(), values)));
        Ok(inputs)
    }

    /// The last price, and its standard error.
    fn priced(reference: fn(&Inputs) -> Results, changes: &[(&str, f64)]) -> (f64, f64) {
        let results = reference(&generated(changes).unwrap()).unwrap();
        assert_eq!(results["counted"][63], 400_000.0);
        (results["price"][63], results["margin"][63] / 1.96)
    }

    fn assert_near((price, error): (f64, f64), expected: f64) {
        assert!((price - expected).abs() < 4.0 * error && error < 0.03, "{price} ± {error}, not {expected}");
    }

    #[test]
    fn philox_gives_its_published_words() {
        assert_eq!(philox(0, [0, 0]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    }

    #[test]
    fn the_closed_form_matches_an_independent_one() {
        let price = |assets| generated(&[("assets", assets)]).unwrap().buffers["geometric_price"][0];
        assert!((price(1.0) - 10.450_584).abs() < 1e-6);
        assert!((price(4.0) - 8.408_409).abs() < 1e-6);
    }

    #[test]
    fn one_asset_costs_what_black_and_scholes_say() {
        let found = priced(run_basket, &[("assets", 1.0)]);
        assert_near(found, 10.450_584);
        let call = run_call(&generated(&[("spot", 100.0), ("volatility", 0.2)]).unwrap()).unwrap();
        // The same paths, but for the rounding of a parameter to f32.
        assert!((call["payoffs"].iter().sum::<f64>() / 400_000.0 - found.0).abs() < 1e-6);
    }

    #[test]
    fn an_exchange_costs_what_margrabe_says() {
        assert_near(priced(run_basket, &[("assets", 2.0), ("exchange", 1.0), ("strike", 0.0)]), 10.524_316);
    }

    #[test]
    fn simulating_the_geometric_basket_gives_its_closed_form() {
        let basket = basket(&generated(&[("variety", 0.3)]).unwrap()).unwrap();
        let geometric = |path| basket.payoff(path, [1, 2]) - basket.controlled_payoff(path, [1, 2], 1.0);
        let results = estimate(400_000, basket.discount(), 0.0, geometric).unwrap();
        assert_near((results["price"][63], results["margin"][63] / 1.96), basket.geometric_price());
    }

    #[test]
    fn the_control_keeps_the_price_and_cuts_the_error_tenfold() {
        let (plain, controlled) = (priced(run_basket, &[]), priced(run_control, &[]));
        assert_near(plain, 8.894);
        assert_near(controlled, 8.894);
        assert!(plain.1 > 10.0 * controlled.1);
    }

    #[test]
    fn impossible_markets_are_refused() {
        let changes =
            [("correlation", -0.5), ("correlation", 1.0), ("assets", 5.0), ("years", 0.0), ("exchange", 1.0)];
        for change in changes {
            assert!(generated(&[change]).is_err(), "{change:?}");
        }
    }
}
