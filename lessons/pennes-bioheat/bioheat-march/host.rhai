let grid = [ceil_div(n, 16), ceil_div(n, 16), ceil_div(n, 16)];
let block = [16, 16];

for step in 0..steps {
    if frame_every > 0 && step % frame_every == 0 {
        frame();
    }
    launch("predict", grid, block, [temperature, tissue, heating, guess, n, dt]);
    launch("correct", grid, block, [guess, tissue, heating, temperature, n, dt]);
}
