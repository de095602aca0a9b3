let poked = if is_pressed == 1 { (pointer_y * rows).to_int() * columns + (pointer_x * columns).to_int() } else { -1 };
for step in 0..steps {
    frame();
    launch("saxpy", ceil_div(n, 64), 64, [n, a, poked, x, y, trail]);
}
if is_pressed == 1 {
    write(trail, 0, drag_x);
}
