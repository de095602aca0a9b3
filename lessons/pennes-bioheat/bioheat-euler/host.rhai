let grid = [ceil_div(n, 16), ceil_div(n, 4), ceil_div(n, 4)];
let now = temperature;
let next = spare;

for step in 0..steps {
    // After an even number of steps, the present state is in `temperature`.
    if frame_every > 0 && step % frame_every == 0 {
        frame();
    }
    launch("euler_step", grid, [16, 4, 4], [now, tissue, heating, next, n, dt]);
    let old = now; now = next; next = old;
}
if steps % 2 == 1 {
    copy(temperature, spare);
}
