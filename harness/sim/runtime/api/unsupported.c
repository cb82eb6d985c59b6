// Functions that the simulator lacks, but that programs often hold on a path which they never take.
// Each is an `unsupported` finding only when it is called. Any other missing function, and NVIDIA's
// libraries, get that finding when the program is linked (toolchain/diagnose.c).
#include "sim/control.h"
#include "sim/runtime/call.h"

// The assembler's name keeps these from clashing with the header. No argument is ever read.
#define UNSUPPORTED(name, feature)                                                                 \
    SIM_EXPORT cudaError_t lacking_##name(void) __asm__(#name);                                    \
    cudaError_t lacking_##name(void) {                                                             \
        return refuse_call(#name, feature);                                                        \
    }

static cudaError_t refuse_call(const char *name, const char *feature) {
    API_CALL();
    call_rename(name, call_origin());
    return refuse_unsupported(feature);
}

#define MIPMAPS "(mipmapped textures)"
#define PEERS "(several GPUs)"
#define PROCESSES "(sharing between processes)"
#define CLUSTERS "(thread block clusters)"
#define DRIVER "(the driver API, which TMA's tensor maps need too)"

UNSUPPORTED(cudaMallocMipmappedArray, MIPMAPS)
UNSUPPORTED(cudaFreeMipmappedArray, MIPMAPS)
UNSUPPORTED(cudaGetMipmappedArrayLevel, MIPMAPS)
UNSUPPORTED(cudaDeviceEnablePeerAccess, PEERS)
UNSUPPORTED(cudaDeviceDisablePeerAccess, PEERS)
UNSUPPORTED(cudaDeviceGetP2PAttribute, PEERS)
UNSUPPORTED(cudaMemcpy3DPeer, PEERS)
UNSUPPORTED(cudaMemcpy3DPeerAsync, PEERS)
UNSUPPORTED(cudaIpcGetMemHandle, PROCESSES)
UNSUPPORTED(cudaIpcOpenMemHandle, PROCESSES)
UNSUPPORTED(cudaIpcCloseMemHandle, PROCESSES)
UNSUPPORTED(cudaIpcGetEventHandle, PROCESSES)
UNSUPPORTED(cudaIpcOpenEventHandle, PROCESSES)
UNSUPPORTED(cudaOccupancyMaxActiveClusters, CLUSTERS)
UNSUPPORTED(cudaOccupancyMaxPotentialClusterSize, CLUSTERS)
UNSUPPORTED(cudaGetDriverEntryPoint, DRIVER)
UNSUPPORTED(cudaGetDriverEntryPointByVersion, DRIVER)
UNSUPPORTED(cudaMemRangeGetAttribute, "")
UNSUPPORTED(cudaStreamGetAttribute, "")
