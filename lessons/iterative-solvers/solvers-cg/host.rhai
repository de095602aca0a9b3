let blocks = ceil_div(n * n, 256);
copy(r, b);
zero(p);
zero(s);

for step in 0..steps {
    launch("multiply", blocks, 256, [r, w, partial, n]);
    launch("coefficients", 1, 256, [partial, scalars, history, blocks, step]);
    launch("update", blocks, 256, [scalars, w, p, s, x, r, n * n]);
}
