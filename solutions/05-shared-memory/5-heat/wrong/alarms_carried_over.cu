// fails: correct wrong-output counts-lost
// A block that takes a second ring adds the alarms of its first one again.

#define CELLS 256

__global__ void heat_kernel(int *rings, int *alarms, int count, int steps, int limit) {
    __shared__ int ring[CELLS];
    int t = threadIdx.x, hot = 0;
    int left = (t + CELLS - 1) % CELLS, right = (t + 1) % CELLS;

    for (int i = blockIdx.x * CELLS + t; i < count * CELLS; i += gridDim.x * CELLS) {
        ring[t] = rings[i];
        for (int step = 0; step < steps; step++) {
            __syncthreads(); // The neighbours have written their cells before this thread reads
                             // them.
            int next = (ring[left] + 2 * ring[t] + ring[right]) / 4;
            __syncthreads(); // The neighbours have read this cell before it changes.
            ring[t] = next;
        }

        // A thread now reads only the cell that it wrote itself, which needs no barrier.
        rings[i] = ring[t];
        hot += ring[t] > limit;
        if (hot) atomicAdd(alarms, hot);
        __syncthreads();
    }
}

extern "C" void heat(int *rings, int *alarms, int count, int steps, int limit) {
    cudaMemset(alarms, 0, sizeof(int)); // Finishes before any block of the launch starts.
    heat_kernel<<<min(count, 65535), CELLS>>>(rings, alarms, count, steps, limit);
}
