#include "sim/record/findings.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

typedef struct {
    Finding finding;
    SourceLine at, other;
    int waste;
    Likeness likeness;
    LIST(int) more_lines; // of the same mistake, beyond those that the finding has room for
} Entry;

static Entry entries[MAX_FINDINGS];
static size_t entry_count;
static uint64_t dropped;
static bool in_doubt;
static SourceLine stand_in;

static _Thread_local struct {
    void (*hook)(void *);
    void *context;
} listener;

void findings_announce_to(void (*hook)(void *), void *context) {
    listener.hook = hook;
    listener.context = context;
}

void findings_stand_in(SourceLine at) {
    stand_in = at;
}

SourceLine shown_line(SourceLine at) {
    return at.file ? at : stand_in;
}

void findings_doubt(bool doubted) {
    in_doubt = doubted;
}

bool findings_are_doubted(void) {
    return in_doubt;
}

static bool is_repeat(const Entry *entry, FindingKind kind, SourceLine at, SourceLine other) {
    bool same_lines = (same_source_line(entry->at, at) && same_source_line(entry->other, other)) ||
                      (same_source_line(entry->at, other) && same_source_line(entry->other, at));
    return same_lines && entry->finding.kind == kind;
}

static bool is_alike(const Entry *entry, Likeness b, FindingKind kind, Severity severity) {
    Likeness a = entry->likeness;
    return entry->finding.kind == kind && entry->finding.severity == severity &&
           a.kernel == b.kernel &&
           ((a.memory && a.memory == b.memory) || (a.cause && a.cause == b.cause));
}

static void add_line(Entry *entry, SourceLine at) {
    Finding *finding = &entry->finding;
    LIST_EACH(known, finding->locations)
        if (same_source_line(known->at, at)) return;
    LIST_EACH(line, entry->more_lines)
        if (*line == at.line) return;
    size_t shown = finding->locations.count;
    finding_point_at(finding, at, "also here");
    if (at.file && finding->locations.count == shown && same_string(at.file, entry->at.file))
        LIST_PUSH(entry->more_lines, at.line);
}

static void mention_more_lines(Entry *entry) {
    enum { MOST_MENTIONED = 6 };
    Text *message = &entry->finding.message;
    size_t count = entry->more_lines.count;
    for (size_t i = 0; i < MIN(count, MOST_MENTIONED); i++) {
        if (!i) text_add(message, " (likewise on line%s", plural((int64_t)count));
        text_add(message, "%s %d", i ? "," : "", entry->more_lines.items[i]);
    }
    if (count) text_add(message, count > MOST_MENTIONED ? " and more)" : ")");
    free(entry->more_lines.items);
}

Finding *finding_raise(FindingKind kind, Severity severity, SourceLine at, SourceLine other) {
    return finding_raise_like((Likeness){0}, kind, severity, at, other);
}

Finding *finding_raise_like(Likeness likeness, FindingKind kind, Severity severity, SourceLine at,
                            SourceLine other) {
    if (listener.hook) listener.hook(listener.context);
    if (in_doubt && severity != SEVERITY_ADVICE && kind != FINDING_UNSUPPORTED) return NULL;
    at = shown_line(at);
    for (size_t i = 0; i < entry_count; i++) {
        if (!is_repeat(&entries[i], kind, at, other)) continue;
        entries[i].finding.count++;
        return NULL;
    }
    for (Entry *entry = entries; entry < entries + entry_count; entry++) {
        if (!is_alike(entry, likeness, kind, severity)) continue;
        entry->finding.count++;
        add_line(entry, at);
        add_line(entry, other);
        return NULL;
    }
    // Half of the list is kept for errors, so that advice never crowds one out.
    if (entry_count >= (severity == SEVERITY_ERROR ? MAX_FINDINGS : MAX_FINDINGS / 2)) {
        dropped++;
        return NULL;
    }
    Entry *entry = &entries[entry_count++];
    *entry =
        (Entry){{.kind = kind, .severity = severity, .count = 1}, at, other, .likeness = likeness};
    finding_point_at(&entry->finding, at, NULL);
    finding_point_at(&entry->finding, other, NULL);
    return &entry->finding;
}

void finding_submit(Finding finding) {
    Finding *raised =
        finding_raise(finding.kind, finding.severity, finding_line(&finding, 0), (SourceLine){0});
    if (raised) finding_free(raised);
    if (raised)
        *raised = finding;
    else
        finding_free(&finding);
}

Finding *finding_raise_worst(FindingKind kind, SourceLine at, int waste, uint64_t times) {
    at = shown_line(at);
    finding_raise(kind, SEVERITY_ADVICE, at, (SourceLine){0});
    for (Entry *entry = entries; entry < entries + entry_count; entry++) {
        Finding *finding = &entry->finding;
        if (!is_repeat(entry, kind, at, (SourceLine){0})) continue;
        bool is_first = finding->count == 1;
        finding->count += MAX(times, 1) - 1;
        if (!is_first && waste <= entry->waste) return NULL;
        entry->waste = waste;
        text_free(&finding->message);
        text_free(&finding->cause);
        picture_free(finding->picture);
        finding->picture = NULL;
        return finding;
    }
    return NULL;
}

void finding_withdraw(FindingKind kind, Severity severity, SourceLine at) {
    for (Entry *entry = entries; entry < entries + entry_count; entry++) {
        if (!is_repeat(entry, kind, at, (SourceLine){0}) || entry->finding.severity != severity)
            continue;
        finding_free(&entry->finding);
        free(entry->more_lines.items);
        memmove(entry, entry + 1, (size_t)(entries + --entry_count - entry) * sizeof *entry);
        return;
    }
}

void finding_label(Finding *finding, const char *at, const char *other) {
    if (finding->locations.count > 0) finding->locations.items[0].label = at;
    if (finding->locations.count > 1) finding->locations.items[1].label = other;
}

bool findings_have_error(FindingKind kind) {
    for (const Entry *entry = entries; entry < entries + entry_count; entry++)
        if (entry->finding.kind == kind && entry->finding.severity == SEVERITY_ERROR) return true;
    return false;
}

Finding *finding_at(size_t index) {
    return index < entry_count ? &entries[index].finding : NULL;
}

size_t finding_count(void) {
    return entry_count;
}

Findings findings_take(void) {
    Findings list = {0};
    for (size_t i = 0; i < entry_count; i++) {
        mention_more_lines(&entries[i]);
        LIST_PUSH(list, entries[i].finding);
    }
    if (dropped) {
        LIST_PUSH(list, finding_make(FINDING_TOO_MANY_FINDINGS,
                                     "Fix these and run again to see the rest.",
                                     "only the first %zu findings are kept", entry_count));
        LIST_LAST(list).count = dropped;
    }
    entry_count = dropped = 0;
    return list;
}
