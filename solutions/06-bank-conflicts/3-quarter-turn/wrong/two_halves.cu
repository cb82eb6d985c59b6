// Splits a large count between two launches, and loses the odd image.
// fails: correct wrong-output
#define SIDE 64
#define BLOCK_ROWS 4 // A block is 64 by 4, so each thread does 16 pixels.

// Where in its row of the tile a pixel is kept. Each row shuffles its columns in its own way.
__device__ int swizzled(int row, int col) {
    return col ^ row;
}

__global__ void quarter_turn_kernel(float *images) {
    __shared__ float tile[SIDE][SIDE]; // 16,384 bytes: all that a block may have.
    float *image = images + blockIdx.x * SIDE * SIDE;
    int col = threadIdx.x;

    for (int top = 0; top < SIDE; top += BLOCK_ROWS) {
        int row = top + threadIdx.y;
        tile[row][swizzled(row, col)] = image[row * SIDE + col];
    }
    __syncthreads(); // The whole image is in the tile before any of it is overwritten.

    for (int top = 0; top < SIDE; top += BLOCK_ROWS) {
        int row = top + threadIdx.y;
        int from_row = SIDE - 1 - col, from_col = row;
        image[row * SIDE + col] = tile[from_row][swizzled(from_row, from_col)];
    }
}

extern "C" void quarter_turn(float *images, int count) {
    if (count > 8192) {
        count /= 2;
        quarter_turn_kernel<<<count, dim3(SIDE, BLOCK_ROWS)>>>(images + count * SIDE * SIDE);
    }
    quarter_turn_kernel<<<count, dim3(SIDE, BLOCK_ROWS)>>>(images);
}
