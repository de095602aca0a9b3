let blocks = ceil_div(paths, 1024);
let points = min(blocks, 64);

// The application also prices the option without the control, and keeps some paths' values.
if samples > 1 {
    launch("simulate", blocks, 256,
        [key, spots, volatilities, shares, cholesky, sums, squares, paths, assets, strike, rate, years, 0.0]);
    launch("estimate", points, 256,
        [sums, squares, plain_price, plain_margin, counted, geometric_price, paths, 0.0]);
    launch("sample_paths", ceil_div(samples, 256), 256,
        [key, spots, volatilities, shares, cholesky, plain, controlled, samples, assets, strike, rate, years, beta]);
}

launch("simulate", blocks, 256,
    [key, spots, volatilities, shares, cholesky, sums, squares, paths, assets, strike, rate, years, beta]);
launch("estimate", points, 256, [sums, squares, price, margin, counted, geometric_price, paths, beta]);
