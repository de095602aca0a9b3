// Two launches stand for two processors, which know nothing of each other. A thread has about 32 numbers to make.
let cut = n * percent / 100;
for part in [[0, cut], [cut, n]] {
    let count = part[1] - part[0];
    if count > 0 {
        launch("generate", ceil_div(count, 64 * 32), 64, [seed, states, part[0], part[1]]);
    }
}
