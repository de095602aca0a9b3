__global__ void count_votes(const int* votes, int* tallies, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        atomicAdd(&tallies[votes[i]], 1);
    }
}
