// Avoids local memory by moving the array to shared memory, and not to registers.
// fails: technique budget shared memory
#define LEVELS 16

__global__ void count_levels_kernel(const int *video, int *counts, int frames, int pixels) {
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= pixels) return;

    __shared__ int tally[LEVELS][256];
    int t = threadIdx.x;
    for (int k = 0; k < LEVELS; k++) tally[k][t] = 0;
    for (int frame = 0; frame < frames; frame++)
        tally[video[frame * pixels + pixel]][t]++; // expect: budget
    for (int k = 0; k < LEVELS; k++) counts[k * pixels + pixel] = tally[k][t];
}

extern "C" void count_levels(const int *video, int *counts, int frames, int pixels) {
    count_levels_kernel<<<(pixels + 255) / 256, 256>>>(video, counts, frames, pixels);
}
