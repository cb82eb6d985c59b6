#include "sim/runtime/watch/lost_values.h"

#include "sim/memory/written.h"

// Larger bytes, such as 0x7F and 0xFF, are chosen for the pattern that they make.
enum { LARGEST_PLAIN_NUMBER = 31, LAUNCHES_WATCHED = 16 };

typedef struct {
    const Allocation *allocation;
    uint32_t byte;
    SourceLine at;
} Memset;

// One of as many bytes as its source has elements. It may yet be the first of several chunks.
typedef struct {
    const Allocation *allocation;
    SourceLine at;
} ShortDownload;

static LIST(ShortDownload) short_downloads;
static LIST(Memset) memsets; // since the last launch

void note_memset(const Allocation *allocation, uint32_t byte) {
    if (byte && byte <= LARGEST_PLAIN_NUMBER && call_origin().file)
        LIST_PUSH(memsets, (Memset){allocation, byte, call_origin()});
}

static void report_memset(const Memset *fill) {
    const char *element = fill->allocation->element;
    union {
        float single;
        double wide;
        int whole;
    } is;
    memset(&is, (int)fill->byte, sizeof is);
    bool is_int = same_string(element, "int"), is_float = same_string(element, "float");
    if (!is_int && !is_float && !same_string(element, "double")) return;
    Finding *finding = host_finding(FINDING_API_ERROR, SEVERITY_ADVICE, fill->at, (SourceLine){0});
    if (!finding) return;
    text_add(&finding->message, "cudaMemset sets each byte to %u, so each %s becomes %.*g, not %u",
             fill->byte, element, is_int ? 10 : 3,
             is_int     ? is.whole
             : is_float ? is.single
                        : is.wide,
             fill->byte);
    text_add(&finding->cause, "To fill an array of numbers with any value but 0, launch a kernel.");
}

// Nothing but host code changes a variable's stand-in. Copying that across afterwards works.
static void report_stand_in(const Allocation *variable) {
    size_t size = MIN(variable->size, STAND_IN_BYTES_KEPT);
    const void *now = as_pointer(variable->stand_in);
    if (!variable->bytes || !os_is_mapped(variable->stand_in) ||
        !memcmp(now, variable->first_of_stand_in, size) || !memcmp(now, variable->bytes, size))
        return;
    Finding *finding =
        host_finding(FINDING_HOST_WRITE, SEVERITY_WARNING, call_origin(), (SourceLine){0});
    if (!finding) return;
    text_add(&finding->message,
             "host code has written `%s` directly, and this kernel does not see that",
             variable->name);
    text_add(&finding->cause, "In host code a __device__ or __constant__ variable is only a "
                              "stand-in. Set it with cudaMemcpyToSymbol.");
}

void note_download(Allocation *allocation, size_t offset, size_t size) {
    enum { FEWEST_BYTES = 64 };
    bool is_count = !offset && allocation->element_bytes > 1 && size >= FEWEST_BYTES &&
                    size * allocation->element_bytes == allocation->size;
    if (is_count && !allocation->fetched && call_origin().file &&
        (!allocation->written || all_written(allocation->written, 0, allocation->size)))
        LIST_PUSH(short_downloads, (ShortDownload){allocation, call_origin()});
    allocation->fetched = MAX(allocation->fetched, offset + size);
}

void report_short_downloads(void) {
    LIST_EACH(download, short_downloads) {
        const Allocation *allocation = download->allocation;
        if (allocation->fetched * allocation->element_bytes != allocation->size) continue;
        Finding *finding =
            host_finding(FINDING_API_ERROR, SEVERITY_ADVICE, download->at, (SourceLine){0});
        if (!finding) continue;
        text_add(&finding->message,
                 "this copy fetches only %s bytes of %s, and no other fetches the rest",
                 SIZE(allocation->fetched), described(allocation).chars);
        text_add(&finding->cause, "A copy takes bytes, not elements: multiply by sizeof(%s).",
                 allocation->element);
    }
}

void report_lost_values(void) {
    static int launches;
    LIST_EACH(fill, memsets) report_memset(fill);
    memsets.count = 0;
    if (launches == LAUNCHES_WATCHED) return;
    launches++;
    const Allocation *variable;
    for (size_t i = 0; (variable = variable_at(i)); i++) report_stand_in(variable);
}
