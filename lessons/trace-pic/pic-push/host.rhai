for step in 0..steps {
    zero(charge);
    launch("deposit", ceil_div(n, 256), 256, [x, charge, n, scale]);
    launch("solve_field", 1, 32, [charge, density, field, 32.0 / n / scale]);
    if frame_every > 0 {
        launch("measure", 1, 1, [field, growth, step]);
        if step % frame_every == 0 {
            frame();
        }
    }
    launch("push", ceil_div(n, 256), 256, [field, x, v, n]);
}
