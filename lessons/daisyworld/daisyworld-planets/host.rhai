// A case is one launch. The application makes several, to show the planets on their way.
for shown in 0..frames {
    launch("daisy_planets", ceil_div(n, 256), 256, [luminosity, white, black, temperature, n, steps]);
    frame();
}
