let grid = [ceil_div(width, 32), ceil_div(height, 8)];

launch("mandelbrot", grid, [32, 8], [steps, width, height, centre_x, centre_y, span / width]);
