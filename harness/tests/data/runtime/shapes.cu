// The half of calls.cu that is compiled apart. Both have a `private_step` of their own.
#include "shapes.cuh"

struct Square : Shape {
    int side;
    __device__ explicit Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};

static __device__ __noinline__ int private_step(int x) { return x + 100; }
__device__ int twice(int x) { return 2 * x; }
__device__ int made;
__constant__ Step steps[2] = {twice, private_step};

__device__ Shape *make_square(int side) {
    atomicAdd(&made, 1);
    atomicMax(&last_side(), side);
    return new Square(side);
}
