let angle = 2.0 * PI() * turn;
let grid = [ceil_div(side, 8), ceil_div(side, 8)];
launch("render", grid, [8, 8], [depths, shades, steps, side, cos(angle), sin(angle), shape]);
