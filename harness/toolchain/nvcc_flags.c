// The runtime, the output and the libraries of NVIDIA's are the simulator's to choose, so flags
// from a project's own Makefile can be passed on as they are.
#include "toolchain/nvcc_flags.h"

#include <stdlib.h>

#include "toolchain/toolchain.h"

#define TARGETS "arch|gpu-architecture|gencode|generate-code"
#define OURS_TO_CHOOSE                                                                             \
    "--?(" TARGETS "|code|gpu-code|cudart|o|output-file|rdc|relocatable-device-code)"

// Of several targets the oldest above the default is taken: it has all that the program needs.
static void consider_target(Recipe *recipe, const char *flag) {
    if (!match("^--?(" TARGETS ")=", flag).count) return;
    const char *arch = contains(flag, "arch=") ? "arch=" : "=";
    Words target = match(str("%s\"?(sm|compute|lto)_([0-9]+)([af]?)", arch), flag);
    if (!target.count) return; // such as `native` or `all`
    int asked = (int)strtol(target.items[2], NULL, 10);
    const Device *device = device_for(asked);
    while (device->first_toolkit > toolkit_number()) device = device_for(device->capability - 1);
    if (device == default_device() || (recipe->device && recipe->device <= device)) return;
    recipe->device = device;
    recipe->variant = device->capability == asked ? target.items[3] : NULL;
}

void take_nvcc_flags(Recipe *recipe, Words flags) {
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (match("^" OURS_TO_CHOOSE "$", flag).count && i + 1 < flags.count)
            flag = str("%s=%s", flag, flags.items[++i]);
        if (match("^-[lL]$", flag).count && i + 1 < flags.count)
            flag = str("%s%s", flag, flags.items[++i]);
        consider_target(recipe, flag);
        recipe->relocatable |=
            match("^--?(dc|device-c|(rdc|relocatable-device-code)=true)$", flag).count > 0;
        if (match("^" OURS_TO_CHOOSE "=|^--?(G|g|c|dc|device-c|lineinfo|dlto)$|^-l(cu|nv|npp|nccl)",
                  flag)
                .count)
            continue;
        ADD(match("^-[lL].", flag).count ? &recipe->link_flags : &recipe->compile_flags, flag);
        if (contains(flag, "-fopenmp")) ADD(&recipe->link_flags, "-fopenmp");
    }
}
