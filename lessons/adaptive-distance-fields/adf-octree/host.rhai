launch("probe", ceil_div(count, 64), 64, [children, corners, probes, leaves, distances, count]);

let angle = 2.0 * PI() * turn;
let grid = [ceil_div(side, 8), ceil_div(side, 8)];
launch("render", grid, [8, 8],
       [children, corners, depths, shades, steps, hit_levels, side, cos(angle), sin(angle)]);
