// fails: correct timeout
// The step counter is a byte, so with 256 steps or more the loop never ends.

#define CELLS 256

// One block for each ring, one thread for each cell.
__global__ void heat_kernel(int *rings, int *alarms, int steps, int limit) {
    __shared__ int ring[CELLS];
    int t = threadIdx.x, i = blockIdx.x * CELLS + t;
    int left = (t + CELLS - 1) % CELLS, right = (t + 1) % CELLS;

    ring[t] = rings[i];
    for (unsigned char step = 0; step < steps; step++) {
        __syncthreads(); // The neighbours have written their cells before this thread reads them.
        int next = (ring[left] + 2 * ring[t] + ring[right]) / 4;
        __syncthreads(); // The neighbours have read this cell before it changes.
        ring[t] = next;
    }

    // A thread now reads only the cell that it wrote itself, which needs no barrier.
    rings[i] = ring[t];
    if (ring[t] > limit) atomicAdd(alarms, 1);
}

extern "C" void heat(int *rings, int *alarms, int count, int steps, int limit) {
    cudaMemset(alarms, 0, sizeof(int)); // Finishes before any block of the launch starts.
    heat_kernel<<<count, CELLS>>>(rings, alarms, steps, limit);
}
