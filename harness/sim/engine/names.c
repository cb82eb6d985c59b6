// Turns the compiler's symbols back into what the learner wrote.
#include <stdlib.h>
#include <string.h>

#include "os/symbols.h"
#include "sim/engine/code.h"
#include "sim/engine/lanewise.h"

char *demangle(const char *symbol) {
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    const char *mangled = strstr(symbol, "_Z"); // a static name has a prefix
    if (mangled && !cxa_demangle)
        *(void **)&cxa_demangle = os_find_symbol(LIBRARY_CXX, "__cxa_demangle");
    int status;
    char *text = mangled && cxa_demangle ? cxa_demangle(mangled, NULL, NULL, &status) : NULL;
    return text ? text : copy_string(symbol);
}

// Walks back from `end` to just after the nearest of `stops` that is outside all brackets.
static const char *back_to(const char *start, const char *end, const char *stops) {
    for (int depth = 0; end > start; end--) {
        char c = end[-1];
        if (depth == 0 && strchr(stops, c)) break;
        depth += (c == ')' || c == '>') - (c == '(' || c == '<');
    }
    return end;
}

// Just after the bracket that opens the parameters; NULL if there are none.
static const char *parameters_of(const char *signature) {
    if (!ends_with(signature, ")")) return NULL;
    const char *list = back_to(signature, signature + strlen(signature) - 1, "(");
    return list > signature ? list : NULL;
}

char *plain_name(const char *symbol) {
    char *full = demangle(symbol);
    const char *parameters = parameters_of(full);
    const char *end = parameters ? parameters - 1 : full + strlen(full);
    const char *start = back_to(full, end, ": ");
    char *name = copy_chars(start, (size_t)(end - start));
    free(full);
    return name;
}

static void name_element(Allocation *allocation, const char *type, size_t length) {
    static const struct {
        const char *name;
        size_t bytes;
    } elements[] = {{"float", 4}, {"double", 8},        {"int", 4},       {"unsigned int", 4},
                    {"char", 1},  {"unsigned char", 1}, {"short", 2},     {"unsigned short", 2},
                    {"long", 8},  {"unsigned long", 8}, {"long long", 8}, {"unsigned long long", 8},
                    {"bool", 1},  {"float2", 8},        {"float3", 12},   {"float4", 16},
                    {"int2", 8},  {"int4", 16},         {"uchar4", 4}};
    static const char *const pointers[] = {"*", " const*", " volatile*"};
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        size_t name_length = strlen(elements[i].name);
        if (!starts_with(type, elements[i].name) || allocation->size % elements[i].bytes) continue;
        for (size_t k = 0; k < COUNT_OF(pointers); k++) {
            if (length != name_length + strlen(pointers[k]) ||
                !starts_with(type + name_length, pointers[k]))
                continue;
            allocation->element = elements[i].name;
            allocation->element_bytes = elements[i].bytes;
        }
    }
}

// cudaMalloc is told only bytes. A kernel that takes a `float *` tells us what they are.
void name_elements(const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    const char *signature = kernel->code->signature, *list = parameters_of(signature);
    const char *end = signature + strlen(signature) - 1;
    for (size_t i = kernel->parameter_count; list && end > list && i-- > 0;) {
        const char *start = back_to(list, end, ",");
        uint64_t address = 0;
        if (kernel->parameters[i].size == sizeof address)
            memcpy(&address, launch->parameters + kernel->parameters[i].offset, sizeof address);
        Allocation *allocation = allocation_near(address);
        const char *type = start + (*start == ' ');
        if (allocation && !allocation->element)
            name_element(allocation, type, (size_t)(end - type));
        end = start - 1;
    }
}

uint64_t count_in_argument(const Launch *launch, size_t index) {
    KernelParameter parameter = launch->kernel->parameters[index];
    if (parameter.size != sizeof(int) && parameter.size != sizeof(size_t)) return 0;
    uint64_t count = load_bits(launch->parameters + parameter.offset, parameter.size);
    return count <= UINT32_MAX ? count : 0;
}

bool is_given_to(const Launch *launch, const Allocation *allocation) {
    for (size_t at = 0; at + sizeof(void *) <= launch->kernel->parameter_bytes;
         at += sizeof(void *))
        if (allocation_near(load_bits(launch->parameters + at, sizeof(void *))) == allocation)
            return true;
    return false;
}

const Allocation *allocation_in_argument(const Launch *launch, size_t index) {
    KernelParameter parameter = launch->kernel->parameters[index];
    if (parameter.size != sizeof(void *)) return NULL;
    return allocation_near(load_bits(launch->parameters + parameter.offset, parameter.size));
}
