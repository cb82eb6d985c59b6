// Correct uses of the runtime API. Each scenario checks its own results.
#include <pthread.h>

#include "../scenarios.h"

#define OK(call) CHECK((call) == cudaSuccess)

__device__ int counters[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int total = 10;

__global__ void scale(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = x[i] * factor + counters[i % 4];
}

__global__ void count() {
    atomicAdd(&total, 1);
}

__global__ void bump(int *x) {
    x[blockIdx.x * blockDim.x + threadIdx.x]++;
}

__global__ void big_tile(int *x) {
    __shared__ int tile[5000];
    tile[threadIdx.x] = *x;
    __syncthreads();
    x[1 + threadIdx.x] = tile[31 - threadIdx.x];
}

__global__ void spin(volatile int *x) {
    while (*x >= 0) *x = *x ^ 1;
}

template <class T> static T *zeros(size_t length) {
    T *x;
    OK(cudaMalloc(&x, length * sizeof *x));
    OK(cudaMemset(x, 0, length * sizeof *x));
    return x;
}

SCENARIO(device_queries) {
    cudaDeviceProp device;
    int value;
    OK(cudaGetDeviceProperties(&device, 0));
    CHECK(device.major == 7 && device.minor == 5 && device.warpSize == 32);
    CHECK(device.sharedMemPerBlock == 49152 && device.maxThreadsDim[2] == 64);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
    CHECK(value == device.multiProcessorCount && value > 0);
    size_t before, after, capacity;
    OK(cudaMemGetInfo(&before, &capacity));
    char *x = zeros<char>(1 << 20);
    OK(cudaMemGetInfo(&after, &capacity));
    CHECK(before - after == 1 << 20 && capacity == device.totalGlobalMem);
    OK(cudaFree(x));
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 24));
    OK(cudaDeviceGetLimit(&capacity, cudaLimitMallocHeapSize));
    CHECK(capacity == 1 << 24);
}

SCENARIO(occupancy) {
    int blocks, grid, block;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 256, 0));
    CHECK(blocks == 4);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 32, 0));
    CHECK(blocks == 16);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, big_tile, 32, 0));
    CHECK(blocks == 3);
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, count));
    CHECK(block == 1024 && grid == 40);
    cudaFuncAttributes about;
    OK(cudaFuncGetAttributes(&about, big_tile));
    CHECK(about.sharedSizeBytes == 20000);
}

SCENARIO(symbols_and_reset) {
    int three = 3, host[4] = {10, 20, 30, 40}, *x = zeros<int>(4), *address;
    OK(cudaMemcpy(x, host, sizeof host, cudaMemcpyDefault));
    OK(cudaMemcpyToSymbol(factor, &three, 4));
    OK(cudaMemcpyToSymbol(counters, &three, 4, 12));
    scale<<<1, 32>>>(x, 4);
    count<<<2, 16>>>();
    OK(cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost));
    CHECK(host[0] == 31 && host[3] == 123 && total == 42);
    OK(cudaFree(x));
    OK(cudaDeviceReset());
    OK(cudaGetSymbolAddress((void **)&address, counters));
    OK(cudaMemcpy(host, address, sizeof host, cudaMemcpyDeviceToHost));
    CHECK(host[3] == 4);
}

SCENARIO(boxes) {
    static int from[4][5][6], to[4][5][6];
    for (int i = 0; i < 120; i++) from[i / 30][i / 6 % 5][i % 6] = i;
    cudaPitchedPtr volume;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    OK(cudaMalloc3D(&volume, make_cudaExtent(24, 5, 4)));
    OK(cudaMalloc3DArray(&array, &format, make_cudaExtent(3, 3, 3)));
    cudaMemcpy3DParms up = {}, across = {}, down = {};
    up.srcPtr = make_cudaPitchedPtr(from, 24, 6, 5);
    up.dstPtr = across.srcPtr = volume;
    up.extent = make_cudaExtent(24, 5, 4);
    across.srcPos = make_cudaPos(2, 1, 1);
    across.dstArray = down.srcArray = array;
    across.extent = make_cudaExtent(3, 3, 3);
    down.srcPos = make_cudaPos(1, 0, 1);
    down.dstPtr = make_cudaPitchedPtr(to, 24, 6, 5);
    down.extent = make_cudaExtent(2, 3, 2);
    up.kind = across.kind = down.kind = cudaMemcpyDefault;
    OK(cudaMemcpy3D(&up));
    OK(cudaMemcpy3DAsync(&across));
    OK(cudaMemcpy3D(&down));
    CHECK(to[0][0][0] == from[2][1][3] && to[1][2][1] == from[3][3][4] && to[0][0][2] == 0);
    OK(cudaMemset2D(volume.ptr, volume.pitch, 0xFF, 4, 2));
    OK(cudaMemcpy2D(to, 24, volume.ptr, volume.pitch, 24, 20, cudaMemcpyDeviceToHost));
    CHECK(to[0][1][0] == -1 && to[0][1][1] == 7 && to[0][2][0] == 12 && to[3][4][5] == 119);
    OK(cudaFreeArray(array));
    OK(cudaFree(volume.ptr));
}

SCENARIO(registered_memory) {
    int *host = (int *)aligned_alloc(128, 4096 * sizeof *host), *mapped;
    memset(host, 0, 4096 * sizeof *host);
    OK(cudaHostRegister(host, 4096 * sizeof *host, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&mapped, host, 0));
    bump<<<16, 256>>>(mapped);
    OK(cudaDeviceSynchronize());
    CHECK(host[0] == 1 && host[4095] == 1);
    OK(cudaHostUnregister(host));
    free(host);
}

static void *work_alone(void *) {
    int *x = zeros<int>(32), first;
    for (int i = 0; i < 20; i++) bump<<<1, 32>>>(x);
    OK(cudaMemcpy(&first, x, 4, cudaMemcpyDeviceToHost));
    CHECK(first == 20);
    OK(cudaFree(x));
    return NULL;
}

SCENARIO(host_threads) {
    pthread_t threads[4];
    for (pthread_t &thread : threads) pthread_create(&thread, NULL, work_alone, NULL);
    for (pthread_t thread : threads) pthread_join(thread, NULL);
}

// Prints the estimated milliseconds of a pipeline in one stream, and then in four.
SCENARIO(pipeline) {
    const int N = 1 << 20, CHUNK = N / 8;
    int *x = zeros<int>(N), *host;
    OK(cudaMallocHost(&host, N * sizeof *host));
    cudaStream_t streams[4];
    cudaEvent_t start, stop;
    for (cudaStream_t &stream : streams) OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&stop));
    for (int used = 1; used <= 4; used += 3) {
        OK(cudaEventRecord(start));
        for (int at = 0; at < N; at += CHUNK) {
            cudaStream_t stream = streams[at / CHUNK % used];
            cudaMemcpyAsync(x + at, host + at, CHUNK * 4, cudaMemcpyHostToDevice, stream);
            bump<<<CHUNK / 256, 256, 0, stream>>>(x + at);
            cudaMemcpyAsync(host + at, x + at, CHUNK * 4, cudaMemcpyDeviceToHost, stream);
        }
        float ms;
        OK(cudaEventRecord(stop));
        OK(cudaEventSynchronize(stop));
        OK(cudaEventElapsedTime(&ms, start, stop));
        printf("%g\n", ms);
    }
    CHECK(host[N - 1] == 2);
    OK(cudaFree(x));
    OK(cudaFreeHost(host));
}

// The two below are not correct programs.
SCENARIO(endless) {
    spin<<<1, 1>>>(zeros<int>(1));
    CHECK(cudaDeviceSynchronize() == cudaErrorLaunchTimeout);
}

SCENARIO(two_mebibytes) {
    char *x;
    CHECK(cudaMalloc(&x, 2 << 20) == cudaErrorMemoryAllocation);
}

__global__ void idle() {}

SCENARIO(replays) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 5; i++) idle<<<1, 1, 0, stream>>>();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    for (int i = 0; i < 4002; i++) cudaGraphLaunch(exec, stream);
    idle<<<1, 1>>>();
}
