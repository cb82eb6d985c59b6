// Takes the kernel without guards for an inner size that is only half a tile deep.
// fails: correct out-of-bounds
#define SIDE 16 // A block is SIDE x SIDE threads.
#define THREADS (SIDE * SIDE)
#define DEPTH 16                  // How far along `inner` one round goes.
#define THREAD_TILE 8             // A thread computes THREAD_TILE x THREAD_TILE elements of c.
#define TILE (SIDE * THREAD_TILE) // A block computes TILE x TILE.

typedef struct {
    const float *a, *b;
    float *c;
    int rows, cols, inner;
    bool whole; // The matrices are whole numbers of tiles, so that nothing needs a guard.
} Product;

// The tile of a is transposed and padded, as in 09.2.
typedef struct __align__(16) {
    float a[DEPTH][TILE + 4], b[DEPTH][TILE];
}
Tiles;

// One thread's share of a pair of tiles, held in registers on its way to shared memory.
typedef struct {
    float4 a[DEPTH / 8], b[DEPTH / 8];
} Share;

// An element of a matrix, or 0 beyond its edges.
__device__ float element(const float *matrix, int rows, int cols, int row, int col) {
    return row < rows && col < cols ? matrix[row * cols + col] : 0.0f;
}

__device__ float4 load_vector(const float *m, int rows, int cols, int row, int col, bool whole) {
    if (whole || (cols % 4 == 0 && row < rows && col < cols))
        return *(const float4 *)&m[row * cols + col];
    return make_float4(element(m, rows, cols, row, col), element(m, rows, cols, row, col + 1),
                       element(m, rows, cols, row, col + 2), element(m, rows, cols, row, col + 3));
}

__device__ void store_vector(Product p, int row, int col, const float *vector) {
    if (p.whole || (p.cols % 4 == 0 && row < p.rows && col < p.cols)) {
        *(float4 *)&p.c[row * p.cols + col] =
            make_float4(vector[0], vector[1], vector[2], vector[3]);
    } else {
        for (int j = 0; j < 4; j++)
            if (row < p.rows && col + j < p.cols) p.c[row * p.cols + col + j] = vector[j];
    }
}

// From global memory to registers, for the round that begins at `start`.
__device__ Share fetch(Product p, int start) {
    unsigned t = threadIdx.x;
    int row = blockIdx.y * TILE + t / 2, col = blockIdx.x * TILE + t % 32 * 4;
    Share share;
    for (int q = 0; q < DEPTH / 8; q++)
        share.a[q] = load_vector(p.a, p.rows, p.inner, row, start + 8 * q + t % 2 * 4, p.whole);
    for (int q = 0; q < DEPTH / 8; q++)
        share.b[q] = load_vector(p.b, p.inner, p.cols, start + 8 * q + t / 32, col, p.whole);
    return share;
}

// From registers to shared memory.
__device__ void fill(Tiles *tiles, Share share) {
    unsigned t = threadIdx.x;
    for (int q = 0; q < DEPTH / 8; q++) {
        int k = 8 * q + t % 2 * 4;
        tiles->a[k][t / 2] = share.a[q].x;
        tiles->a[k + 1][t / 2] = share.a[q].y;
        tiles->a[k + 2][t / 2] = share.a[q].z;
        tiles->a[k + 3][t / 2] = share.a[q].w;
    }
    for (int q = 0; q < DEPTH / 8; q++)
        *(float4 *)&tiles->b[8 * q + t / 32][t % 32 * 4] = share.b[q];
}

// Which of the tile's columns is column i of the tile of the thread at x = t. Likewise for rows.
__device__ int place(int t, int i) {
    return i / 4 * (TILE / 2) + 4 * t + i % 4;
}

__device__ void add_products(float sums[THREAD_TILE][THREAD_TILE], const Tiles *tiles, int x,
                             int y) {
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
        __align__(16) float from_a[THREAD_TILE], from_b[THREAD_TILE];
        for (int i = 0; i < THREAD_TILE; i += 4)
            *(float4 *)&from_a[i] = *(const float4 *)&tiles->a[k][place(y, i)];
        for (int j = 0; j < THREAD_TILE; j += 4)
            *(float4 *)&from_b[j] = *(const float4 *)&tiles->b[k][place(x, j)];
        for (int i = 0; i < THREAD_TILE; i++) {
            for (int step = 0; step < THREAD_TILE; step++) {
                // To and fro, so that each FMA has a factor in common with the one before.
                int j = i % 2 ? THREAD_TILE - 1 - step : step;
                sums[i][j] += from_a[i] * from_b[j];
            }
        }
    }
}

__device__ __forceinline__ void multiply(Product p) {
    // A warp is 8 threads wide and 4 high. Lanes l and l ^ 1 have the same x, and l and l ^ 2 the
    // same y, so both the vectors of b and the vectors of a are read in pairs.
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int x = warp % 2 * 8 + lane / 2 % 8;
    int y = warp / 2 * 4 + lane / 16 * 2 + lane % 2;
    float sums[THREAD_TILE][THREAD_TILE] = {{0.0f}};

    __shared__ Tiles tiles[2];
    int now = 0;
    fill(&tiles[now], fetch(p, 0));
    __syncthreads();
    for (int start = DEPTH; start < p.inner; start += DEPTH) {
        Share next = fetch(p, start); // Nothing waits for these loads until fill().
        add_products(sums, &tiles[now], x, y);
        now = 1 - now;
        fill(&tiles[now], next);
        __syncthreads(); // The new pair is full, and everyone has finished with the old one.
    }
    add_products(sums, &tiles[now], x, y);

#pragma unroll
    for (int i = 0; i < THREAD_TILE; i++) {
        int row = blockIdx.y * TILE + place(y, i);
#pragma unroll
        for (int j = 0; j < THREAD_TILE; j += 4)
            store_vector(p, row, blockIdx.x * TILE + place(x, j), &sums[i][j]);
    }
}

// One function, compiled twice. Where `whole` is known to be true, the compiler drops every guard.
__global__ void __launch_bounds__(THREADS, 2) whole_kernel(Product p) {
    p.whole = true;
    multiply(p);
}

__global__ void __launch_bounds__(THREADS, 2) ragged_kernel(Product p) {
    p.whole = false;
    multiply(p);
}

extern "C" void warp_tiles(const float *a, const float *b, float *c, int rows, int cols,
                           int inner) {
    bool whole = rows % TILE == 0 && cols % TILE == 0 && inner % (DEPTH / 2) == 0;
    Product p = {a, b, c, rows, cols, inner, whole};
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    if (whole) {
        whole_kernel<<<grid, THREADS>>>(p);
    } else {
        ragged_kernel<<<grid, THREADS>>>(p);
    }
}
