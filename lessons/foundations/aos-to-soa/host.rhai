let blocks = ceil_div(n, 256);

launch("rearrange", blocks, 256, [records, table, n]);
for pass in 0..passes {
    launch("add_field", blocks, 256, [table, scores, n, pass % 4, 1.0 / (pass + 1)]);
}
