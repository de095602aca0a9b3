let runs = ceil_div(n, 512);

launch("scan_runs", runs, 256, [x, y, totals, n]);
if runs > 1 {
    // The totals fit in one run, and their scan is where each run starts.
    launch("scan_runs", 1, 256, [totals, offsets, grand_total, runs]);
    launch("add_offsets", ceil_div(n, 256), 256, [offsets, y, n]);
}
