#include <stdlib.h>

// A generator takes its random numbers from `seed`, which is secret in a hidden case.
void cast_votes(int* votes, int n, int candidates, unsigned seed) {
    srand(seed);
    for (int i = 0; i < n; i++) {
        // The lower of two draws, so that the first candidates are the most popular.
        int one = rand() % candidates;
        int other = rand() % candidates;
        votes[i] = one < other ? one : other;
    }
}

void reference(const int* votes, int* tallies, int n) {
    for (int i = 0; i < n; i++) {
        tallies[votes[i]]++;
    }
}
