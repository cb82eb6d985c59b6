#include "os/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t os_page_size(void) {
    return (size_t)getpagesize();
}

static void *map(uint64_t address, size_t size, int flags, int descriptor) {
    void *memory = mmap(as_pointer(address), size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *os_map_zeroed(uint64_t address, size_t size) {
    return map(address, size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void *os_map_lazily(uint64_t address, size_t size) {
    return map(address, size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

void *os_map_file(int descriptor, size_t size) {
    return map(0, size, MAP_SHARED, descriptor);
}

void os_unmap(void *memory, size_t size) {
    munmap(memory, size);
}

void os_prefer_huge_pages(void *memory, size_t size) {
    madvise(memory, size, MADV_HUGEPAGE);
}

void os_protect(uint64_t start, uint64_t end, PageAccess access) {
    static const int rights[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
    mprotect(as_pointer(start), end - start, rights[access]);
}

bool os_is_mapped(uint64_t address) {
    unsigned char resident;
    return mincore(as_pointer(address & -os_page_size()), 1, &resident) == 0;
}

// The system refuses a path that it cannot read, where the processor would fault.
bool os_is_readable(uint64_t address) {
    return os_is_mapped(address) && (access(as_pointer(address), F_OK) == 0 || errno != EFAULT);
}

int os_memory_file(const char *name, size_t fixed_size) {
    int file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 || !fixed_size) return file;
    if (ftruncate(file, (off_t)fixed_size) != 0) {
        close(file);
        return -1;
    }
    fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
    return file;
}

bool os_repeat(void *memory, size_t size, const void *pattern, size_t period) {
    uintptr_t start = (uintptr_t)memory, end = start + size;
    uintptr_t first = (start + os_page_size() - 1) & -os_page_size(), last = end & -os_page_size();
    if (last < first) first = last = end;
    const char *bytes = pattern;
    size_t head = first - start;
    memcpy(memory, bytes, head);
    for (uintptr_t at = last; at < end; at++)
        *(char *)as_pointer(at) = bytes[(at - start) % period];
    int file = os_memory_file("pattern", 0);
    bool done = file >= 0 && write(file, bytes + head, period - head) == (ssize_t)(period - head) &&
                write(file, bytes, head) == (ssize_t)head;
    for (uintptr_t at = first; done && at < last; at += period)
        done = map(at, last - at < period ? last - at : period,
                   MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file) != NULL;
    close(file);
    return done;
}
