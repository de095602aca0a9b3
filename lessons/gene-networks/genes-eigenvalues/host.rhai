// The eigenvalues of `matrix` at each of `count` thresholds.
fn find_spectra(matrix, thresholds, count, n, work, spectra) {
    let a = work[0]; let v = work[1]; let p = work[2]; let bands = work[3];
    launch("apply_threshold", [ceil_div(n * n, 256), 1, count], 256, [matrix, thresholds, a, n]);
    for k in 0..n - 2 {
        let remaining = n - k;
        launch("find_mirror", [1, 1, count], 32, [a, v, n, k]);
        launch("multiply", [ceil_div(remaining, 32), 1, count], 32, [a, v, p, n, k]);
        launch("project", [1, 1, count], 32, [v, p, n, k]);
        launch("update", [ceil_div(remaining, 32), ceil_div(remaining, 4), count], [32, 4], [a, v, p, n, k]);
    }
    launch("gather_bands", [ceil_div(n, 32), 1, count], 32, [a, bands, n]);
    launch("bisect", [ceil_div(n, 32), 1, count], 32, [bands, spectra, n]);
}

let work = [a, v, p, bands];
if whole_method == 0 {
    // A case starts from given correlations, so that no rounding can move one across a threshold.
    find_spectra(correlation, thresholds, matrices, genes, work, eigenvalues);
    return;
}

launch("standardise", ceil_div(genes, 64), 64, [activity, z, genes, samples]);
launch("correlate", [ceil_div(genes, 16), ceil_div(genes, 16)], [16, 16], [z, measured, genes, samples]);
find_spectra(measured, thresholds, matrices, genes, work, eigenvalues);
launch("gap_ratio", [1, 1, matrices], 1, [eigenvalues, ratios, genes]);

// Unless the slider says otherwise, take the first threshold at which the eigenvalues no longer repel.
let choice = 0;
while threshold == 0.0 && choice < matrices - 1 && read(ratios, choice) >= 0.43 {
    choice += 1;
}
write(chosen, 0, if threshold == 0.0 { lowest + rise * choice } else { threshold });

launch("apply_threshold", ceil_div(genes * genes, 256), 256, [measured, chosen, network, genes]);
find_spectra(measured, chosen, 1, genes, work, spectrum);
launch("scale_gaps", ceil_div(genes, 32), 32, [spectrum, gaps, genes]);
