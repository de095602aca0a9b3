let fields = [u, spare];
for sweep in 0..sweeps {
    let now = fields[sweep % 2];
    let next = fields[1 - sweep % 2];
    launch("richardson", [ceil_div(n, 32), ceil_div(n, 8)], [32, 8], [now, b, obstacle, next, n]);
}
if sweeps % 2 == 1 {
    copy(u, spare);
}
