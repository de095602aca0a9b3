// Virtual functions, recursion, the device heap, a switch, bit-fields and padded structs.
#include <cstdio>

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Triangle : Shape {
    short base, height;
    __device__ Triangle(int base, int height) : base(base), height(height) {}
    __device__ int area() const override { return base * height / 2; }
};
struct Record { char tag; double weight; short history[37]; unsigned low : 3, high : 9; };

__device__ int ackermann(int m, int n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }

__device__ __noinline__ Record touched(Record record, int at) {
    record.history[at % 37] += 5;
    return record;
}

__device__ int pick(int which, int x) {
    switch (which % 9) {
    case 0: return x + 3;
    case 1: return x * x;
    case 2: x -= 7;
    case 3: return x ^ 0x55;
    case 5: return -x;
    case 6: return x / 3;
    case 7: return x % 11;
    default: return 0;
    }
}

__global__ void build(Shape **shapes) {
    int i = threadIdx.x;
    shapes[i] = i % 3 ? (Shape *)new Square(i) : new Triangle(i, 4);
}

__global__ void measure(Shape **shapes, Record *records, int *total) {
    int i = threadIdx.x;
    Record record;
    record.tag = 'a';
    record.weight = i;
    record.low = i;
    record.high = 3 * i;
    for (int k = 0; k < 37; k++) record.history[k] = k * i;
    records[i] = touched(record, i);
    int sum = shapes[i]->area() + ackermann(i % 2, i % 4) + pick(i, 100 + i);
    if (records[i].low > 3) sum += records[i].high + records[i].history[i % 37];
    atomicAdd(total, sum);
    delete shapes[i];
}

int main() {
    Shape **shapes;
    Record *records;
    int *total, result;
    cudaMalloc(&shapes, 48 * sizeof *shapes);
    cudaMalloc(&records, 48 * sizeof *records);
    cudaMalloc(&total, sizeof result);
    cudaMemset(total, 0, sizeof result);
    build<<<1, 48>>>(shapes);
    measure<<<1, 48>>>(shapes, records, total);
    cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
    printf("total %d\n", result);
    cudaFree(shapes), cudaFree(records), cudaFree(total);
}
