// Dense algebra, network layers, sorting, counting and arithmetic.
#include "../cases.cuh"

__global__ void gram(const double *a, double *c, int n, int depth) {
    double sum = 0;
    for (int k = 0; k < depth; k++) sum += a[k * n + Y] * a[k * n + X];
    c[Y * n + X] = sum;
}
CASE(gram, doubles) {
    double *a = randoms<double>(1536 * 512), *c = space<double>(1536 * 1536);
    TIME(gram<<<dim3(48, 192), dim3(32, 8)>>>(a, c, 1536, 512));
}

__global__ void distances(const float *p, float *out, int n, int d) {
    float sum = 0;
    for (int k = 0; k < d; k++) {
        float gap = p[Y * d + k] - p[X * d + k];
        sum += gap * gap;
    }
    out[Y * n + X] = sum;
}
template <int PAD> __global__ void distances_tiled(const float *p, float *out, int n, int d) {
    __shared__ float mine[32][32 + PAD], theirs[32][32 + PAD];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int k0 = 0; k0 < d; k0 += 32) {
        mine[y][x] = p[Y * d + k0 + x];
        theirs[y][x] = p[(blockIdx.x * 32 + y) * d + k0 + x];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            sum += (mine[y][k] - theirs[x][k]) * (mine[y][k] - theirs[x][k]);
        __syncthreads();
    }
    out[Y * n + X] = sum;
}
#define POINTS(kernel)                                                                             \
    float *p = randoms(2048 * 96), *c = space(4 * M);                                              \
    TIME(kernel<<<dim3(64, 64), dim3(32, 32)>>>(p, c, 2048, 96))
CASE(distances, global) {
    POINTS(distances);
}
CASE(distances, conflicts) {
    POINTS(distances_tiled<0>);
}
CASE(distances, padded) {
    POINTS(distances_tiled<1>);
}

__global__ void product_in_registers(const float *a, const float *b, float *c, int n) {
    __shared__ __align__(16) float as[8][128], bs[8][128];
    int t = threadIdx.x, x = t % 16 * 8, y = t / 16 * 8, top = blockIdx.y * 128,
        left = blockIdx.x * 128;
    float sums[8][8] = {};
    for (int k0 = 0; k0 < n; k0 += 8) {
        float4 v = *(const float4 *)&a[(top + t / 2) * n + k0 + t % 2 * 4];
        float *column = &as[t % 2 * 4][t / 2];
        column[0] = v.x, column[128] = v.y, column[256] = v.z, column[384] = v.w;
        *(float4 *)&bs[t / 32][t % 32 * 4] =
            *(const float4 *)&b[(k0 + t / 32) * n + left + t % 32 * 4];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) sums[i][j] += as[k][y + i] * bs[k][x + j];
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(top + y + i) * n + left + x + j] = sums[i][j];
}
CASE(registers, eight_by_eight) {
    float *a = randoms(9 * M), *b = randoms(9 * M), *c = space(9 * M);
    TIME(product_in_registers<<<dim3(24, 24), 256>>>(a, b, c, 3072));
}

__device__ float warp_sum(float x) {
    for (int d = 16; d; d /= 2) x += __shfl_xor_sync(FULL, x, d);
    return x;
}
__global__ void softmax_by_thread(const float *in, float *out, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += expf(in[X * n + k]);
    for (int k = 0; k < n; k++) out[X * n + k] = expf(in[X * n + k]) / sum;
}
__global__ void softmax_by_warp(const float *in, float *out, int n) {
    int row = X / 32 * n;
    float sum = 0;
    for (int k = X % 32; k < n; k += 32) sum += expf(in[row + k]);
    sum = warp_sum(sum);
    for (int k = X % 32; k < n; k += 32) out[row + k] = expf(in[row + k]) / sum;
}
#define ROWS float *a = randoms(16 * M), *c = space(16 * M)
CASE(softmax, by_thread) {
    ROWS;
    TIME(softmax_by_thread<<<256, 128>>>(a, c, 512));
}
CASE(softmax, by_warp) {
    ROWS;
    TIME(softmax_by_warp<<<4 * K, 256>>>(a, c, 512));
}

__global__ void normalise(const __half *in, __half *out, int n) {
    __shared__ float parts[8];
    float squares = 0, total = 0;
    for (int k = threadIdx.x; k < n; k += 256) {
        float x = in[blockIdx.x * n + k];
        squares += x * x;
    }
    squares = warp_sum(squares);
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = squares;
    __syncthreads();
    for (int w = 0; w < 8; w++) total += parts[w];
    float scale = rsqrtf(total / n);
    for (int k = threadIdx.x; k < n; k += 256)
        out[blockIdx.x * n + k] = scale * (float)in[blockIdx.x * n + k];
}
CASE(norm, halves) {
    __half *a = randoms<__half>(32 * M), *c = space<__half>(32 * M);
    TIME(normalise<<<8 * K, 256>>>(a, c, 4096));
}

__global__ void gelu(const float *in, float *out) {
    float x = in[X];
    out[X] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
}
__global__ void gelu_in_doubles(const float *in, float *out) {
    float x = in[X];
    out[X] = 0.5 * x * (1 + tanh(0.79788 * (x + 0.044715 * pow(x, 3.0))));
}
CASE(gelu, floats) {
    ROWS;
    TIME(gelu<<<64 * K, 256>>>(a, c));
}
CASE(gelu, doubles) {
    ROWS;
    TIME(gelu_in_doubles<<<64 * K, 256>>>(a, c));
}

__global__ void price_options(const float *spot, const float *years, float *call) {
    float s = spot[X], t = years[X], spread = 0.3f * sqrtf(t), d = (logf(s) + 0.065f * t) / spread;
    call[X] = s * normcdff(d) - expf(-0.02f * t) * normcdff(d - spread);
}
CASE(options, closed_form) {
    ROWS, *t = randoms(16 * M);
    TIME(price_options<<<64 * K, 256>>>(a, t, c));
}

__global__ void throw_darts(int *hits, int darts) {
    unsigned long long state = X * 0x9E3779B97F4A7C15ull + 1;
    int inside = 0;
    for (int i = 0; i < darts; i++) {
        state = state * 6364136223846793005ull + 1;
        float x = (unsigned)(state >> 40) / 16777216.f,
              y = (unsigned)(state >> 16 & 0xffffff) / 16777216.f;
        inside += x * x + y * y < 1;
    }
    atomicAdd(hits, inside);
}
CASE(darts, full_grid) {
    int *c = zeros<int>(1);
    TIME(throw_darts<<<2 * K, 256>>>(c, 256));
}
CASE(darts, grid_of_16) {
    int *c = zeros<int>(1);
    TIME(throw_darts<<<16, 256>>>(c, 32 * K));
}

__global__ void common_divisors(const unsigned *p, unsigned *out) {
    unsigned a = p[X], b = p[X + 1];
    while (b) {
        unsigned rest = a % b;
        a = b, b = rest;
    }
    out[X] = a;
}
CASE(euclid, remainders) {
    unsigned *a = below<unsigned>(8 * M + 1, 1 << 30), *c = space<unsigned>(8 * M);
    TIME(common_divisors<<<32 * K, 256>>>(a, c));
}

__global__ void collatz(int *out) {
    int steps = 0;
    for (unsigned long long x = X + 1; x != 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2;
    out[X] = steps;
}
CASE(collatz, uneven) {
    int *c = space<int>(4 * M);
    TIME(collatz<<<16 * K, 256>>>(c));
}

__constant__ float4 atoms[512];
template <bool FAST> __global__ void potential(float *out, int n) {
    float sum = 0;
    for (int k = 0; k < 512; k++) {
        float dx = X - atoms[k].x, dy = Y - atoms[k].y, squared = dx * dx + dy * dy + atoms[k].z;
        sum += FAST ? atoms[k].w * rsqrtf(squared) : atoms[k].w / sqrtf(squared);
    }
    out[Y * n + X] = sum;
}
#define ATOMS                                                                                      \
    float *c = space(M);                                                                           \
    cudaMemcpyToSymbol(atoms, randoms(2048), sizeof atoms, 0, cudaMemcpyDeviceToDevice)
CASE(potential, divided) {
    ATOMS;
    TIME(potential<false><<<dim3(64, 64), dim3(16, 16)>>>(c, K));
}
CASE(potential, reciprocal) {
    ATOMS;
    TIME(potential<true><<<dim3(64, 64), dim3(16, 16)>>>(c, K));
}

__global__ void transform(const float *in, float2 *out, int n) {
    float2 sum = {};
    for (int k = 0; k < n; k++) {
        float angle = (X * k & (n - 1)) * (6.2831853f / 4096);
        sum.x += in[k] * __cosf(angle), sum.y -= in[k] * __sinf(angle);
    }
    out[X] = sum;
}
CASE(direct_fourier, batch) {
    float *a = randoms(4096);
    float2 *c = space<float2>(128 * K);
    TIME(transform<<<512, 256>>>(a, c, 4096));
}

__global__ void integrate(double *out, int steps) {
    double angle = 1e-5 * X, speed = 0;
    for (int i = 0; i < steps; i++) speed -= 0.01 * sin(angle), angle += 0.01 * speed;
    out[X] = angle;
}
CASE(pendulums, doubles) {
    double *c = space<double>(256 * K);
    TIME(integrate<<<2 * K, 128>>>(c, 200));
}

__global__ void bitonic(const int *in, int *out) {
    __shared__ int s[1024];
    int t = threadIdx.x;
    s[t] = in[X];
    __syncthreads();
    for (int size = 2; size <= 1024; size *= 2)
        for (int d = size / 2; d; d /= 2) {
            int other = t ^ d;
            if (other > t && (s[t] > s[other]) == !(t & size)) {
                int kept = s[t];
                s[t] = s[other], s[other] = kept;
            }
            __syncthreads();
        }
    out[X] = s[t];
}
CASE(bitonic, blocks) {
    int *a = below(4 * M, M), *c = space<int>(4 * M);
    TIME(bitonic<<<4 * K, 1024>>>(a, c));
}

__global__ void scan_warps(const int *in, int *out) {
    __shared__ int totals[8];
    int x = in[X], lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int d = 1; d < 32; d *= 2) {
        int left = __shfl_up_sync(FULL, x, d);
        if (lane >= d) x += left;
    }
    if (lane == 31) totals[warp] = x;
    __syncthreads();
    for (int w = 0; w < warp; w++) x += totals[w];
    out[X] = x;
}
CASE(prefix, shuffles) {
    int *a = below(20 * M, 10), *c = space<int>(20 * M);
    TIME(scan_warps<<<80 * K, 256>>>(a, c));
}

__global__ void keep_large(const float *in, float *out, unsigned *count) {
    if (in[X] > 1) out[atomicAdd(count, 1) % (16 * M)] = in[X];
}
CASE(compact, tickets) {
    ROWS;
    unsigned *n = zeros<unsigned>(1);
    TIME(keep_large<<<64 * K, 256>>>(a, c, n));
}

__global__ void deposit(const int *cells, const float *charge, float *grid) {
    atomicAdd(grid + cells[X], charge[X]);
}
CASE(deposit, on_100_cells) {
    int *k = below(4 * M, 100);
    float *q = randoms(4 * M), *g = zeros(100);
    TIME(deposit<<<16 * K, 256>>>(k, q, g));
}
CASE(deposit, on_a_million) {
    int *k = below(4 * M, 1000000);
    float *q = randoms(4 * M), *g = zeros(M);
    TIME(deposit<<<16 * K, 256>>>(k, q, g));
}

__global__ void nearest_centre(const float *points, const float *centres, int *out, int k) {
    float p[8], best = 1e9f;
    for (int d = 0; d < 8; d++) p[d] = points[d * THREADS + X];
    int nearest = 0;
    for (int c = 0; c < k; c++) {
        float sum = 0;
        for (int d = 0; d < 8; d++)
            sum += (p[d] - centres[c * 8 + d]) * (p[d] - centres[c * 8 + d]);
        if (sum < best) best = sum, nearest = c;
    }
    out[X] = nearest;
}
CASE(means, assign) {
    float *p = randoms(16 * M), *m = randoms(512);
    int *c = space<int>(2 * M);
    TIME(nearest_centre<<<8 * K, 256>>>(p, m, c, 64));
}

__global__ void dot(const float *a, const float *b, float *out, int n) {
    extern __shared__ float s[];
    float sum = 0;
    for (int i = X; i < n; i += THREADS) sum += a[i] * b[i];
    s[threadIdx.x] = sum;
    for (int d = blockDim.x / 2; d; d /= 2) {
        __syncthreads();
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    }
    if (threadIdx.x == 0) atomicAdd(out, s[0]);
}
#define DOT(blocks)                                                                                \
    float *a = randoms(20 * M), *b = randoms(20 * M), *c = zeros(1);                               \
    TIME(dot<<<blocks, 128, 512>>>(a, b, c, 20 * M))
CASE(dot, grid_of_32) {
    DOT(32);
}
CASE(dot, grid_of_2048) {
    DOT(2048);
}
CASE(dot, one_each) {
    DOT(160 * K);
}

__global__ void solve_tridiagonal(const float *diagonal, float *x, float *scratch, int n) {
    float c = 0, d = 0;
    for (int k = 0; k < n; k++) {
        int i = k * THREADS + X;
        c = 1 / (diagonal[i] + 3 - c), d = (x[i] - d) * c;
        scratch[i] = c, x[i] = d + 1;
    }
}
CASE(tridiagonal, sweeps) {
    float *d = randoms(8 * M), *x = randoms(8 * M), *s = space(8 * M);
    TIME(solve_tridiagonal<<<128, 64>>>(d, x, s, 1024));
}
