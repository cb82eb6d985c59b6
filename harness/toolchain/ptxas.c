#include "toolchain/ptxas.h"

#include "model/card.h"

static void start(const Assembly *assembly, Process *tool) {
    if (tool->id) return;
    bool is_modelled = tool == &assembly->modelled;
    const char *target = is_modelled ? str("%g", modelled_card()->architecture) : assembly->target;
    Words command = {0};
    ADD(&command, toolchain()->ptxas, "-v", str("-arch=sm_%s", target), assembly->ptx, "-o",
        str("%s.%s", assembly->ptx, is_modelled ? "modelled" : "simulated"));
    if (assembly->is_relocatable) ADD(&command, "--compile-only");
    *tool = tool_start(assembly->provenance, command, (Words){0});
}

static bool finish(const Assembly *assembly, Process *tool, Text *log) {
    start(assembly, tool);
    bool succeeded = tool_finish(*tool, log);
    *tool = (Process){0};
    return succeeded;
}

void assembly_start(Assembly *assembly) {
    if (variable("SANDBOX")) return; // it has room for one tool at a time
    start(assembly, &assembly->simulated);
    start(assembly, &assembly->modelled);
}

void assembly_abandon(Assembly *assembly) {
    Text log = {0};
    if (assembly->simulated.id) assembly_finish(assembly, &log);
    text_free(&log);
}

bool assembly_finish(Assembly *assembly, Text *log) {
    assembly_start(assembly);
    Text modelled_log = {0};
    bool assembled = finish(assembly, &assembly->simulated, log);
    if (finish(assembly, &assembly->modelled, &modelled_log) && assembled)
        text_add(log, "%s", text_string(&modelled_log));
    text_free(&modelled_log);
    return assembled;
}
