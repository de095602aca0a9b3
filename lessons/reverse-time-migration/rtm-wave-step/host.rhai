let grid = [ceil_div(width, 16), ceil_div(depth, 16)];
let block = [16, 16];
let cells = width * depth;
let before = first;
let now = second;
let next = third;
zero(receiver_wave);

// Forward: fire the shot, and keep the wave at every step.
copy(before, ambient);
copy(now, ambient);
for t in 0..steps {
    launch("keep", ceil_div(cells, 256), 256, [now, history, cells, t]);
    launch("wave_step", grid, block, [before, now, next, speed, damping, shot, width, depth, survey_row, t]);
    let oldest = before; before = now; now = next; next = oldest;
    if frame_every > 0 && t % frame_every == 0 { copy(source_wave, now); frame(); }
}
copy(source_wave, now);

// Backward: play the records from last to first, and add to the image.
copy(before, ambient);
copy(now, ambient);
for done in 0..steps {
    let t = steps - 1 - done;
    launch("wave_step", grid, block, [before, now, next, speed, damping, records, width, depth, survey_row, t]);
    launch("correlate", ceil_div(cells, 256), 256, [next, history, image, cells, t]);
    let oldest = before; before = now; now = next; next = oldest;
    if frame_every > 0 && t % frame_every == 1 { copy(receiver_wave, now); frame(); }
}
copy(receiver_wave, now);
