let triangles = read(counts, 2);
let blocks = ceil_div(triangles, 256);
launch("mark", blocks, 256, [sides, longest, flags, corners, vertices, limits, triangles, cells]);
// Chains are far shorter than this. The bound only stops a kernel that always reports a change.
for attempt in 1..=64 {
    zero(changed);
    launch("propagate", blocks, 256, [sides, longest, flags, changed, triangles]);
    if read(changed, 0) == 0 { break; }
}
launch("count_pieces", blocks, 256, [sides, flags, pieces, triangles]);
