launch("probe", ceil_div(count, 64), 64, [children, corners, corner_normals, lattices, probes, leaves, distances, normals, count]);

let angle = 2.0 * PI() * turn;
let grid = [ceil_div(side, 8), ceil_div(side, 8)];
launch("render", grid, [8, 8],
       [children, corners, corner_normals, lattices, depths, shades, steps, hit_levels, side, cos(angle), sin(angle)]);
