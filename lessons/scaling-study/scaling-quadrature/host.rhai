let blocks = min(ceil_div(n, 256), most_blocks);

launch("sum_strips", blocks, 256, [sums, n, end / n]);
launch("sum_blocks", 1, 256, [sums, area, blocks]);
