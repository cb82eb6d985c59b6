// fails: correct wrong-output
// Only beyond 65,535 blocks does a thread take a second pixel, and it keeps the first one's counts.

#define LEVELS 16

__global__ void count_levels_kernel(const int *video, int *counts, int frames, int pixels) {
    int tally[LEVELS] = {0};
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int pixel = first; pixel < pixels; pixel += gridDim.x * blockDim.x) {
        for (int frame = 0; frame < frames; frame++) {
            int level = video[frame * pixels + pixel];
            // Once this loop is unrolled, each `tally[k]` names one register.
#pragma unroll
            for (int k = 0; k < LEVELS; k++) tally[k] += (level == k);
        }
        for (int k = 0; k < LEVELS; k++) counts[k * pixels + pixel] = tally[k];
    }
}

extern "C" void count_levels(const int *video, int *counts, int frames, int pixels) {
    count_levels_kernel<<<min((pixels + 255) / 256, 65535), 256>>>(video, counts, frames, pixels);
}
