// Follows each edge once, but looks at every vertex in every round to find the frontier.
// fails: technique budget ints loaded
#define THREADS 256
#define UNREACHED (-1)

__global__ void expand(const int *edge_start, const int *neighbours, int *level, int vertices,
                       int depth, int *any_new) {
    int vertex = blockIdx.x * THREADS + threadIdx.x;
    if (vertex >= vertices || level[vertex] != depth) return;
    for (int e = edge_start[vertex]; e < edge_start[vertex + 1]; e++) {
        int next = neighbours[e];
        if (level[next] == UNREACHED) level[next] = depth + 1, *any_new = 1;
    }
}

extern "C" void search(const int *edge_start, const int *neighbours, int *level, int *scratch,
                       int vertices, int source) {
    cudaMemset(level, 0xff, vertices * sizeof(int));
    cudaMemset(level + source, 0, sizeof(int));
    for (int depth = 0, more = 1; more; depth++) {
        cudaMemset(scratch, 0, sizeof(int));
        expand<<<(vertices + THREADS - 1) / THREADS, THREADS>>>(edge_start, neighbours, level,
                                                                vertices, depth, scratch);
        cudaMemcpy(&more, scratch, sizeof(int), cudaMemcpyDeviceToHost);
    }
}
