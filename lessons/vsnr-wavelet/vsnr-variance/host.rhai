// Slot 0 is the original. The others are the error pictures of its distortions.
let parts = min(ceil_div(width * height, pixels_per_part), 512);
for slot in 0..=frames {
    let picture = original;
    let result = bands;
    if slot > 0 {
        let grid = [ceil_div(width, 32), ceil_div(height, 8)];
        let left = (slot - 1) * width;
        launch("error_picture", grid, [32, 8], [statistics, original, distorted, error, width, height, left, frames * width]);
        picture = error;
        result = error_bands;
    }

    // Each level works on the smooth corner that the one before has left.
    let source = picture;
    let w = width;
    let h = height;
    for level in 0..5 {
        launch("wavelet_rows", [ceil_div(w, 56), ceil_div(h, 32)], [32, 8], [source, spare, w, h, width]);
        launch("wavelet_columns", [ceil_div(w, 32), ceil_div(h, 56)], [32, 8], [spare, result, w, h, width]);
        source = result;
        w = ceil_div(w, 2);
        h = ceil_div(h, 2);
    }

    launch("part_moments", [parts, 17], 64, [picture, result, partials, width, height]);
    launch("finish_moments", 17, 64, [partials, statistics, parts, slot]);
}
launch("score_frames", ceil_div(frames, 32), 32, [statistics, scores, frames]);
