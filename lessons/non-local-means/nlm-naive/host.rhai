let grid = [ceil_div(width, 16), ceil_div(height, 16)];
launch("denoise", grid, [16, 16], [noisy, restored, width, height, patch_radius, window_radius, sigma, h]);

if show_weights == 1 {
    launch("weigh_all", grid, [16, 16], [noisy, likeness, width, height, patch_radius, sigma, h, chosen_x, chosen_y]);
}
