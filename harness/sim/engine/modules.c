// The loaded modules: their kernels, their variables, and the names that they share.
#include <stdlib.h>
#include <string.h>

#include "sim/engine/code.h"

struct Module {
    PtxModule *ptx;
    LIST(Kernel *) kernels;
    bool is_linked; // with others, by -rdc=true
};

static LIST(Module *) modules;

static bool lives_on_device(const Variable *variable) {
    return variable->space != SPACE_SHARED && !variable->is_extern;
}

const PtxModule *module_ptx_at(size_t index) {
    return index < modules.count ? modules.items[index]->ptx : NULL;
}

Function *find_definition(const Function *declared) {
    for (size_t i = 0; i < modules.count; i++) {
        Function *function = ptx_function(modules.items[i]->ptx, declared->symbol);
        if (function && function->is_defined && (function == declared || !declared->is_defined))
            return function;
    }
    return NULL;
}

Functions functions_pointed_to(const Function *caller) {
    const Module *home = NULL;
    LIST_EACH(module, modules)
        if (ptx_function((*module)->ptx, caller->symbol) == caller) home = *module;
    Functions found = {0};
    LIST_EACH(module, modules) {
        if (!home || (*module != home && !(home->is_linked && (*module)->is_linked))) continue;
        LIST_EACH(function, (*module)->ptx->functions)
            if ((*function)->is_pointed_to && !(*function)->is_kernel) LIST_PUSH(found, *function);
    }
    return found;
}

Allocation *allocation_of(const Variable *variable) {
    for (size_t i = 0; !variable->allocation && i < modules.count; i++) {
        const Variable *defined = ptx_variable(modules.items[i]->ptx, variable->symbol);
        if (defined && defined->allocation) return defined->allocation;
    }
    return variable->allocation;
}

static void initialise(const Variable *variable) {
    uint8_t *bytes = variable->allocation->bytes;
    if (variable->initial.count) memcpy(bytes, variable->initial.items, variable->initial.count);
    for (size_t i = 0; i < variable->relocations.count; i++) {
        const Relocation *relocation = &variable->relocations.items[i];
        const Allocation *target = relocation->target ? allocation_of(relocation->target) : NULL;
        uint64_t address =
            ((target ? target->address : 0) + relocation->addend) >> relocation->shift;
        memcpy(bytes + relocation->offset, &address, relocation->size);
    }
}

void modules_reset_variables(void) {
    for (size_t m = 0; m < modules.count; m++) {
        const PtxModule *ptx = modules.items[m]->ptx;
        for (size_t i = 0; i < ptx->variables.count; i++) {
            const Variable *variable = ptx->variables.items[i];
            if (!variable->allocation || !variable->allocation->bytes) continue;
            memset(variable->allocation->bytes, 0, variable->size);
            initialise(variable);
        }
    }
}

static void create_variables(const PtxModule *ptx) {
    for (size_t i = 0; i < ptx->variables.count; i++) {
        Variable *variable = ptx->variables.items[i];
        if (!lives_on_device(variable)) continue;
        MemoryKind kind = variable->is_managed             ? MEMORY_MANAGED
                          : variable->space == SPACE_CONST ? MEMORY_CONSTANT
                                                           : MEMORY_VARIABLE;
        variable->allocation =
            allocation_create(kind, variable->size, plain_name(variable->symbol), (SourceLine){0});
    }
    for (size_t i = 0; i < ptx->variables.count; i++) {
        if (ptx->variables.items[i]->allocation) initialise(ptx->variables.items[i]);
    }
}

Module *module_load(const char *text, char **error) {
    PtxModule *ptx = ptx_compile(text);
    if (ptx->error) {
        *error = copy_string(ptx->error);
        ptx_free(ptx);
        return NULL;
    }
    Module *module = alloc_zeroed(1, sizeof *module);
    module->ptx = ptx;
    LIST_PUSH(modules, module);
    create_variables(ptx);
    return module;
}

static void share_first_definition(Variable *variable, Module *const *linked) {
    const Variable *first;
    while (!(first = ptx_variable((*linked)->ptx, variable->symbol)) || !first->is_weak) linked++;
    variable->allocation = first->allocation;
}

void modules_link(Module *const *linked, size_t count) {
    for (size_t m = 0; m < count; m++) {
        linked[m]->is_linked = true;
        LIST_EACH(variable, linked[m]->ptx->variables) {
            if ((*variable)->is_weak &&
                ptx_variable(linked[m]->ptx, (*variable)->symbol) == *variable)
                share_first_definition(*variable, linked);
        }
    }
    for (size_t m = 0; m < count; m++) {
        LIST_EACH(variable, linked[m]->ptx->variables)
            if ((*variable)->allocation) initialise(*variable);
    }
}

Allocation *module_variable(Module *module, const char *symbol) {
    const Variable *variable = module ? ptx_variable(module->ptx, symbol) : NULL;
    return variable ? allocation_of(variable) : NULL;
}

static Kernel *create_kernel(Function *function) {
    KernelParameter *parameters = alloc_zeroed(function->parameters.count, sizeof *parameters);
    for (size_t i = 0; i < function->parameters.count; i++)
        parameters[i] = (KernelParameter){function->parameters.items[i].offset,
                                          function->parameters.items[i].size};
    KernelCode *code = alloc_zeroed(1, sizeof *code);
    *code = (KernelCode){.function = function, .signature = demangle(function->symbol)};
    Kernel *kernel = alloc_zeroed(1, sizeof *kernel);
    *kernel = (Kernel){.symbol = function->symbol,
                       .name = plain_name(function->symbol),
                       .defined_at = function->at,
                       .parameters = parameters,
                       .parameter_count = function->parameters.count,
                       .parameter_bytes = function->parameter_bytes,
                       .max_threads = function->max_threads,
                       .needs_clusters = function->needs_clusters,
                       .code = code};
    link_kernel(kernel, code);
    return kernel;
}

Kernel *module_kernel(Module *module, const char *symbol) {
    Function *function = module ? ptx_function(module->ptx, symbol) : NULL;
    if (!function || !function->is_kernel || !function->is_defined) return NULL;
    for (size_t i = 0; i < module->kernels.count; i++) {
        if (module->kernels.items[i]->code->function == function) return module->kernels.items[i];
    }
    LIST_PUSH(module->kernels, create_kernel(function));
    return LIST_LAST(module->kernels);
}
