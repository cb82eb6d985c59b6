// Streams, layouts, look-ups, stencils and graphs.
#include "../cases.cuh"

__global__ void saxpy(const float *x, float *y, float a, int n) {
    for (int i = X; i < n; i += THREADS) y[i] = a * x[i] + y[i];
}
__global__ void saxpy_vectors(const float4 *x, float4 *y, float a) {
    float4 p = x[X], q = y[X];
    y[X] = make_float4(a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w);
}
#define XY float *x = randoms(24 * M), *y = randoms(24 * M)
CASE(saxpy, one_each) {
    XY;
    TIME(saxpy<<<48 * K, 512>>>(x, y, 0.5f, 24 * M));
}
CASE(saxpy, grid_of_40) {
    XY;
    TIME(saxpy<<<40, 512>>>(x, y, 0.5f, 24 * M));
}
CASE(saxpy, vectors) {
    XY;
    TIME(saxpy_vectors<<<24 * K, 256>>>((float4 *)x, (float4 *)y, 0.5f));
}

__global__ void triad(const double *a, const double *b, double *c) {
    c[X] = a[X] + 3 * b[X];
}
CASE(triad, doubles) {
    double *a = randoms<double>(8 * M), *b = randoms<double>(8 * M), *c = space<double>(8 * M);
    TIME(triad<<<64 * K, 128>>>(a, b, c));
}

__global__ void grey(const unsigned char *rgb, unsigned char *out) {
    out[X] = 0.299f * rgb[3 * X] + 0.587f * rgb[3 * X + 1] + 0.114f * rgb[3 * X + 2];
}
CASE(grey, bytes) {
    auto *a = below<unsigned char>(96 * M, 256), *c = space<unsigned char>(32 * M);
    TIME(grey<<<128 * K, 256>>>(a, c));
}

__global__ void lengths(const float *p, float *out, int apart, int each) {
    float x = p[X * each], y = p[X * each + apart], z = p[X * each + 2 * apart];
    out[X] = x * x + y * y + z * z;
}
CASE(lengths, records_of_12) {
    float *p = randoms(48 * M), *c = space(4 * M);
    TIME(lengths<<<16 * K, 256>>>(p, c, 1, 12));
}
CASE(lengths, arrays) {
    float *p = randoms(12 * M), *c = space(4 * M);
    TIME(lengths<<<16 * K, 256>>>(p, c, 4 * M, 1));
}

__global__ void brighten(float *image, int width, int height, bool by_columns) {
    int i = by_columns ? X % height * width + X / height : X;
    image[i] = fminf(image[i] * 1.1f, 4);
}
CASE(brighten, by_columns) {
    float *a = randoms(6000 * 3200);
    TIME(brighten<<<75000, 256>>>(a, 6000, 3200, true));
}
CASE(brighten, by_rows) {
    float *a = randoms(6000 * 3200);
    TIME(brighten<<<75000, 256>>>(a, 6000, 3200, false));
}

__global__ void embed(const float *table, const int *words, float *out) {
    out[X] = table[words[blockIdx.x] * blockDim.x + threadIdx.x];
}
CASE(embedding, rows) {
    float *t = randoms(200000 * 256), *c = space(16 * M);
    int *w = below(64 * K, 200000);
    TIME(embed<<<64 * K, 256>>>(t, w, c));
}

__global__ void search(const int *sorted, int n, const int *keys, int *out) {
    int low = 0, high = n, key = keys[X];
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[X] = low;
}
static void search_among(int n) {
    int *sorted = FILL(int, n, 3 * i), *keys = FILL(int, 2 * M, draw() % (3 * n)),
        *out = space<int>(2 * M);
    TIME(search<<<8 * K, 256>>>(sorted, n, keys, out));
}
CASE(search, among_5000) {
    search_among(5000);
}
CASE(search, among_3_million) {
    search_among(3000000);
}

__global__ void recolour(const unsigned short *in, const float *palette, float *out) {
    out[X] = palette[in[X]];
}
CASE(palette, of_64_kb) {
    auto *a = below<unsigned short>(16 * M, 16 * K);
    float *p = randoms(16 * K), *c = space(16 * M);
    TIME(recolour<<<64 * K, 256>>>(a, p, c));
}

__global__ void probe(const int2 *slots, unsigned mask, const int *keys, int *out) {
    unsigned at = keys[X] * 2654435761u >> 4 & mask;
    while (slots[at].x % 3 == 0) at = (at + 1) & mask;
    out[X] = slots[at].y;
}
CASE(hash, in_256_mb) {
    int2 *s = (int2 *)below(64 * M, 999);
    int *k = FILL(int, 4 * M, draw()), *c = space<int>(4 * M);
    TIME(probe<<<16 * K, 256>>>(s, 32 * M - 1, k, c));
}

__global__ void find_roots(const int *parent, int *root) {
    int at = 8 * M - 1 - X;
    while (at) at = parent[at];
    root[X] = at;
}
CASE(roots, few_threads) {
    int *p = FILL(int, 8 * M, i < 64 ? 0 : i - 1 - draw() % (i / 16)), *c = space<int>(2 * K);
    TIME(find_roots<<<16, 128>>>(p, c));
}

__global__ void laplace(const float *in, float *out, int n) {
    int x = X, y = Y, z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
    if (x < 1 || y < 1 || z < 1 || x > n - 2 || y > n - 2 || z > n - 2) return;
    out[i] =
        in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}
__global__ void laplace_marching(const float *in, float *out, int n) {
    int x = X, y = Y, i = (n + y) * n + x;
    if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
    float behind = in[i - n * n], here = in[i];
    for (int z = 1; z < n - 1; z++, i += n * n) {
        float ahead = in[i + n * n];
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + behind + ahead - 6 * here;
        behind = here, here = ahead;
    }
}
#define CUBES float *a = randoms(320 * 320 * 320), *c = space(320 * 320 * 320)
CASE(laplace, cubes_of_8) {
    CUBES;
    TIME(laplace<<<dim3(40, 40, 40), dim3(8, 8, 8)>>>(a, c, 320));
}
CASE(laplace, rows) {
    CUBES;
    TIME(laplace<<<dim3(5, 80, 320), dim3(64, 4, 1)>>>(a, c, 320));
}
CASE(laplace, marching) {
    CUBES;
    TIME(laplace_marching<<<dim3(10, 40), dim3(32, 8)>>>(a, c, 320));
}

__global__ void sobel(const unsigned char *in, unsigned char *out, int w, int h) {
    int x = X, y = Y;
    if (x < 1 || y < 1 || x > w - 2 || y > h - 2) return;
    const unsigned char *p = in + y * w + x;
    int gx = p[1 - w] + 2 * p[1] + p[1 + w] - p[-1 - w] - 2 * p[-1] - p[w - 1];
    int gy = p[w - 1] + 2 * p[w] + p[w + 1] - p[-1 - w] - 2 * p[-w] - p[1 - w];
    out[y * w + x] = min(abs(gx) + abs(gy), 255);
}
CASE(sobel, bytes) {
    auto *a = below<unsigned char>(7680 * 4320, 256), *c = space<unsigned char>(7680 * 4320);
    TIME(sobel<<<dim3(240, 540), dim3(32, 8)>>>(a, c, 7680, 4320));
}

__global__ void convolve(const float *in, const float *mask, float *out, int n, int radius) {
    int x = X, y = Y, side = 2 * radius + 1;
    float sum = 0;
    for (int j = 0; j < side; j++)
        for (int i = 0; i < side; i++) {
            int u = x + i - radius, v = y + j - radius;
            if (u >= 0 && v >= 0 && u < n && v < n) sum += mask[j * side + i] * in[v * n + u];
        }
    out[y * n + x] = sum;
}
__constant__ float weights[81];
__global__ void convolve_tiled(const float *in, float *out, int n) {
    __shared__ float tile[24][40];
    for (int j = threadIdx.y; j < 24; j += 16)
        for (int i = threadIdx.x; i < 40; i += 32) {
            int u = blockIdx.x * 32 + i - 4, v = blockIdx.y * 16 + j - 4;
            tile[j][i] = u >= 0 && v >= 0 && u < n && v < n ? in[v * n + u] : 0;
        }
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < 9; j++)
        for (int i = 0; i < 9; i++)
            sum += weights[j * 9 + i] * tile[threadIdx.y + j][threadIdx.x + i];
    out[Y * n + X] = sum;
}
#define PLANES float *a = randoms(9 * M), *c = space(9 * M)
CASE(convolve, global) {
    PLANES, *m = randoms(81);
    TIME(convolve<<<dim3(96, 192), dim3(32, 16)>>>(a, m, c, 3072, 4));
}
CASE(convolve, tiled) {
    PLANES;
    TIME(convolve_tiled<<<dim3(96, 192), dim3(32, 16)>>>(a, c, 3072));
}

__global__ void pool(const float *in, float *out, int n) {
    const float *p = in + 2 * Y * n + 2 * X;
    out[Y * (n / 2) + X] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[n], p[n + 1]));
}
CASE(pool, two_by_two) {
    float *a = randoms(36 * M), *c = space(9 * M);
    TIME(pool<<<dim3(192, 192), dim3(16, 16)>>>(a, c, 6144));
}

__global__ void ell(const int *columns, const float *values, const float *x, float *y, int each,
                    int along, int down) {
    float sum = 0;
    for (int k = 0; k < each; k++)
        sum += values[X * down + k * along] * x[columns[X * down + k * along]];
    y[X] = sum;
}
#define BAND(row) (((row) + draw() % 2000) % M)
CASE(banded, by_rows) {
    int *j = FILL(int, 12 * M, BAND(i / 12));
    float *v = randoms(12 * M), *x = randoms(M), *y = space(M);
    TIME(ell<<<4 * K, 256>>>(j, v, x, y, 12, 1, 12));
}
CASE(banded, by_columns) {
    int *j = FILL(int, 12 * M, BAND(i % M));
    float *v = randoms(12 * M), *x = randoms(M), *y = space(M);
    TIME(ell<<<4 * K, 256>>>(j, v, x, y, 12, M, 1));
}

__global__ void rank_pages(const int *starts, const int *sources, const float *rank, float *out) {
    float sum = 0;
    for (int e = starts[X], end = starts[X + 1]; e < end; e++) sum += rank[sources[e]];
    out[X] = 0.15f + 0.85f * sum;
}
CASE(pages, uneven) {
    int edges = 0, *starts = FILL(int, M + 1, edges += draw() % 16 ? 1 + draw() % 8 : draw() % 100);
    int *sources = below(edges, M);
    float *rank = randoms(M), *out = space(M);
    TIME(rank_pages<<<8 * K, 128>>>(starts, sources, rank, out));
}

__global__ void gemv_by_thread(const float *a, const float *x, float *y, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[X * n + k] * x[k];
    y[X] = sum;
}
__global__ void gemv_by_warp(const float *a, const float *x, float *y, int n) {
    float sum = 0;
    for (int k = X % 32; k < n; k += 32) sum += a[X / 32 * n + k] * x[k];
    for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(FULL, sum, d);
    if (X % 32 == 0) y[X / 32] = sum;
}
#define GEMV float *a = randoms(16 * K * 2000), *x = randoms(2000), *y = space(16 * K)
CASE(gemv, by_thread) {
    GEMV;
    TIME(gemv_by_thread<<<128, 128>>>(a, x, y, 2000));
}
CASE(gemv, by_warp) {
    GEMV;
    TIME(gemv_by_warp<<<2 * K, 256>>>(a, x, y, 2000));
}

__global__ void outer(const float *u, const float *v, float *out, int n) {
    out[Y * n + X] = u[Y] * v[X];
}
CASE(outer, product) {
    float *u = randoms(5120), *v = randoms(5120), *c = space(25 * M);
    TIME(outer<<<dim3(80, 1280), dim3(64, 4)>>>(u, v, c, 5120));
}

__global__ void butterflies(const float2 *in, float2 *out, int half) {
    int k = X & (half - 1), to = 2 * (X - k) + k;
    float2 p = in[X], q = in[X + THREADS], w;
    __sincosf(-3.14159265f * k / half, &w.y, &w.x);
    float2 r = make_float2(q.x * w.x - q.y * w.y, q.x * w.y + q.y * w.x);
    out[to] = make_float2(p.x + r.x, p.y + r.y);
    out[to + half] = make_float2(p.x - r.x, p.y - r.y);
}
CASE(fourier, one_pass) {
    float2 *a = (float2 *)randoms(32 * M), *c = space<float2>(16 * M);
    TIME(butterflies<<<32 * K, 256>>>(a, c, 2));
}

__global__ void reverse_bits(const float *in, float *out) {
    out[__brev(X) >> 11] = in[X];
}
CASE(bit_reversal, in_l2) {
    float *a = randoms(2 * M), *c = space(2 * M);
    TIME(reverse_bits<<<8 * K, 256>>>(a, c));
}
