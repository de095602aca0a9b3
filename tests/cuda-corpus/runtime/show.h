// Prints a call and the error that it returned.
#pragma once
#include <cstdio>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), (void)cudaGetLastError())

template <class T> unsigned hashOf(const T *values, size_t count) {
    unsigned hash = 0;
    for (size_t i = 0; i < count; i++) hash = hash * 31 + (unsigned)values[i];
    return hash;
}
