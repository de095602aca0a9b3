let jobs = 8 * count;

launch("predict", ceil_div(jobs, 64), 64,
       [costs, times, gains, jobs, latency, link, peak, bandwidth, cpu_peak, cpu_bandwidth]);
launch("find_crossovers", 1, 8, [sizes, gains, crossovers, count]);

if draws_roofline == 1 {
    let loads = [addition, product, sort, midpoints, mandelbrot, stars, primes, collatz];
    for load in 0..8 {
        launch("place_points", count, 1, [costs, times, loads[load], count, load, peak, bandwidth]);
    }
    launch("place_points", 145, 1, [costs, times, roof, count, 8, peak, bandwidth]);
}
