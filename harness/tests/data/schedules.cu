// Other orders of blocks, sampled launches, and who wrote what. test_schedules.py runs these.
#include <assert.h>

extern "C" {
#include "../../sim/control.h"
}
#include "scenarios.h"

template <typename T> static T *zeros(size_t count) {
    T *on_device;
    cudaMalloc(&on_device, count * sizeof(T));
    cudaMemset(on_device, 0, count * sizeof(T));
    return on_device;
}

template <typename T> static T *unwritten(size_t count) {
    T *on_device;
    cudaMalloc(&on_device, count * sizeof(T));
    return on_device;
}

template <typename T> static T value_at(const T *on_device) {
    T value;
    cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

__global__ void take_tickets(int *next, int *tickets) {
    if (threadIdx.x % 32 == 0)
        tickets[atomicAdd(next, 1)] = blockIdx.x * 4 + threadIdx.x / 32;
}

SCENARIO(tickets) {
    static int order[4000];
    int *tickets = zeros<int>(4000);
    take_tickets<<<1000, 128>>>(zeros<int>(1), tickets);
    cudaMemcpy(order, tickets, sizeof order, cudaMemcpyDeviceToHost);
    for (int warp : order) printf("%d ", warp);
}

// Each block waits for the one before it, as a single-pass scan does.
__global__ void look_back(volatile int *sums) {
    if (threadIdx.x) return;
    int before = 1;
    if (blockIdx.x)
        while (!(before = sums[blockIdx.x - 1])) {}
    atomicExch((int *)&sums[blockIdx.x], before + 1);
}

SCENARIO(waits_for_earlier_blocks) {
    int *sums = zeros<int>(700);
    look_back<<<700, 1024>>>(sums);
    printf("%d\n", value_at(sums + 699));
}

__global__ void twice(const float *in, float *out, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}

SCENARIO(huge) {
    size_t n = (1 << 28) - 100;
    float *in = unwritten<float>(n), *out = unwritten<float>(n);
    warpwise_sim_assume_written(in);
    twice<<<1 << 20, 256>>>(in, out, n);
    twice<<<1 << 20, 256>>>(out, in, n);
    twice<<<4, 256>>>(in, out, 1024);
}

SCENARIO(huge_without_room) {
    size_t n = 1 << 28;
    float *in = unwritten<float>(n);
    warpwise_sim_assume_written(in);
    twice<<<1 << 20, 256>>>(in, unwritten<float>(n - 1), n);
}

__global__ void count_up(int *places) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    places[i] = i + 1;
}

// Right only if all of `places` is. With zeros there, it races, misses and fails its assertion.
__global__ void scatter(const int *places, float *out) {
    __shared__ int staged[256];
    staged[threadIdx.x] = places[(blockIdx.x + 77) % gridDim.x * blockDim.x + threadIdx.x];
    __syncthreads();
    int place = staged[255 - threadIdx.x];
    out[place - 1] = threadIdx.x;
    assert(place > 0);
}

SCENARIO(addresses_from_skipped_blocks) {
    int *places = unwritten<int>(1 << 22), *copy = unwritten<int>(1 << 22);
    count_up<<<1 << 14, 256>>>(places);
    cudaMemcpy(copy, places, sizeof(int) << 22, cudaMemcpyDeviceToDevice);
    scatter<<<1 << 14, 256>>>(copy, unwritten<float>(1 << 22));
    twice<<<1, 32>>>(zeros<float>(32), unwritten<float>(31), 32); // still checked
}

__global__ void one_block_writes(int *count) {
    if (blockIdx.x == 1234 && threadIdx.x == 0) *count = 1;
}

SCENARIO(host_acts_on_skipped_blocks) {
    int *count = unwritten<int>(1);
    one_block_writes<<<1 << 20, 256>>>(count);
    twice<<<value_at(count), 32>>>(zeros<float>(32), zeros<float>(32), 32);
}

SCENARIO(second_launch_is_checked) {
    int *places = unwritten<int>(1 << 22);
    count_up<<<1 << 14, 256>>>(places);
    twice<<<1 << 14, 256>>>((float *)places, unwritten<float>(1 << 21), 1 << 22);
}

__global__ void long_loop(float *out, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = i;
}

SCENARIO(one_long_block) {
    long_loop<<<1, 64>>>(unwritten<float>(1 << 26), 1 << 26);
}

__global__ void mark_bytes(char *bytes) {
    bytes[1] = 1;
}

static void print_writer(const void *address) {
    SimWriter writer;
    if (warpwise_sim_last_writer(address, &writer))
        printf("%s in %s, line %d\n", writer.who, writer.kernel, writer.line);
    else
        puts("nothing");
}

SCENARIO(writers) {
    warpwise_sim_track_writers(1);
    int *places = unwritten<int>(256);
    count_up<<<3, 64>>>(places);
    mark_bytes<<<1, 1>>>((char *)(places + 7));
    cudaMemset(places + 9, 0, 4);
    print_writer(places + 101);
    print_writer(places + 7);
    print_writer((char *)(places + 7) + 1);
    print_writer(places + 9);
    print_writer(places + 200);
}
