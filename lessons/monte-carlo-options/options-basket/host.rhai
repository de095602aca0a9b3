let blocks = ceil_div(paths, 1024);
launch("simulate", blocks, 256, [key, spots, volatilities, shares, cholesky, sums, squares, paths, assets, strike, rate, years]);
launch("estimate", min(blocks, 64), 256, [sums, squares, price, margin, counted, paths]);
