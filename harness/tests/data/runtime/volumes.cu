// 3D, layered and cubemap textures, gathers and surfaces. volumes.txt is an H100's output.
#include <initializer_list>

#include "show.h"

enum { SAMPLES = 16 };
enum Shape { VOLUME, LAYERS_2D, LAYERS_1D, CUBE, CUBE_LAYERS, GATHER };
static const char *const SHAPES[] = {"3D", "2D layers", "1D layers", "cube", "cube layers", "gather"};

__global__ void sample(float *out, cudaTextureObject_t texture, Shape shape, float scale) {
    int i = threadIdx.x, layer = i % 5 - 1;
    float x = (i * 37 % 29 - 6) * 0.0625f * scale, y = (i * 11 % 23 - 4) * 0.0703125f * scale,
          z = (i * 7 % 19 - 3) * 0.078125f * scale;
    if (shape == VOLUME) out[i] = tex3D<float>(texture, x, y, z);
    if (shape == LAYERS_2D) out[i] = tex2DLayered<float>(texture, x, y, layer);
    if (shape == LAYERS_1D) out[i] = tex1DLayered<float>(texture, x, layer);
    if (shape == CUBE) out[i] = texCubemap<float>(texture, x - 0.5f, y - 0.5f, z - 0.5f);
    if (shape == CUBE_LAYERS)
        out[i] = texCubemapLayered<float>(texture, x - 0.5f, y - 0.5f, z - 0.5f, i % 2);
    if (shape == GATHER) {
        float4 four = tex2Dgather<float4>(texture, x, y, 0);
        out[i] = ((four.x * 32 + four.y) * 32 + four.z) * 32 + four.w;
    }
}

// Texel i holds i + 1.
template <class T> static cudaResourceDesc numbered(cudaExtent extent, unsigned flags) {
    T values[256];
    for (int i = 0; i < 256; i++) values[i] = i + 1;
    cudaResourceDesc resource = {};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
    cudaMemcpy3DParms copy = {};
    copy.extent = {extent.width, extent.height + !extent.height, extent.depth + !extent.depth};
    copy.srcPtr = {values, extent.width * sizeof(T), extent.width, copy.extent.height};
    copy.dstArray = resource.res.array.array;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return resource;
}

static float *out;

static void print(const char *name) {
    float values[SAMPLES];
    cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    printf("%s:", name);
    for (float value : values) printf(" %.9g", value);
    puts("");
}

static void textures(Shape shape, cudaExtent extent, unsigned flags) {
    cudaResourceDesc resource = numbered<float>(extent, flags);
    bool is_cube = flags & cudaArrayCubemap;
    for (int linear = 0; linear < 2; linear++) {
        for (int mode = 0; mode < (is_cube ? 2 : 6); mode++) {
            cudaTextureDesc how = {};
            how.filterMode = (cudaTextureFilterMode)linear;
            how.normalizedCoords = mode < 4;
            for (auto &axis : how.addressMode) axis = (cudaTextureAddressMode)(mode < 4 ? mode : 2 * mode - 7);
            cudaTextureObject_t texture;
            cudaCreateTextureObject(&texture, &resource, &how, NULL);
            sample<<<1, SAMPLES>>>(out, texture, shape, mode < 4 ? 1 : 4);
            char name[64];
            snprintf(name, sizeof name, "%s, %s, mode %d", SHAPES[shape], linear ? "linear" : "point", mode);
            print(name);
            cudaDestroyTextureObject(texture);
        }
    }
    cudaFreeArray(resource.res.array.array);
}

// Some of these lie outside the array.
template <cudaSurfaceBoundaryMode mode>
__global__ void read_surface(float *out, cudaSurfaceObject_t surface, Shape shape) {
    int i = threadIdx.x, x = 4 * (i % 7 - 1), y = i % 5 - 1, z = i % 3;
    if (shape == VOLUME) out[i] = surf3Dread<float>(surface, x, y, i % 6 - 1, mode);
    if (shape == LAYERS_2D) out[i] = surf2DLayeredread<float>(surface, x, y, z, mode);
    if (shape == LAYERS_1D) out[i] = surf1DLayeredread<float>(surface, x, z, mode);
    if (shape == GATHER) out[i] = surf2Dread<float>(surface, x, y, mode);
}

__global__ void write_surface(cudaSurfaceObject_t surface, Shape shape) {
    int i = threadIdx.x, x = 4 * (i % 7 - 1), y = i % 5 - 1, z = i % 3;
    float value = -i;
    if (shape == VOLUME) surf3Dwrite(value, surface, x, y, i % 6 - 1, cudaBoundaryModeZero);
    if (shape == LAYERS_2D) surf2DLayeredwrite(value, surface, x, y, z, cudaBoundaryModeZero);
    if (shape == LAYERS_1D) surf1DLayeredwrite(value, surface, x, z, cudaBoundaryModeZero);
    if (shape == GATHER) surf2Dwrite(value, surface, x, y, cudaBoundaryModeZero);
}

__global__ void read_bytes(float *out, cudaSurfaceObject_t surface) {
    uchar4 four = surf1Dread<uchar4>(surface, 4 * threadIdx.x);
    out[threadIdx.x] = four.x + 256 * four.w + 65536 * surf1Dread<unsigned char>(surface, threadIdx.x);
}

static void surfaces(Shape shape, cudaExtent extent, unsigned flags) {
    cudaResourceDesc resource = numbered<float>(extent, flags | cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    read_surface<cudaBoundaryModeZero><<<1, SAMPLES>>>(out, surface, shape);
    print("surface, zero");
    write_surface<<<1, 7>>>(surface, shape);
    read_surface<cudaBoundaryModeClamp><<<1, SAMPLES>>>(out, surface, shape);
    print("surface, clamp");
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(resource.res.array.array);
}

int main() {
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaMalloc(&out, SAMPLES * sizeof(float));
    textures(VOLUME, {5, 3, 4}, 0);
    textures(LAYERS_2D, {5, 3, 3}, cudaArrayLayered);
    textures(LAYERS_1D, {5, 0, 3}, cudaArrayLayered);
    textures(CUBE, {4, 4, 6}, cudaArrayCubemap);
    textures(CUBE_LAYERS, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered);
    textures(GATHER, {5, 3, 0}, cudaArrayTextureGather);
    surfaces(VOLUME, {5, 3, 4}, 0);
    surfaces(LAYERS_2D, {5, 3, 3}, cudaArrayLayered);
    surfaces(LAYERS_1D, {5, 0, 3}, cudaArrayLayered);
    surfaces(GATHER, {5, 3, 0}, 0);

    cudaSurfaceObject_t surface;
    cudaResourceDesc bytes = numbered<unsigned char>({64, 0, 0}, cudaArraySurfaceLoadStore);
    cudaCreateSurfaceObject(&surface, &bytes);
    read_bytes<<<1, SAMPLES>>>(out, surface);
    print("surface, bytes");
    cudaDestroySurfaceObject(surface), cudaFreeArray(bytes.res.array.array);

    cudaResourceDesc box = numbered<float>({4, 2, 2}, 0);
    for (size_t x : {1, 7}) {
        float host[64];
        for (int i = 0; i < 64; i++) host[i] = -i;
        cudaMemcpy3DParms up = {}, across = {};
        up.srcPtr = {host, 32, 8, 2}, up.srcPos = {x, 1, 0}, up.dstArray = across.srcArray = box.res.array.array;
        across.dstPtr = {out, 32, 8, 2}, across.dstPos = {x, 0, 0};
        up.extent = {2, 1, 2}, across.extent = {3, 2, 1};
        up.kind = across.kind = cudaMemcpyDefault;
        SHOW(cudaMemcpy3D(&up));
        SHOW(cudaMemcpy3D(&across));
        print("positions beside an array");
        across.srcArray = NULL, across.srcPtr = up.srcPtr, across.srcPos = {4 * x, 0, 0};
        across.dstPos = {0, 0, 0}, across.extent = {8, 2, 1};
        SHOW(cudaMemcpy3D(&across));
        print("positions of two pointers");
    }
    cudaFreeArray(box.res.array.array);

    cudaResourceDesc plain = numbered<float>({4, 4, 0}, 0), linear = {cudaResourceTypeLinear};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    linear.res.linear = {out, format, 64};
    SHOW(cudaCreateSurfaceObject(&surface, &plain));
    SHOW(cudaCreateSurfaceObject(&surface, &linear));
    SHOW(cudaMalloc3DArray(&array, &format, {4, 0, 4}, 0));
    SHOW(cudaMalloc3DArray(&array, &format, {4, 4, 0}, cudaArrayLayered));
    SHOW(cudaMalloc3DArray(&array, &format, {4, 4, 5}, cudaArrayCubemap));
    SHOW(cudaMalloc3DArray(&array, &format, {4, 3, 6}, cudaArrayCubemap));
    SHOW(cudaMalloc3DArray(&array, &format, {4, 4, 4}, cudaArrayTextureGather));
    cudaFreeArray(plain.res.array.array), cudaFree(out);
}
