// Bandwidth, latency and capacity of each level of memory.

__global__ void copy(const uint4 *in, uint4 *out) {
    out[THREAD] = in[THREAD];
}

// Reads `count` vectors again and again, past L1.
__global__ void read_around(const uint4 *in, unsigned *out, unsigned count, int rounds) {
    unsigned sum = 0, at = THREAD % count, hop = gridDim.x * blockDim.x % count;
#pragma unroll 4
    for (int round = 0; round < rounds; round++) {
        uint4 v = __ldcg(in + at);
        sum += v.x + v.y + v.z + v.w;
        at = at + hop >= count ? at + hop - count : at + hop;
    }
    KEEP(sum);
}

// Each round goes to other lines, or L1 would join the stores.
__global__ void write_around(uint4 *out, unsigned mask, int rounds) {
    for (int round = 0; round < rounds; round++)
        out[(THREAD + round * 1024) & mask] = make_uint4(round, 1, 2, THREAD);
}

// Groups of `together` lanes take neighbouring words, at a random place among `words`.
__device__ unsigned place(unsigned step, unsigned words, unsigned together) {
    unsigned group = __umulhi(scramble(THREAD / together * FEW + step), words / together);
    return group * together + THREAD % together;
}

__global__ void scattered_loads(const unsigned *in, unsigned *out, unsigned words) {
    unsigned sum = 0;
    EACH_OF_FEW sum += __ldcg(in + place(step, words, 1));
    KEEP(sum);
}

template <int TOGETHER>
__global__ void scattered_stores(unsigned *out, unsigned words, int stride) {
    EACH_OF_FEW out[place(step, words / stride, TOGETHER) * stride] = 1;
}

__global__ void wavefronts(unsigned *out) {
    __shared__ volatile unsigned words[32 + STEPS];
    words[threadIdx.x] = 0;
    __syncthreads();
    unsigned sum = 0;
    EACH_STEP sum += words[threadIdx.x % 32 + step];
    KEEP(sum);
}

__global__ void l1_gather(const unsigned *in, unsigned *out, unsigned words) {
    unsigned sum = 0, x = scramble(THREAD);
    EACH_STEP sum += in[__umulhi(x = x * 1664525u + 1013904223u, words)];
    KEEP(sum);
}

// Each load waits for the one before it, since it adds the zero that it finds.
__global__ void chase(const unsigned *in, unsigned *out, unsigned hop, unsigned mask, int count) {
    unsigned at = THREAD;
#pragma unroll 8
    for (int step = 0; step < count; step++) at = (at + hop + in[at]) & mask;
    KEEP(at + 0x40000000);
}

// The same wait, while DRAM must keep turning round between reads and writes.
__global__ void chase_and_store(const unsigned *in, unsigned *out, unsigned hop, int count) {
    unsigned at = THREAD;
#pragma unroll 8
    for (int step = 0; step < count; step++) {
        at = (at + hop + in[at]) & (WORDS - 1);
        out[at ^ WORDS / 2] = step;
    }
}

// And while each lane waits for a line of its own, anywhere.
__global__ void chase_anywhere(const unsigned *in, unsigned *out, int count) {
    unsigned x = scramble(THREAD);
    for (int step = 0; step < count; step++) x = x * 1664525u + 1013904223u + in[x / 16];
    KEEP(x);
}

__global__ void shared_chase(unsigned *out, int rounds) {
    __shared__ unsigned words[32];
    unsigned at = words[threadIdx.x] = threadIdx.x;
    __syncthreads();
    for (int round = 0; round < rounds; round++) EACH_STEP at = words[at];
    KEEP(at);
}

__constant__ unsigned table[16384];
__global__ void constant_loads(unsigned *out, unsigned mask) {
    unsigned sum = 0, x = scramble(THREAD);
    EACH_OF_FEW sum += table[(x = x * 1664525u + 1u) >> 12 & mask];
    KEEP(sum);
}

__global__ void fetches(cudaTextureObject_t texture, unsigned *out) {
    unsigned sum = 0;
    EACH_STEP sum += tex1Dfetch<unsigned>(texture, step * 32 + threadIdx.x);
    KEEP(sum);
}

__global__ void scattered_atomics(float *out, unsigned words) {
    EACH_OF_FEW atomicAdd(out + place(step, words, 1), 1.0f);
}

__global__ void scattered_swaps(unsigned *out, unsigned words) {
    unsigned sum = 0;
    EACH_OF_FEW sum += atomicCAS(out + place(step, words, 1), step, THREAD);
    KEEP(sum + 0x80000000);
}

template <class T> __global__ void atomic_from_each_warp(T *out) {
    if (threadIdx.x % 32 == 0) atomicAdd(out, (T)THREAD);
}

__global__ void atomic_chase(unsigned *out, int count) {
    unsigned at = THREAD;
    for (int step = 0; step < count; step++) at = atomicAnd(out + at % 32, 0);
    KEEP(at);
}

template <class T> __global__ void shared_atomics(unsigned *out, unsigned mask) {
    __shared__ T words[BLOCK];
    words[threadIdx.x] = 0;
    __syncthreads();
    EACH_OF_FEW atomicAdd(words + (threadIdx.x & mask), (T)2);
    __syncthreads();
    KEEP(words[0] + 1);
}

static const double SCATTERED = 1.0 * FEW * GRID * BLOCK;

// Less the arithmetic that turns each value into the next address.
static double chase_ns(const unsigned *from, int lanes, unsigned hop, unsigned words, int count) {
    static double arithmetic = 4 * latency_ns<Integer>();
    return NS(chase<<<1, lanes>>>(from, out, hop, words - 1, count)) / count - arithmetic;
}

static void measure_dram() {
    const uint4 *vectors = (uint4 *)in;
    const unsigned count = WORDS / 4;
    MEASURE("dram read byte", 4.0 * WORDS,
            read_around<<<count / 4 / BLOCK, BLOCK>>>(vectors, out, count, 4));
    MEASURE("dram copy byte", 8.0 * WORDS, copy<<<count / BLOCK, BLOCK>>>(vectors, (uint4 *)out));
    MEASURE("dram lone load", SCATTERED, scattered_loads<<<GRID, BLOCK>>>(in, out, WORDS));
    MEASURE("dram lone store", SCATTERED / 8, scattered_stores<8><<<GRID, BLOCK>>>(out, WORDS, 1));
    // Enough lines that none is left in L2 for the next run.
    const int blocks = device.multiProcessorCount, steps = 2048;
    double arithmetic = 4 * latency_ns<Integer>();
    double reading = NS(chase<<<blocks, BLOCK>>>(in, out, blocks * BLOCK, WORDS - 1, steps));
    double writing = NS(chase_and_store<<<blocks, BLOCK>>>(in, out, blocks * BLOCK, steps));
    row("dram latency", reading / steps - arithmetic);
    row("dram latency among stores", writing / steps - arithmetic);
    double scattered = NS(chase_anywhere<<<blocks / 4, 32>>>(in, out, 4 * steps));
    row("dram latency scattered", scattered / (4 * steps) - arithmetic);
}

static void measure_l2() {
    const uint4 *vectors = (uint4 *)in;
    const unsigned words = MIB / 4, large = device.l2CacheSize / 4 / 16;
    MEASURE("l2 read byte", 16.0 * 1024 * 1024 * BLOCK,
            read_around<<<1024, BLOCK>>>(vectors, out, large / 256 * 256 - 768, 1024));
    MEASURE("l2 write byte", 16.0 * 16 * GRID * BLOCK,
            write_around<<<GRID, BLOCK>>>((uint4 *)out, words / 4 - 1, 16));
    MEASURE("l2 load", SCATTERED, scattered_loads<<<GRID, BLOCK>>>(in, out, 2 * words));
    MEASURE("l2 store", SCATTERED, scattered_stores<1><<<GRID, BLOCK>>>(out, 2 * words, 1));
    MEASURE("l2 partial sector", SCATTERED,
            scattered_stores<4><<<GRID, BLOCK>>>(out, 2 * words, 8));
    MEASURE("link read byte", 16.0 * 1024 * 1024,
            read_around<<<1, 1024>>>(vectors, out, words / 4, 1024));
    MEASURE("link write byte", 16.0 * 1024 * 1024,
            write_around<<<1, 1024>>>((uint4 *)out, words / 4 - 1, 1024));
    MEASURE("link load", 1024 * STEPS, l1_gather<<<1, 1024>>>(in, out, 2 * words));
    row("l2 latency", chase_ns(in, 32, 32, 2 * words, 16384));
}

static void measure_l1() {
    auto gather_ns = [](unsigned kib) {
        return NS(l1_gather<<<GRID / 4, BLOCK>>>(in, out, kib * 256)) / (REQUESTS / 4);
    };
    double held = gather_ns(16);
    unsigned kib = 16;
    while (kib < 1024 && gather_ns(kib + 8) < 1.5 * held) kib += 8;
    row("l1 bytes", kib * 1024);
    row("l1 line", gather_ns(kib / 2) / 32);
    row("l1 latency", chase_ns(in, 32, 32, 1024, 65536));
    MEASURE("wavefront", REQUESTS, wavefronts<<<GRID, BLOCK>>>(out));
    MEASURE("shared latency", 64 * STEPS, shared_chase<<<1, 32>>>(out, 64));
    MEASURE("constant pass", 32 * FEW * WARPS, constant_loads<<<GRID, BLOCK>>>(out, 255));
    MEASURE("constant miss", 32 * FEW * WARPS, constant_loads<<<GRID, BLOCK>>>(out, 16383));

    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {in, cudaCreateChannelDesc<unsigned>(), MIB};
    cudaTextureDesc reading = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &reading, NULL);
    MEASURE("texture request", REQUESTS, fetches<<<GRID, BLOCK>>>(texture, out));
    cudaDestroyTextureObject(texture);
}

static void measure_atomics() {
    float *sums = (float *)out;
    MEASURE("float atomic in turn", 4 * WARPS, atomic_from_each_warp<<<4 * GRID, BLOCK>>>(sums));
    MEASURE("atomic in turn", 4 * WARPS, atomic_from_each_warp<<<4 * GRID, BLOCK>>>(out));
    MEASURE("atomic", SCATTERED, scattered_atomics<<<GRID, BLOCK>>>(sums, MIB));
    MEASURE("atomic swap", SCATTERED, scattered_swaps<<<GRID, BLOCK>>>(out, MIB));
    MEASURE("atomic latency", 4096, atomic_chase<<<1, 1>>>(out, 4096));
    MEASURE("shared float atomic", FEW * WARPS,
            shared_atomics<float><<<GRID, BLOCK>>>(out, BLOCK - 1));
    MEASURE("shared float atomic retry", 32 * FEW * WARPS,
            shared_atomics<float><<<GRID, BLOCK>>>(out, 0));
    MEASURE("shared long atomic retry", 32 * FEW * WARPS,
            shared_atomics<double><<<GRID, BLOCK>>>(out, 0));
}
