// What the simulator leaves out on purpose, by the name that a user knows.
#include <string.h>

#include "sim/observers/describe.h"

const char *missing_feature(const char *mnemonic_or_symbol) {
    static const struct {
        const char *part, *feature;
    } features[] = {
        {"wgmma", "the warpgroup matrix products of compute capability 9.0 (wgmma)"},
        {"setmaxnreg", "the warpgroup matrix products of compute capability 9.0 (wgmma)"},
        {"tcgen05", "the tensor memory of compute capability 10.0 (tcgen05)"},
        {".bulk", "the Tensor Memory Accelerator (TMA)"},
        {"tensormap", "the Tensor Memory Accelerator (TMA)"},
        {"cluster", "thread block clusters"},
        {"mapa", "thread block clusters"},
        {"getctarank", "thread block clusters"},
        {"multimem", "several GPUs"},
        {"mma.sp", "sparse matrix products on the tensor cores"},
        {"e4m3", "8-bit floating point (FP8)"},
        {"e5m2", "8-bit floating point (FP8)"},
        {"mma.", "a matrix product on the tensor cores of this type or shape"},
        {"tex.level", "mipmapped textures"},
        {"tex.grad", "mipmapped textures"},
        {"cudaCDP", "launches from a kernel (dynamic parallelism)"},
        {"cudaLaunchDevice", "launches from a kernel (dynamic parallelism)"},
        {"cudaGetParameterBuffer", "launches from a kernel (dynamic parallelism)"},
        {"cudaGraphLaunch", "launches from a kernel (dynamic parallelism)"},
    };
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (strstr(mnemonic_or_symbol, features[i].part)) return features[i].feature;
    }
    return NULL;
}
