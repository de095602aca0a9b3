launch("probe", ceil_div(count, 64), 64, [levels, offsets, slots, corners, probes, leaves, distances, count, depth]);

let angle = 2.0 * PI() * turn;
let grid = [ceil_div(side, 8), ceil_div(side, 8)];
launch("render", grid, [8, 8],
       [levels, offsets, slots, corners, depths, shades, steps, hit_levels, side, cos(angle), sin(angle), depth]);
