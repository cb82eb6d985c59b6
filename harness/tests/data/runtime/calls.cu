// Virtual functions and function pointers, which differ from lane to lane and cross files, and
// what the simulator refuses. Built with shapes.cu and -rdc=true, for compute capability 9.0.
#include "../scenarios.h"
#include "shapes.cuh"

struct Line : Shape {
    __device__ int area() const override { return 0; }
};

static __device__ __noinline__ int private_step(int x) { return -x; }
__device__ Step negate = private_step;

__global__ void make(Shape **shapes) {
    shapes[threadIdx.x] = threadIdx.x % 3 ? make_square(threadIdx.x) : new Line;
}

__global__ void measure(Shape **shapes, Step last, int *out) {
    int value = last(steps[threadIdx.x % 2](shapes[threadIdx.x]->area()));
    out[threadIdx.x] = __shfl_xor_sync(__activemask(), value, 1);
    delete shapes[threadIdx.x];
    if (last_side() != 31) __trap();
}

static void measure_with(Step last) {
    Shape **shapes;
    int *out, count;
    cudaMalloc(&shapes, 32 * sizeof *shapes);
    cudaMallocManaged(&out, 32 * sizeof *out);
    make<<<1, 32>>>(shapes);
    measure<<<1, 32>>>(shapes, last, out);
    CHECK(cudaMemcpyFromSymbol(&count, made, sizeof count) == cudaSuccess);
    CHECK(count == 21);
    for (int i = 0; i < 32; i++) {
        int area = i % 3 ? i * i : 0;
        CHECK(out[i ^ 1] == -(i % 2 ? area + 100 : 2 * area));
    }
    cudaFree(shapes), cudaFree(out);
}

SCENARIO(right) {
    Step last;
    cudaMemcpyFromSymbol(&last, negate, sizeof last);
    measure_with(last);
}

SCENARIO(host_function) {
    measure_with(abs);
}

__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }
__global__ void __cluster_dims__(2, 1, 1) in_clusters() {}
__global__ void warpgroup() { asm volatile("wgmma.fence.sync.aligned;"); }
__global__ void tensor_copy() { asm volatile("cp.async.bulk.commit_group;"); }

SCENARIO(child_launch) { parent<<<1, 1>>>(); }
SCENARIO(clusters) { in_clusters<<<2, 1>>>(); }
SCENARIO(wgmma) { warpgroup<<<1, 128>>>(); }
SCENARIO(tma) { tensor_copy<<<1, 1>>>(); }
