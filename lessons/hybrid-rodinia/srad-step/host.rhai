let blocks = ceil_div(width * height, 256);
let now = image;
let next = spare;
for step in 0..steps {
    // The speckle stays on the device, so the host never waits.
    launch("measure_speckle", 1, 64, [now, speckle, width]);
    launch("coefficients", blocks, 256, [now, speckle, c, width, height]);
    launch("diffuse", blocks, 256, [now, c, next, width, height]);
    let old = now; now = next; next = old;
    if draws == 1 {
        copy(next, now);
        frame();
    }
}
// Both buffers now hold the result, whichever of them is `image`.
copy(next, now);
