//! Power laws, which are straight lines on a log-log chart.

/// How many times the step from `a` to `b` fits between `b` and `x`, on a logarithmic axis.
pub(crate) fn steps_beyond(a: f64, b: f64, x: f64) -> f64 {
    (x / b).ln() / (b / a).ln()
}

/// Carries on a growth from `a` to `b` for more steps. What has shrunk is taken to stay as it is.
pub(crate) fn grown(a: f64, b: f64, steps: f64) -> f64 {
    b * (b / a).max(1.0).powf(steps)
}

/// Whether a reference is likely to take no more than two seconds at `value`, given each earlier value and time.
/// A reference cannot be stopped once it has begun.
pub fn is_worth_timing(earlier: &[(f64, f64)], value: f64) -> bool {
    const SECONDS: f64 = 2.0;
    let expected = match *earlier {
        [] => 0.0,
        [(a, seconds)] => seconds * (value / a).powi(2),
        [.., (a, first), (b, second)] => {
            grown(first, second, steps_beyond(a, b, value)).max(second * value / b)
        }
    };
    expected <= SECONDS
}
