let dt = pace / (2 * n * (2 * k + 1) * (abs(spin) + abs(swirl)));
let blocks = ceil_div(n, 16 / (k + 1));
let node_blocks = ceil_div(n * (k + 1), 16);
let grid = [node_blocks, node_blocks];
let exact_area = 2.587587 * radius * radius;
zero(area_error);

for step in 0..steps {
    if frame_every > 0 && step % frame_every == 0 {
        launch("measure", 1, 256, [phi, basis, area_error, n, k, step / frame_every, exact_area]);
        frame();
    }
    // The vortex reverses halfway.
    let vortex = if 2 * step < steps { swirl } else { -swirl };
    copy(start, phi);
    // Each of the three stages reads one field, writes another, and keeps a share of the start.
    for turn in [[phi, first, 0.0], [first, second, 0.75], [second, phi, 1.0 / 3.0]] {
        launch("stage", [blocks, blocks], [16, 16], [turn[0], basis, start, turn[1], n, k, dt, spin, vortex, turn[2]]);
    }
}

if sweeps > 0 {
    launch("find_normals", grid, [16, 16], [phi, basis, normals, n, k]);
}
for sweep in 0..sweeps {
    if frame_every > 0 && sweep % frame_every == 0 {
        launch("measure", 1, 256, [phi, basis, area_error, n, k, (steps + sweep) / frame_every, exact_area]);
        frame();
    }
    launch("find_flux", grid, [16, 16], [phi, basis, normals, flux, n, k]);
    launch("relax", grid, [16, 16], [phi, basis, flux, first, n, k]);
    copy(phi, first);
}
if frame_every > 0 {
    launch("measure", 1, 256, [phi, basis, area_error, n, k, (steps + sweeps) / frame_every, exact_area]);
}
