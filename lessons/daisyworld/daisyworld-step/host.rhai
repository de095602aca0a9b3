// The planet lives on the host, and visits the device for each step.
let grid = [ceil_div(width, 32), ceil_div(height, 8)];

for step in 0..steps {
    upload(white);
    upload(black);
    launch("daisy_step", grid, [32, 8], [white, black, next_white, next_black, width, height, luminosity]);
    download(white, next_white);
    download(black, next_black);
}
