launch("near_field", [ceil_div(n, 2048), 64], 64, [points, charges, starts, field]);

launch("aggregate", 64, 128, [points, charges, starts, directions, outgoing]);
launch("translate", 64, 128, [outgoing, transfers, starts, incoming]);
let count = (order + 1) * (2 * order + 2);
launch("disaggregate", ceil_div(n, 64), 64, [points, boxes, incoming, directions, field, n, count]);

if side > 0 {
    launch("paint", ceil_div(side * side, 64), 64, [points, charges, pixels, field, image, error, n, side * side]);
}
