// One kernel for each thing that can limit a launch. The argument names the one to run.
#include <initializer_list>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define X (blockIdx.x * blockDim.x + threadIdx.x)
enum { N = 1 << 24 };

__global__ void copy(const float4 *in, float4 *out) {
    out[X] = in[X];
}

__global__ void few_blocks(const float *in, float *out) {
    float sum = in[X * 64]; // uncoalesced, but only once
    for (int i = X; i < 1 << 18; i += gridDim.x * blockDim.x) sum += in[i];
    out[X] = sum;
}

__global__ void conflicts(float *out) {
    __shared__ float tile[32][32];
    for (int i = threadIdx.x; i < 1024; i += 32) tile[i / 32][i % 32] = i;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; k++) sum += tile[threadIdx.x][k * 3 % 32] * k; // the conflict
    out[X] = sum;
}

__global__ void doubles(float *out, int rounds) {
    float x = X;
    for (int i = 0; i < rounds; i++) x = x * 0.3 + 0.5; // the stray double
    out[X] = x;
}

__global__ void two_costs(float *out, float divisor, int rounds) {
    float x = X;
    for (int i = 0; i < rounds; i++) x = (x * 0.3 + 0.5) / (float)(x / divisor + i / (x + 1));
    out[X] = x;
}

__global__ void sweeps(const float *in, float *out, int rounds) {
    float sum = 0;
    for (int round = 0; round < rounds; round++)
        for (int i = X; i < N; i += gridDim.x * blockDim.x) sum = sum * 0.5f + in[i];
    out[X] = sum;
}

__global__ void tree(float *values) {
    values[X] *= 2;
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) values[X] += values[X + half];
    }
}

__global__ void one_address(float *out) {
    atomicAdd(out, 1.0f);
}

__global__ void merged(int *out) {
    atomicAdd(out, 1);
}

__global__ void gather(const float *table, float *out, unsigned mask) {
    float sum = 0;
    for (unsigned k = 0, at = X; k < 16; k++) sum += table[(at = at * 2654435761u + 1) >> 7 & mask];
    out[X] = sum;
}

__device__ unsigned scrambled(unsigned x) {
    x = (x ^ x >> 16) * 0x85EBCA6Bu;
    return (x ^ x >> 13) * 2654435761u >> 8;
}

// With `skew`, seven look-ups in eight go to the table's first megabyte.
__global__ void look_up(const float *table, float *out, unsigned words, bool skew) {
    unsigned at = scrambled(X) % (skew && X % 8 ? 1 << 18 : words);
    if (table[at]) out[0] = 1;
}

__global__ void follow_list(const int2 *nodes, float *out, int steps, bool with_values) {
    int sum = 0, at = 0;
    if (with_values)
        for (int i = 0; i < steps; i++) sum += nodes[at].y, at += 16 + nodes[at].x;
    else
        for (int i = 0; i < steps; i++) at += 16 + nodes[at].x;
    out[0] = sum + at;
}

__global__ void first_thread_works(float *out, int rounds) {
    __shared__ float x;
    if (!threadIdx.x) {
        float y = blockIdx.x;
        for (int i = 0; i < rounds; i++) y = y * y + 0.1f;
        x = y;
    }
    __syncthreads();
    out[X] = x;
}

// With THREADS of 1,024 it has too few registers for its 80 values.
template <int THREADS>
__global__ void __launch_bounds__(THREADS) many_values(float *v, int rounds) {
    float x[80];
#pragma unroll
    for (int i = 0; i < 80; i++) x[i] = v[X + i];
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < 80; i++) x[i] *= x[(i + 7) % 80];
    v[X + N / 2] = x[0];
}

__global__ void smooth(const float *in, float *out, int n) {
    int x = X, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n];
}

__global__ void take_turns(volatile int *turn) {
    while (*turn != blockIdx.x) {
    }
    *turn = blockIdx.x + 1;
}

static void host_work_between_events() {
    cudaEvent_t marks[3];
    float ms[2];
    for (int i = 0; i < 3; i++) {
        cudaEventCreate(&marks[i]);
        if (i == 2) usleep(30000);
        cudaEventRecord(marks[i]);
    }
    cudaDeviceSynchronize();
    for (int i = 0; i < 2; i++) cudaEventElapsedTime(&ms[i], marks[i], marks[i + 1]);
    printf("%f %f\n", ms[0], ms[1]);
    for (cudaEvent_t mark : marks) cudaEventDestroy(mark);
}

int main(int, char **argv) {
    float *in, *out;
    cudaMalloc(&in, 4 * N);
    cudaMalloc(&out, 4 * N);
    cudaMemset(in, 0, 4 * N);
    cudaMemset(out, 0, 4);
    auto is = [&](const char *name) { return !strcmp(argv[1], name); };
    if (is("copy")) copy<<<N / 1024, 256>>>((float4 *)in, (float4 *)out);
    if (is("again"))
        for (int i = 0; i < 2; i++) copy<<<1024, 256>>>((float4 *)in, (float4 *)out);
    if (is("crowded")) copy<<<N / 256, 64, 48 * 1024>>>((float4 *)in, (float4 *)out);
    if (is("tiny")) copy<<<1, 32>>>((float4 *)in, (float4 *)out);
    if (is("few_blocks")) few_blocks<<<4, 128>>>(in, out);
    if (is("conflicts")) conflicts<<<16384, 32>>>(out);
    if (is("doubles")) doubles<<<8192, 256>>>(out, 512);
    if (is("two_costs")) two_costs<<<8192, 256>>>(out, 3, 64);
    if (is("sweeps")) sweeps<<<1024, 256>>>(in, out, 3);
    if (is("tree")) tree<<<N / 512, 512>>>(in);
    if (is("atomics")) one_address<<<1024, 256>>>(out), merged<<<1024, 256>>>((int *)out);
    if (is("gather"))
        for (unsigned words : {1 << 12, 1 << 20, N + 0}) gather<<<2048, 256>>>(in, out, words - 1);
    if (is("look_up")) {
        for (unsigned mib : {16, 16, 16, 16, 64})
            look_up<<<N / 256, 256>>>(in, out, mib << 18, false);
        look_up<<<N / 128, 128>>>(in, out, N, true);
    }
    if (is("list"))
        for (int values : {0, 1})
            follow_list<<<1, 1>>>((int2 *)in + values * N / 4, out, 999, values);
    if (is("serial"))
        for (int threads : {32, 1024}) first_thread_works<<<264, threads>>>(out, 400);
    if (is("spills")) {
        many_values<256><<<1024, 256>>>(in, 20);
        many_values<1024><<<1024, 256>>>(in, 20);
    }
    if (is("steps"))
        for (int i = 0; i < 20; i++) smooth<<<dim3(128, 512), dim3(32, 8)>>>(in, out, 4096);
    if (is("spin")) take_turns<<<4, 1>>>((int *)out);
    if (is("events")) host_work_between_events();
    cudaFree(in);
    cudaFree(out);
}
