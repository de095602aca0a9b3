// This runs once for each case. The parameters and buffers of exercise.toml are its constants.
let source = x;
let target = first;
let spare = second;
let count = n;
while count > 256 {
    let blocks = ceil_div(count, 256);
    launch("block_max", blocks, 256, [source, target, count]);
    source = target;
    target = spare;
    spare = source;
    count = blocks;
}
launch("block_max", 1, 256, [source, largest, count]);
