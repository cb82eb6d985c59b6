#include "toolchain/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/schema.h"

enum { CROWDED_ENTRIES = 2000, IDLE_SECONDS = 24 * 60 * 60 };

typedef struct {
    const char *name, *state;
} NotedFile;

// What an entry was made from, and what it holds.
typedef struct {
    LIST(NotedFile) headers, products;
} Receipt;

static const Schema file_schema = STRUCT_OF(NotedFile, FIELD(NotedFile, name, string_schema),
                                            FIELD(NotedFile, state, string_schema));
static const Schema files_schema = LIST_OF(file_schema, SIZE_MAX);
static const Schema receipt_schema = STRUCT_OF(Receipt, FIELD(Receipt, headers, files_schema),
                                               FIELD(Receipt, products, files_schema));

uint64_t hash_bytes(const char *bytes, size_t length) {
    uint64_t hash = 0xCBF29CE484222325U; // FNV-1a
    for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001B3U;
    return hash;
}

const char *hash_of(const char *text) {
    return str("%016" PRIx64, hash_bytes(text, strlen(text)));
}

static const char *hash_of_file(const char *path) {
    Text bytes = {0};
    bool readable = is_file(path) && file_append_to(&bytes, path);
    uint64_t hash = hash_bytes(text_string(&bytes), bytes.length);
    text_free(&bytes);
    return readable ? str("%016" PRIx64, hash) : "missing";
}

const char *file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return "missing";
    return str("%jd %jd.%ld", (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
               status.st_mtim.tv_nsec);
}

const char *cache_folder(Provenance provenance) {
    if (provenance == FROM_ANSWER && variable("WORK")) return absolute_path(variable("WORK"));
    return str("%s/cache", toolchain()->build);
}

const char *cache_file(const CacheEntry *entry, const char *name) {
    return str("%s/%s", entry->folder, name);
}

// A program must still be one, so the permission to run it counts too.
static const char *state_of_product(const CacheEntry *entry, const char *name) {
    const char *path = cache_file(entry, name);
    return str("%s%s", hash_of_file(path), access(path, X_OK) == 0 ? " x" : "");
}

static bool receipt_holds(const CacheEntry *entry) {
    const char *text = keep(file_read(cache_file(entry, "receipt.json")));
    Receipt receipt;
    bool holds =
        schema_parse(&receipt_schema, &receipt, text ? text : "") && receipt.products.count;
    LIST_EACH(header, receipt.headers)
        holds &= same_string(header->state, hash_of_file(header->name));
    LIST_EACH(product, receipt.products)
        holds &= same_string(product->state, state_of_product(entry, product->name));
    schema_free(&receipt_schema, &receipt);
    return holds;
}

// Every save makes an entry, so in a crowded cache those not used for a day go.
static void drop_idle_entries(const char *cache) {
    Words names = names_in(cache);
    if (names.count < CROWDED_ENTRIES) return;
    for (size_t i = 0; i < names.count; i++) {
        const char *folder = str("%s/%s", cache, names.items[i]);
        struct stat status;
        if (stat(folder, &status) != 0 || time(NULL) - status.st_mtime < IDLE_SECONDS) continue;
        unlink(str("%s/receipt.json", folder));
        remove_tree(folder);
    }
}

CacheEntry cache_open(Provenance provenance, const char *kind, const char *ingredients) {
    const Toolchain *tools = toolchain();
    const char *hash = hash_of(str("%s\n%s\n%s", tools->root, tools->harness, ingredients));
    CacheEntry entry = {.folder = str("%s/%s-%s", cache_folder(provenance), kind, hash)};
    if (!make_folders(entry.folder)) fail_to_write(entry.folder);
    utimensat(AT_FDCWD, entry.folder, NULL, 0);
    entry.lock = file_lock(cache_file(&entry, ".lock"));
    entry.ready = receipt_holds(&entry);
    clock_gettime(CLOCK_REALTIME, &entry.opened);
    if (entry.ready) return entry;
    unlink(cache_file(&entry, "receipt.json"));
    Words leftovers = names_in(entry.folder);
    for (size_t i = 0; i < leftovers.count; i++)
        remove_tree(cache_file(&entry, leftovers.items[i]));
    if (starts_with(hash, "0")) drop_idle_entries(cache_folder(provenance)); // one time in 16
    return entry;
}

static bool written_since(const char *path, struct timespec moment) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    if (status.st_mtim.tv_sec != moment.tv_sec) return status.st_mtim.tv_sec > moment.tv_sec;
    return status.st_mtim.tv_nsec >= moment.tv_nsec;
}

void cache_commit(CacheEntry *entry, Words headers) {
    Receipt receipt = {0};
    Words names = names_in(entry->folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (is_file(cache_file(entry, name)))
            LIST_PUSH(receipt.products, (NotedFile){name, state_of_product(entry, name)});
    }
    for (size_t i = 0; i < headers.count; i++) {
        // The compiler may have read a header just before it was saved again.
        const char *path = headers.items[i];
        bool doubtful = written_since(path, entry->opened);
        LIST_PUSH(receipt.headers, (NotedFile){path, doubtful ? "in doubt" : hash_of_file(path)});
    }
    const char *text = keep(schema_print(&receipt_schema, &receipt));
    if (!file_write_string(cache_file(entry, "receipt.json"), text)) fail_to_write(entry->folder);
    schema_free(&receipt_schema, &receipt);
    entry->ready = true;
}

void cache_close(CacheEntry *entry) {
    if (entry->lock >= 0) close(entry->lock);
    entry->lock = -1;
}

static struct {
    const char *folder;
    pid_t owner; // a forked worker inherits this, and must not remove its parent's
} scratch;

static void remove_scratch(void) {
    if (scratch.owner == getpid()) remove_tree(scratch.folder);
}

const char *scratch_folder(void) {
    if (scratch.owner == getpid()) return scratch.folder;
    const char *cache = cache_folder(FROM_COURSE);
    char *folder = str("%s/scratch-XXXXXX", cache);
    if (!make_folders(cache) || !mkdtemp(folder)) fail_to_write(cache);
    scratch.folder = folder;
    scratch.owner = getpid();
    atexit(remove_scratch);
    return folder;
}

Words parse_dependencies(const char *rule) {
    Words files = {0};
    Text name = {0};
    const char *next = strstr(rule, ": ");
    for (next = next ? next + 1 : ""; *next || name.length; next += *next != '\0') {
        bool escaped = (*next == '\\' && (next[1] == ' ' || next[1] == '#')) ||
                       (*next == '$' && next[1] == '$');
        if (escaped)
            text_append(&name, ++next, 1);
        else if (*next && *next != ' ' && *next != '\n' && !starts_with(next, "\\\n"))
            text_append(&name, next, 1);
        else if (name.length)
            ADD(&files, keep(text_take(&name)));
    }
    return files;
}
