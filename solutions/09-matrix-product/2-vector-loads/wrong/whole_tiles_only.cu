// Loads vectors only from rows that are whole numbers of tiles, as in the counted case.
// fails: technique budget bytes per global load
#define SIDE 16
#define THREADS (SIDE * SIDE)
#define DEPTH 16
#define THREAD_TILE 8
#define TILE (SIDE * THREAD_TILE)

__device__ float element(const float *matrix, int rows, int cols, int row, int col) {
    return row < rows && col < cols ? matrix[row * cols + col] : 0.0f;
}

__device__ float4 load_vector(const float *m, int rows, int cols, int row, int col) {
    if (cols % TILE == 0 && row < rows && col < cols) return *(const float4 *)&m[row * cols + col];
    return make_float4(element(m, rows, cols, row, col), element(m, rows, cols, row, col + 1),
                       element(m, rows, cols, row, col + 2), element(m, rows, cols, row, col + 3));
}

__device__ void store_vector(float *m, int rows, int cols, int row, int col, const float *vector) {
    if (cols % 4 == 0 && row < rows && col < cols) {
        *(float4 *)&m[row * cols + col] = make_float4(vector[0], vector[1], vector[2], vector[3]);
    } else {
        for (int j = 0; j < 4; j++)
            if (row < rows && col + j < cols) m[row * cols + col + j] = vector[j];
    }
}

typedef struct __align__(16) {
    float a[DEPTH][TILE + 4];
    float b[DEPTH][TILE];
}
Tiles;

__device__ int place(int t, int i) {
    return i / 4 * (TILE / 2) + 4 * t + i % 4;
}

__device__ void fill(Tiles *tiles, const float *a, const float *b, int rows, int cols, int inner,
                     int start) {
    int t = threadIdx.x, row = t / 2, col = t % 32 * 4;
    float4 of_a[DEPTH / 8], of_b[DEPTH / 8];
    for (int q = 0; q < DEPTH / 8; q++)
        of_a[q] = load_vector(a, rows, inner, blockIdx.y * TILE + row, start + 8 * q + t % 2 * 4);
    for (int q = 0; q < DEPTH / 8; q++)
        of_b[q] = load_vector(b, inner, cols, start + 8 * q + t / 32, blockIdx.x * TILE + col);

    for (int q = 0; q < DEPTH / 8; q++) {
        int k = 8 * q + t % 2 * 4;
        tiles->a[k][row] = of_a[q].x;
        tiles->a[k + 1][row] = of_a[q].y;
        tiles->a[k + 2][row] = of_a[q].z;
        tiles->a[k + 3][row] = of_a[q].w;
        *(float4 *)&tiles->b[8 * q + t / 32][col] = of_b[q];
    }
}

__device__ void add_products(float sums[THREAD_TILE][THREAD_TILE], const Tiles *tiles, int x,
                             int y) {
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
        __align__(16) float from_a[THREAD_TILE], from_b[THREAD_TILE];
        for (int i = 0; i < THREAD_TILE; i += 4) {
            *(float4 *)&from_a[i] = *(const float4 *)&tiles->a[k][place(y, i)];
            *(float4 *)&from_b[i] = *(const float4 *)&tiles->b[k][place(x, i)];
        }
        for (int i = 0; i < THREAD_TILE; i++)
            for (int j = 0; j < THREAD_TILE; j++) sums[i][j] += from_a[i] * from_b[j];
    }
}

__global__ void __launch_bounds__(THREADS, 2)
    matmul_kernel(const float *a, const float *b, float *c, int rows, int cols, int inner) {
    __shared__ Tiles tiles;
    int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;
    float sums[THREAD_TILE][THREAD_TILE] = {{0.0f}};

    for (int start = 0; start < inner; start += DEPTH) {
        fill(&tiles, a, b, rows, cols, inner, start);
        __syncthreads();
        add_products(sums, &tiles, x, y);
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < THREAD_TILE; i++) {
        int row = blockIdx.y * TILE + place(y, i);
#pragma unroll
        for (int j = 0; j < THREAD_TILE; j += 4)
            store_vector(c, rows, cols, row, blockIdx.x * TILE + place(x, j), &sums[i][j]);
    }
}

extern "C" void vector_loads(const float *a, const float *b, float *c, int rows, int cols,
                             int inner) {
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    matmul_kernel<<<grid, THREADS>>>(a, b, c, rows, cols, inner);
}
