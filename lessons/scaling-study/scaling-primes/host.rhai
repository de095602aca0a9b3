launch("count_primes", ceil_div(ceil_div(n, 2), block), block, [counts, n, ceil_div(n, bins)]);
