fn scan(values, scanned, totals, n) {
    let runs = ceil_div(n + 1, 256);
    launch("scan_runs", runs, 256, [values, scanned, totals, n]);
    launch("scan_totals", 1, 256, [totals, runs]);
    launch("add_totals", runs, 256, [totals, scanned, n]);
}

let points = read(counts, 0);
let edges = read(counts, 1);
let triangles = read(counts, 2);

zero(flags);
let blocks = ceil_div(triangles, 256);
launch("mark", blocks, 256, [sides, longest, flags, corners, vertices, limits, triangles, cells]);
// Chains are far shorter than this. The bound only stops a kernel that always reports a change.
for attempt in 1..=64 {
    zero(changed);
    launch("propagate", blocks, 256, [sides, longest, flags, changed, triangles]);
    if read(changed, 0) == 0 { break; }
}

scan(flags, ranks, totals, edges);
launch("place_midpoints", blocks, 256, [sides, ranks, vertices, corners, triangles, points]);
zero(counter);
launch("emit", blocks, 256, [sides, longest, ranks, corners, counter, new_corners, triangles, points]);
