// L1, by following one multiprocessor. Its resident warps take turns, each with one round of its
// loop, and a block that ends gives its place to the next.
//
// A line takes 128 bytes of the cache however few of its sectors have come in, and leaves when the
// cache has been filled anew. Stores and atomics go straight on to L2.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/observers/costs/cost_rules.h"
#include "sim/timing/caches.h"
#include "sim/timing/line_table.h"

enum { MOST_JOINED_LINES = 4, LONGEST_TURN = 32 };
enum { MOST_LINES_KNOWN = 4096 }; // of those that have left, or the table outgrows the CPU's cache

typedef struct {
    const BlockTrace *block; // NULL while the place is empty
    double weight;           // how many of the multiprocessor's blocks it stands for
    size_t next[MAX_WARPS];
    uint32_t requests[MAX_WARPS], waits[MAX_WARPS];
} Place;

typedef struct {
    bool skips_l1, stores;
    uint32_t barriers_before;
} SiteFacts;

typedef struct {
    Traffic *traffic;
    SiteFacts *facts; // by site
    LineTable l1, l2;
    double lines_held, lines_filled;
    double l2_clock, l2_crowd; // bytes into L2 so far; how many blocks run for each that we follow
    double waits, leaders_waits; // for L2; and if each warp had those of its block's leader
    uint32_t round;
    uint16_t turn; // of one warp in one round
} Replay;

// What a request must wait for: L2, or only an earlier request of its own warp.
typedef struct {
    bool for_l2, for_own;
} Wait;

// Returns the sectors that it lacked.
static unsigned look_up(Replay *replay, uint64_t line, unsigned sectors, Wait *wait) {
    if (replay->l1.count > MOST_LINES_KNOWN + 2 * (size_t)replay->lines_held)
        line_table_forget(&replay->l1, replay->lines_filled - replay->lines_held);
    LineEntry *entry = line_table_entry(&replay->l1, line);
    if (!entry->sectors || replay->lines_filled - entry->stamp >= replay->lines_held) {
        entry->sectors = 0;
        entry->stamp = ++replay->lines_filled;
    }
    unsigned missing = sectors & ~entry->sectors;
    // A sector is still on its way if a warp has asked for it in this round.
    unsigned fresh = missing | (entry->owner == replay->round ? entry->fresh : 0);
    unsigned awaited = entry->waiter == replay->turn ? entry->awaited : 0;
    wait->for_l2 |= missing || sectors & fresh & ~awaited;
    wait->for_own |= sectors & fresh & awaited;
    *entry = (LineEntry){entry->key,       {entry->stamp},           replay->round,
                         replay->turn,     entry->sectors | sectors, fresh,
                         awaited | sectors};
    return missing;
}

// A block that comes back to its own data finds it in L2, unless all the resident blocks together
// have brought in more than L2 holds since then.
static double bytes_lost(Replay *replay, const Place *place, const Flow *flow, uint64_t line,
                         unsigned sectors) {
    LineEntry *entry = line_table_entry(&replay->l2, 2 * line + flow->writes);
    if (entry->owner != place->block->rank) entry->sectors = 0;
    sectors = sectors_moved(sectors, flow->writes);
    const Card *card = replay->traffic->card;
    double since = replay->l2_clock - entry->stamp;
    double again = SECTOR_BYTES * lane_count(sectors & entry->sectors);
    // What is touched often must count only once in the time that L2 takes to fill.
    double bytes = SECTOR_BYTES * lane_count(sectors & ~entry->sectors) +
                   again * fmin(1, since * COPIES_OF_OWN / card->l2_bytes);
    replay->l2_clock += bytes * flow->private_share * replay->l2_crowd;
    entry->stamp = replay->l2_clock;
    entry->owner = place->block->rank;
    entry->sectors |= sectors;
    return again * (1 - share_kept(card, since, COPIES_OF_OWN));
}

static double l2_ns(const Card *card, AccessKind kind, const LineAccess *access, double sectors) {
    double bytes = SECTOR_BYTES * sectors;
    if (kind == ACCESS_READ) return MAX(card->l2_load, bytes * card->l2_read_byte);
    if (kind == ACCESS_ATOMIC) return 0; // which has a price of its own
    double ns =
        access->bytes < bytes ? sectors * card->l2_partial_sector : bytes * card->l2_write_byte;
    return MAX(card->l2_store, ns);
}

// Two narrow stores in a row to the same lines often leave L1 as one, so the second costs half.
static bool joins_last_store(const WarpTrace *warp, size_t at, const SiteFacts *facts) {
    size_t lines = 1;
    while (at + lines < warp->count && !warp->items[at + lines].wavefronts) lines++;
    if (lines > MOST_JOINED_LINES || at < lines) return false;
    const LineAccess *now = &warp->items[at], *last = now - lines;
    return last->wavefronts && last->line == now->line && last->sectors == now->sectors &&
           last->site + 1 == now->site && facts[last->site].stores &&
           facts[last->site].barriers_before == facts[now->site].barriers_before;
}

// Returns where the next request starts.
static size_t replay_request(Replay *replay, Place *place, const WarpTrace *warp, size_t at,
                             uint64_t locals) {
    const Card *card = replay->traffic->card;
    uint32_t number = warp->items[at].site;
    AccessKind kind = replay->traffic->launch->kernel->code->sites.items[number]->kind;
    SiteTraffic *site = &replay->traffic->sites[number];
    bool skips_l1 = replay->facts[number].skips_l1,
         overflows_l2 = replay->traffic->footprint * COPIES_OF_OWN > card->l2_bytes;
    double share = kind == ACCESS_WRITE && joins_last_store(warp, at, replay->facts) ? 0.5 : 1;
    Wait wait = {skips_l1, false};
    size_t end = at;
    do {
        const LineAccess *access = &warp->items[end];
        unsigned onward = access->sectors;
        if (is_local_line(access->line) || (kind == ACCESS_READ && !skips_l1)) {
            uint64_t line = access->line + (is_local_line(access->line) ? locals : 0);
            unsigned missing = look_up(replay, line, access->sectors, &wait);
            if (kind == ACCESS_READ) onward = missing;
        }
        if (!onward) continue;
        site->l2_lines += place->weight;
        site->l2_sectors += place->weight * lane_count(onward);
        site->l2_ns += place->weight * l2_ns(card, kind, access, lane_count(onward)) * share;
        site->atomic_turns += place->weight * access->turns;
        if (overflows_l2 && site->flow)
            site->lost_bytes +=
                place->weight * bytes_lost(replay, place, site->flow, access->line, onward);
    } while (++end < warp->count && !warp->items[end].wavefronts);
    double tag_passes = (double)(end - at) * card->l1_line / card->wavefront;
    site->requests += place->weight;
    site->l1_passes += place->weight * MAX(warp->items[at].wavefronts, tag_passes);
    site->l2_waits += place->weight * wait.for_l2;
    place->requests[warp - place->block->warps]++;
    place->waits[warp - place->block->warps] += wait.for_l2;
    site->own_waits += place->weight * wait.for_own;
    return end;
}

static bool ends_turn(const Replay *replay, uint32_t site, uint32_t next) {
    return next <= site ||
           replay->facts[next].barriers_before != replay->facts[site].barriers_before;
}

// Each warp goes on until its code jumps back or comes to a barrier, or it can have no more
// requests in flight. Returns whether the block has more to do.
static bool take_turns(Replay *replay, Place *place, uint64_t place_number) {
    bool has_more = false;
    for (size_t w = 0; w < place->block->warp_count; w++) {
        const WarpTrace *warp = &place->block->warps[w];
        uint64_t locals = (place_number * MAX_WARPS + w) << 32;
        size_t *at = &place->next[w];
        replay->turn++;
        for (int i = 0; i < LONGEST_TURN && *at < warp->count; i++) {
            uint32_t site = warp->items[*at].site;
            *at = replay_request(replay, place, warp, *at, locals);
            if (*at < warp->count && ends_turn(replay, site, warp->items[*at].site)) break;
        }
        has_more |= *at < warp->count;
    }
    return has_more;
}

// The warp that goes first waits for L2, and those that follow it can be no faster.
static void end_block(Replay *replay, Place *place) {
    uint32_t requests = 0, most_requests = 1, most_waits = 0;
    for (size_t w = 0; w < place->block->warp_count; w++) {
        replay->waits += place->weight * place->waits[w];
        requests += place->requests[w];
        most_requests = MAX(most_requests, place->requests[w]);
        most_waits = MAX(most_waits, place->waits[w]);
    }
    replay->leaders_waits += place->weight * requests * most_waits / most_requests;
    place->block = NULL;
}

static void replay_blocks(Replay *replay, const BlockTrace **blocks, size_t count) {
    const Traffic *traffic = replay->traffic;
    size_t place_count = MIN(count, (size_t)traffic->resident_blocks), started = 0, running;
    double all = (double)block_count(traffic->launch),
           multiprocessors = traffic->card->multiprocessors;
    replay->lines_held =
        traffic->l1_bytes / LINE_BYTES * (double)place_count / traffic->resident_blocks;
    replay->l2_crowd = fmin(all, multiprocessors * traffic->resident_blocks) / (double)place_count;
    // The first blocks find the cache empty, so it is the later ones that stand for the rest.
    size_t cold = count >= 2 * place_count ? count / 2 : 0;
    double later_weight = fmax(1, (all / multiprocessors - (double)cold) / (double)(count - cold));
    Place *places = alloc_zeroed(place_count, sizeof *places);
    do {
        replay->round++;
        running = 0;
        for (size_t i = 0; i < place_count; i++) {
            if (!places[i].block && started < count) {
                places[i] = (Place){blocks[started], .weight = started < cold ? 1 : later_weight};
                started++;
            }
            if (places[i].block && !take_turns(replay, &places[i], i))
                end_block(replay, &places[i]);
            running += places[i].block != NULL;
        }
    } while (running || started < count);
    free(places);
}

static bool skips_l1(const Instruction *in) {
    return in->opcode == OP_ATOM || in->flags & FLAG_VOLATILE || strstr(in->mnemonic, ".cg") ||
           strstr(in->mnemonic, ".cv") || in->flags & FLAG_POLLS;
}

// From the blocks that we followed to all of them. What none of those ran is taken to miss.
static void scale_to_launch(const Card *card, SiteTraffic *site, const Counts *counts) {
    const uint64_t *of = counts->of;
    double requests = (double)(of[GLOBAL_LOAD_REQUESTS] + of[GLOBAL_STORE_REQUESTS] +
                               of[GLOBAL_ATOMIC_REQUESTS] + of[LOCAL_REQUESTS]);
    if (site->requests > 0) {
        double scale = requests / site->requests;
        site->l1_passes *= scale;
        site->l2_lines *= scale;
        site->l2_sectors *= scale;
        site->l2_ns *= scale;
        site->l2_waits *= scale;
        site->own_waits *= scale;
        site->lost_bytes *= scale;
        site->atomic_turns *= scale;
    } else {
        site->l1_passes = site->l2_waits = requests;
        site->l2_lines = (double)(of[GLOBAL_LOAD_LINES] + of[GLOBAL_STORE_LINES]);
        site->l2_sectors = (double)(of[GLOBAL_LOAD_SECTORS] + of[GLOBAL_STORE_SECTORS]);
        site->l2_ns = site->l2_lines * card->l2_store;
        site->atomic_turns = (double)of[GLOBAL_ATOMICS];
    }
    site->requests = requests;
}

void replay_multiprocessor(Traffic *traffic) {
    const KernelCode *code = traffic->launch->kernel->code;
    Replay replay = {traffic, .facts = alloc_zeroed(code->sites.count + 1, sizeof(SiteFacts))};
    LIST_EACH(routine, code->routines) {
        const Step *steps = (*routine)->steps;
        for (const Step *step = steps; step < steps + (*routine)->function->code.count; step++)
            if (step->site)
                replay.facts[step->site->number] = (SiteFacts){
                    skips_l1(step->in), step->site->kind == ACCESS_WRITE, step->barriers_before};
    }
    LIST(const BlockTrace *) blocks = {0};
    LIST_EACH(block, traffic->trace->blocks)
        if (block->roles & 1 << ON_MULTIPROCESSOR) LIST_PUSH(blocks, block);
    if (blocks.count) replay_blocks(&replay, blocks.items, blocks.count);
    for (size_t i = 0; i < code->sites.count; i++)
        scale_to_launch(traffic->card, &traffic->sites[i], &traffic->trace->sites[i].counts);
    traffic->leaders_waiting = replay.waits > 0 ? fmax(1, replay.leaders_waits / replay.waits) : 1;
    free(blocks.items);
    free(replay.facts);
    line_table_free(&replay.l1);
    line_table_free(&replay.l2);
}
