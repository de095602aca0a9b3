// Launched with work-groups of 64 work-items, enough to cover the genes.
__kernel void standardise(__global const float* activity, __global float* z, int genes, int samples) {
    int gene = get_global_id(0);
    if (gene >= genes) {
        return;
    }
    // BEGIN SOLUTION: Centre this gene's column, scale it to length 1, and store it in z.
    float sum = 0.0f;
    for (int s = 0; s < samples; s++) {
        sum += activity[s * genes + gene];
    }
    float mean = sum / samples;

    float squares = 0.0f;
    for (int s = 0; s < samples; s++) {
        float centred = activity[s * genes + gene] - mean;
        squares += centred * centred;
    }
    float scale = 1.0f / sqrt(squares);

    for (int s = 0; s < samples; s++) {
        z[s * genes + gene] = (activity[s * genes + gene] - mean) * scale;
    }
    // END SOLUTION
}

// Launched with work-groups of 16 x 16 work-items, enough to cover genes x genes.
__kernel void correlate(__global const float* z, __global float* correlation, int genes, int samples) {
    // BEGIN SOLUTION: Store the dot product of two columns of z.
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (row >= genes || column >= genes) {
        return;
    }
    float sum = 0.0f;
    for (int s = 0; s < samples; s++) {
        sum += z[s * genes + row] * z[s * genes + column];
    }
    correlation[row * genes + column] = sum;
    // END SOLUTION
}
