// Refuses a list of over 32 MiB, though the heap has room for it.
// fails: correct requirement Let malloc decide
#include <stdlib.h>

// Writes an empty list: its capacity in the first slot, and an end mark in the last.
__device__ void start_list(int *list, int capacity) {
    list[0] = capacity;
    list[capacity - 1] = -1;
}

__global__ void create_kernel(const int *capacities, int **lists, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int c = capacities[i];
    int *l = c > (8 << 20) ? NULL : (int *)malloc(c * sizeof(int));
    if (l) start_list(l, c);
    lists[i] = l;
}

__global__ void destroy_kernel(int **lists, int *found, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int *l = lists[i];
    found[i] = l ? l[0] : 0;
    free(l);
}

extern "C" void create_lists(const int *capacities, int **lists, int n) {
    static bool set;
    if (!set) {
        cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
        set = true;
    }
    create_kernel<<<(n + 127) / 128, 128>>>(capacities, lists, n);
}

extern "C" void destroy_lists(int **lists, int *found, int n) {
    destroy_kernel<<<(n + 127) / 128, 128>>>(lists, found, n);
}
