fn scan(values, scanned, totals, n) {
    let runs = ceil_div(n + 1, 256);
    launch("scan_runs", runs, 256, [values, scanned, totals, n]);
    launch("scan_totals", 1, 256, [totals, runs]);
    launch("add_totals", runs, 256, [totals, scanned, n]);
}

let points = read(counts, 0);
let edges = read(counts, 1);
let triangles = read(counts, 2);

zero(new_corners);
zero(new_sides);
for round in 0..rounds {
    frame();
    zero(flags);
    let blocks = ceil_div(triangles, 256);
    launch("mark", blocks, 256, [sides, longest, flags, corners, vertices, limits, triangles, cells]);
    // Chains are far shorter than this. The bound only stops a kernel that always reports a change.
    for attempt in 1..=64 {
        zero(changed);
        launch("propagate", blocks, 256, [sides, longest, flags, changed, triangles]);
        if read(changed, 0) == 0 { break; }
    }

    launch("count_pieces", blocks, 256, [sides, flags, pieces, triangles]);
    scan(flags, ranks, totals, edges);
    scan(pieces, firsts, totals, triangles);
    let splits = read(ranks, edges);
    let new_triangles = read(firsts, triangles);
    // Stop if the scans' totals are impossible, or if the buffers are too small.
    if splits < 0 || splits > edges || new_triangles < triangles || new_triangles > capacity { break; }

    launch("place_midpoints", blocks, 256, [sides, ranks, vertices, corners, triangles, points]);
    launch("emit", blocks, 256,
        [sides, longest, ranks, corners, firsts, new_corners, new_sides, triangles, points, edges]);
    copy(corners, new_corners);
    copy(sides, new_sides);

    // Each split edge gives one more, and each extra triangle comes with a cut.
    points += splits;
    edges += splits + new_triangles - triangles;
    triangles = new_triangles;
}
