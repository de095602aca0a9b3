let grid = [ceil_div(width, 8), ceil_div(height, 8)];

launch("trace", grid, [8, 8], [rays, triangles, depth, view, width, height, cells * (2 * cells + 1)]);
