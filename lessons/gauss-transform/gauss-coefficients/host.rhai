let m = rows * columns;
launch("expand", clusters, 64, [sources, weights, centres, starts, coefficients, order, h]);
launch("evaluate", ceil_div(m, 64), 64, [targets, coefficients, centres, density, m, clusters, order, h]);
