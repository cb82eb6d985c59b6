// The pages that unfinished work writes are made inaccessible, and those that it reads read-only.
// A fault is only the trigger: the verdict comes from the exact bytes, since two chunks of one
// buffer often share a page. An innocent access is let through for one instruction where that
// can be single-stepped, and otherwise until the next call of the runtime.
#include "sim/runtime/watch/page_watch.h"

#include "sim/runtime/call.h"

enum { MAX_STEPS = 20000 };

// The pages of one allocation that one operation reads, or writes.
typedef struct {
    const Work *work;
    const Allocation *allocation;
    uint64_t start, end;
    bool writes, armed;
} Watch;

static LIST(Watch) watches;
static bool all_armed = true;
static SourceLine idle_wait_at;
static int steps_left = MAX_STEPS; // a step costs two signals, so a run gets only so many
static _Thread_local uint64_t readable_page;
static _Thread_local bool stepping;

static uint64_t page_down(uint64_t address) {
    return address & ~(os_page_size() - 1);
}

static uint64_t page_up(uint64_t address) {
    return page_down(address + os_page_size() - 1);
}

static bool overlaps(const Watch *watch, uint64_t start, uint64_t end) {
    return watch->start < end && start < watch->end;
}

// Notes that the watches on these pages have to be put up again.
static void disarm(uint64_t start, uint64_t end) {
    for (size_t i = 0; i < watches.count; i++) {
        if (!overlaps(&watches.items[i], start, end)) continue;
        watches.items[i].armed = all_armed = false;
    }
}

static Watch watch_for(const Work *work, const Touch *touch) {
    const Allocation *allocation = touch->allocation;
    Watch watch = {work, allocation, page_down(touch_start(touch)),
                   page_up(touch_start(touch) + touch->size), .writes = touch->how != TOUCH_READ};
    if (allocation->shares_pages) {
        // The other data on its first and last pages may be the simulator's own.
        watch.start = MAX(watch.start, page_up(allocation->address));
        watch.end = MIN(watch.end, page_down(allocation->address + allocation->size));
    }
    if (allocation->flags & cudaHostRegisterReadOnly) watch.end = watch.start;
    return watch;
}

static void add_or_widen(Watch watch, size_t first_of_work) {
    for (size_t i = first_of_work; i < watches.count; i++) {
        Watch *known = &watches.items[i];
        if (known->allocation != watch.allocation || known->writes != watch.writes) continue;
        known->start = MIN(known->start, watch.start);
        known->end = MAX(known->end, watch.end);
        return;
    }
    LIST_PUSH(watches, watch);
    all_armed = false;
}

static bool is_forbidden_to_host(const Work *work, const Touch *touch) {
    if (work->signals_host) return false;
    return touch->how != TOUCH_ATOMIC || !work->shares_atomics_with_host;
}

void pages_watch(const Work *work) {
    size_t first = watches.count;
    for (size_t i = 0; i < work->touches.count; i++) {
        const Touch *touch = &work->touches.items[i];
        if (!host_can_touch(touch->allocation) || !is_forbidden_to_host(work, touch)) continue;
        Watch watch = watch_for(work, touch);
        if (watch.start < watch.end) add_or_widen(watch, first);
    }
}

void pages_unwatch(const Work *work) {
    for (size_t i = watches.count; i--;) {
        Watch watch = watches.items[i];
        if (watch.work != work) continue;
        watches.items[i] = watches.items[--watches.count];
        os_protect(watch.start, watch.end, PAGES_OPEN);
        disarm(watch.start, watch.end);
    }
}

bool pages_are_watched(void) {
    return __atomic_load_n(&watches.count, __ATOMIC_RELAXED) > 0;
}

bool pages_open(uint64_t address, size_t size) {
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    for (size_t i = 0; i < watches.count; i++) {
        const Watch *watch = &watches.items[i];
        if (!overlaps(watch, address, address + size)) continue;
        start = MIN(start, MAX(watch->start, page_down(address)));
        end = MAX(end, MIN(watch->end, page_up(address + size)));
    }
    if (start >= end) return false;
    os_protect(start, end, PAGES_OPEN);
    disarm(start, end);
    return true;
}

// Where watches share a page the stricter must win, so those of writes go up last.
static void arm_those_that(bool write) {
    Watch done = {0}; // a loop of launches leaves many watches on the same pages
    for (size_t i = 0; i < watches.count; i++) {
        Watch *watch = &watches.items[i];
        if (watch->armed || watch->writes != write) continue;
        watch->armed = true;
        if (watch->start == done.start && watch->end == done.end) continue;
        done = *watch;
        os_protect(watch->start, watch->end, write ? PAGES_CLOSED : PAGES_READ_ONLY);
        for (size_t j = 0; !write && j < watches.count; j++) {
            Watch *other = &watches.items[j];
            if (other->writes && overlaps(other, watch->start, watch->end)) other->armed = false;
        }
    }
}

void pages_close(void) {
    if (all_armed) return;
    arm_those_that(false);
    arm_those_that(true);
    all_armed = true;
    readable_page = 0;
}

typedef void Reporter(const Work *work, const Touch *touch, uint64_t address);

void pages_note_idle_wait(SourceLine at) {
    idle_wait_at = at;
}

static void advise_waiting(Finding *finding, const Work *work) {
    if (idle_wait_at.file && idle_wait_at.line > work->at.line) {
        finding_point_at(finding, idle_wait_at, "waits before the event is recorded");
        text_add(&finding->cause, "An event that has not been recorded is not waited for. Call "
                                  "cudaEventRecord after the work, and then cudaEventSynchronize.");
        return;
    }
    text_add(&finding->cause,
             "%s returns before the work is done. Wait first, with %s or an event.",
             work->kind == WORK_KERNEL ? "A launch" : "An asynchronous call",
             work->stream ? "cudaStreamSynchronize" : "cudaDeviceSynchronize");
}

static void report_access(const Work *work, const Touch *touch, uint64_t address) {
    SourceLine at = origin_of_caller();
    Finding *finding = host_error(FINDING_UNSYNCHRONIZED, at);
    if (!finding) return;
    finding_point_at(finding, work->at, "not waited for");
    text_add(&finding->message, "the host %s byte %s of %s while ",
             touch->how == TOUCH_READ ? "overwrites" : "uses",
             SIZE(address - touch->allocation->address), described(touch->allocation).chars);
    work_describe(&finding->message, work);
    text_add(&finding->message, ", which %s it, may still be running", touch_verb(touch));
    advise_waiting(finding, work);
}

// The access is in no line of the program, so the finding stands at the work.
static void report_result(const Work *work, const Touch *touch, uint64_t address) {
    (void)address;
    Finding *finding = host_error(FINDING_UNSYNCHRONIZED, work->at);
    if (!finding) return;
    text_add(&finding->message, "the function returns while ");
    work_describe(&finding->message, work);
    text_add(&finding->message, " may still be writing %s, which its caller reads next",
             described(touch->allocation).chars);
    advise_waiting(finding, work);
}

// Reports the operation that this access collides with, and returns it; else NULL.
static const Work *report_collision(uint64_t address, size_t size, bool is_store,
                                    Reporter *report) {
    for (size_t i = watches.count; i--;) {
        const Watch *watch = &watches.items[i];
        if (!overlaps(watch, address, address + size) || !(watch->writes || is_store)) continue;
        for (size_t j = 0; j < watch->work->touches.count; j++) {
            const Touch *touch = &watch->work->touches.items[j];
            uint64_t first = MAX(address, touch_start(touch));
            if (first >= MIN(address + size, touch_start(touch) + touch->size)) continue;
            if (touch->how == TOUCH_READ && !is_store) continue;
            if (!is_forbidden_to_host(watch->work, touch)) continue;
            report(watch->work, touch, first);
            return watch->work;
        }
    }
    return NULL;
}

void pages_judge_range(uint64_t address, size_t size, bool is_store) {
    report_collision(address, size, is_store, report_access);
}

// A sample leaves the result's values in doubt, but not whether the host waited for them.
void pages_judge_result(uint64_t address, size_t size) {
    bool in_doubt = findings_are_doubted();
    findings_doubt(false);
    report_collision(address, size, false, report_result);
    findings_doubt(in_doubt);
}

static bool is_watched(uint64_t address) {
    for (size_t i = 0; i < watches.count; i++) {
        if (overlaps(&watches.items[i], address, address + 1)) return true;
    }
    return false;
}

// A signal does not say portably whether the access was a load or a store. So the page is first
// made readable: an instruction that faults again is a store.
static void judge_access(Signal caught) {
    uint64_t address = caught.address;
    uint64_t page = page_down(address);
    bool is_store = readable_page == page;
    const Work *culprit = report_collision(address, 1, is_store, report_access);
    if (culprit) {
        pages_unwatch(culprit);
        return;
    }
    os_protect(page, page + os_page_size(), is_store ? PAGES_OPEN : PAGES_READ_ONLY);
    disarm(page, page + os_page_size());
    readable_page = page;
    if (steps_left > 0 && !stepping) {
        steps_left--;
        stepping = os_single_step(caught, true);
    }
}

bool pages_take_fault(Signal caught) {
    uint64_t address = caught.address;
    const Allocation *allocation = allocation_near(address);
    if (!allocation && is_watched(address)) { // beside registered memory, on the same page
        judge_access(caught);
        return true;
    }
    if (!allocation || allocation->freed || !host_can_touch(allocation)) return false;
    if (!is_watched(address)) {
        // Another thread may have taken the watch down since the fault. That can be so only once.
        static _Thread_local uint64_t retried;
        bool first_time = retried != address;
        retried = address;
        return first_time;
    }
    if (call_name())
        pages_open(page_down(allocation->base),
                   page_up(allocation->address + allocation->size) - page_down(allocation->base));
    else
        judge_access(caught);
    return true;
}

bool pages_take_trap(Signal caught) {
    if (!stepping) return false;
    stepping = os_single_step(caught, false);
    pages_close();
    return true;
}
