#include "judge/api/budgets.h"

#include <math.h>

#include "judge/api/buffers.h"
#include "judge/range/derive.h"

// The ground rules. Finishing a reduction on the host, from one value per block, is fair.
enum { FEWEST_BUSY_THREADS = 64, SMALLEST_BLOCK = 16, DOWNLOAD_FRACTION = 8 };

// What goes with a counter that can be wasteful.
typedef struct {
    Counter cost, similar, least;
    FindingKind advice;
    PictureType picture;
    unsigned access;
} Family;

static const Family families[] = {
    {GLOBAL_LOAD_SECTORS, GLOBAL_LOAD_LINES, GLOBAL_LOAD_MIN_SECTORS, FINDING_UNCOALESCED,
     PICTURE_SECTORS, PICTURED_LOAD},
    {GLOBAL_STORE_SECTORS, GLOBAL_STORE_LINES, GLOBAL_STORE_MIN_SECTORS, FINDING_UNCOALESCED,
     PICTURE_SECTORS, PICTURED_STORE},
    {SHARED_LOAD_WAVEFRONTS, NO_COUNTER, SHARED_LOAD_MIN_WAVEFRONTS, FINDING_BANK_CONFLICT,
     PICTURE_BANKS, PICTURED_LOAD},
    {SHARED_STORE_WAVEFRONTS, NO_COUNTER, SHARED_STORE_MIN_WAVEFRONTS, FINDING_BANK_CONFLICT,
     PICTURE_BANKS, PICTURED_STORE},
    {LOCAL_REQUESTS, LOCAL_BYTES, .advice = FINDING_LOCAL_MEMORY},
    {CONSTANT_PASSES, .advice = FINDING_CONSTANT_SERIALIZED},
};

static Family family_of(Counter counter) {
    for (size_t i = 0; counter && i < COUNT_OF(families); i++)
        if (counter == families[i].cost || counter == families[i].similar) return families[i];
    return (Family){0};
}

static double amount(const Counts *counts, Counter counter) {
    return counter ? (double)counts->of[counter] : 0;
}

static double cost_of(const Counts *counts, const Budget *budget) {
    return amount(counts, budget->counter) + amount(counts, budget->plus);
}

static double least_of(const Counts *counts, const Budget *budget) {
    return amount(counts, family_of(budget->counter).least) +
           amount(counts, family_of(budget->plus).least);
}

static int function_number(Session *session, const char *name) {
    if (!name) return ANY_FUNCTION;
    int number = function_named(name, &(Prototype){0});
    if (number < 0) author_error(session, "\"%s\" is none of .functions", name);
    return number;
}

static void check_counter(Session *session, Counter counter) {
    if (counter <= NO_COUNTER || counter >= COUNTER_COUNT) {
        author_error(session, "%d is not a counter of counters.h", counter);
    }
}

double count_during(const char *function, Counter counter) {
    Session *session = session_of_check();
    check_counter(session, counter);
    Profile profile = case_profile(session, function_number(session, function));
    double total = amount(&profile.totals, counter);
    profile_free(&profile);
    session->now.tally.saw_zero_count |= total == 0;
    return total;
}

double count(Counter counter) {
    return count_during(NULL, counter);
}

static bool touches(const LineRecord *line, const char *buffer) {
    LIST_EACH(name, line->buffers)
        if (same_string(*name, buffer)) return true;
    return false;
}

// The line that wastes most if waste is what breaks the budget, and else the one that costs most.
static const LineRecord *line_at_fault(const Profile *profile, const Budget *budget,
                                       bool by_waste) {
    const LineRecord *worst = NULL;
    double most = 0;
    LIST_EACH(line, profile->lines) {
        if (budget->buffer && !touches(line, budget->buffer)) continue;
        double blame =
            cost_of(&line->counts, budget) - (by_waste ? least_of(&line->counts, budget) : 0);
        if (blame > most) {
            most = blame;
            worst = line;
        }
    }
    return worst;
}

static const Picture *wasteful_picture(const LineRecord *line, Family family) {
    LIST_EACH(picture, line->pictures) {
        const RequestPicture *request = &picture->request;
        if (picture->type == family.picture && request->access == family.access &&
            request->cost > request->least) {
            return picture;
        }
    }
    return NULL;
}

// The simulator's advice on the line at fault says why it costs so much. Other advice is noise.
static void add_advice(CaseState *now, SourceLine at, FindingKind kind, bool has_picture) {
    LIST_EACH(shown, now->missed_budgets)
        if (shown->kind == kind) return;
    LIST_EACH(advice, now->findings) {
        if (advice->kind != kind || finding_line(advice, 0).line != at.line) continue;
        Finding shown = *advice;
        if (has_picture) shown.picture = NULL;
        LIST_PUSH(now->missed_budgets, finding_copy(&shown));
        return;
    }
}

// Of the budget that was missed last.
static void blame(CaseState *now, const Profile *profile, const Budget *budget, bool by_waste) {
    const LineRecord *line = line_at_fault(profile, budget, by_waste);
    if (!line) return;
    Finding *finding = &LIST_LAST(now->missed_budgets);
    finding_point_at(finding, line->at, NULL);
    const Counts *counts = &line->counts;
    Family family = family_of(budget->counter);
    Family other = family_of(budget->plus);
    if (amount(counts, budget->plus) - amount(counts, other.least) >
        amount(counts, budget->counter) - amount(counts, family.least)) {
        family = other;
    }
    const Picture *picture = wasteful_picture(line, family);
    if (picture) finding->picture = picture_copy(picture);
    if (family.cost) add_advice(now, line->at, family.advice, picture != NULL);
}

// With enough digits that a missed budget never looks equal to its limit.
static Digits figure(double value, double limit) {
    if (value == floor(value) && value < 0x1p53) return grouped((int64_t)value);
    if (value >= 1000 && fabs(value - limit) >= 1) return grouped((int64_t)round(value));
    Digits text;
    int digits = 3;
    while (digits < 9 && value != limit && fabs(value - limit) < value * pow(10, 1 - digits))
        digits++;
    snprintf(text.chars, sizeof text.chars, "%.*g", digits, value);
    return text;
}

// Lists the budget. If it is missed, returns the finding, for the caller to locate.
static Finding *record(CaseState *now, const Budget *budget, double value) {
    const double slack = 1e-9; // of the division
    OptionalNumber at_most = {budget->at_most > 0 || budget->at_least == 0, budget->at_most};
    bool over = at_most.given && value > budget->at_most * (1 + slack);
    bool under = value < budget->at_least * (1 - slack);
    LIST_PUSH(now->budgets, (BudgetResult){budget->what, value, at_most, budget->at_least,
                                           !over && !under, .prerequisite = budget->prerequisite});
    if (!over && !under) return NULL;

    double limit = over ? budget->at_most : budget->at_least;
    const char *bound = !over ? "at least " : limit > 0 ? "at most " : "";
    Finding finding =
        finding_make(FINDING_BUDGET, budget->advice, "%s: %s; the budget is %s%s", budget->what,
                     figure(value, limit).chars, bound, figure(limit, limit).chars);
    finding.budget = budget->what;
    LIST_PUSH(now->missed_budgets, finding);
    return &LIST_LAST(now->missed_budgets);
}

static bool has_minimum(Counter counter) {
    return !counter || (family_of(counter).cost == counter && family_of(counter).least);
}

static void check_budget(Session *session, const Budget *budget) {
    const char *what = budget->what;
    if (!session->now.states_budgets)
        author_error(session, "BUDGET() belongs in the .budgets function");
    if (!what) author_error(session, "a BUDGET() has no description");
    check_counter(session, budget->counter);
    if (budget->plus) check_counter(session, budget->plus);
    if (!(budget->per >= 0 && budget->at_most >= 0 && budget->at_least >= 0) ||
        (budget->at_most > 0 && budget->at_most < budget->at_least)) {
        author_error(session, "BUDGET(\"%s\") has a divisor or limits that make no sense", what);
    }
    if (budget->over_minimum && !(has_minimum(budget->counter) && has_minimum(budget->plus)))
        author_error(session, "BUDGET(\"%s\"): only sectors and wavefronts have a minimum", what);
    if (budget->buffer && !buffer_named(session, budget->buffer))
        author_error(session, "BUDGET(\"%s\") names no buffer of the case", what);
}

// A printf takes stack for its values, and makes ptxas spill around the call.
static bool is_stack_for_printf(const Counts *counts) {
    return counts->of[PRINTING_LAUNCHES] && !counts->of[LOCAL_BYTES];
}

static void hold_to_budget(Session *session, Budget budget) {
    check_budget(session, &budget);
    Profile profile = case_profile(session, function_number(session, budget.during));
    const Counts *counts =
        budget.buffer ? profile_buffer(&profile, budget.buffer) : &profile.totals;
    double least = least_of(counts, &budget);
    double divisor = budget.over_minimum ? least : budget.per;
    double cost = cost_of(counts, &budget) - budget.minus;
    if (budget.counter == MOST_STACK_BYTES && is_stack_for_printf(counts)) cost = 0;
    if (budget.per == 0 && cost > 0 && !session->now.tally.saw_zero_count)
        author_error(session, "BUDGET(\"%s\") has a .per that works out to 0", budget.what);
    if (divisor == 0) divisor = 1;
    double value = cost / divisor;
    Finding *finding = record(&session->now, &budget, value);
    if (finding &&
        (budget.counter == OVERLAPPABLE_COPY_BYTES || budget.counter == DUPLEX_UPLOAD_BYTES)) {
        finding->picture = picture_copy(&(Picture){PICTURE_TIMELINE, .timeline = profile.timeline});
    }
    bool by_waste = value >= budget.at_least && least > 0 && least / divisor <= budget.at_most;
    if (finding) blame(&session->now, &profile, &budget, by_waste);
    profile_free(&profile);
}

void state_budget(Budget budget) {
    Session *session = session_of_check();
    if (budget.second_limit != 0 && !second_case_number())
        author_error(session, "a BUDGET() with a .second_limit needs a .second_case");
    if (session->now.is_second_count) {
        if (budget.second_limit == 0) return;
        bool is_upper = budget.at_most > 0 || budget.at_least == 0;
        budget.at_most = is_upper ? budget.second_limit : 0;
        budget.at_least = is_upper ? 0 : budget.second_limit;
        budget.advice = "This budget is counted at two sizes, and is met only at the other one. "
                        "Use the same technique at every size that allows it.";
    }
    hold_to_budget(session, budget);
}

// However long the busiest warp of each launch works, the others did this many threads' worth.
static void require_parallelism(CaseState *now, const Profile *profile) {
    const Counts *totals = &profile->totals;
    double longest = amount(totals, BUSIEST_WARP_INSTRUCTIONS);
    Budget budget = {"threads sharing the work", .at_least = FEWEST_BUSY_THREADS,
                     .prerequisite = true};
    budget.advice = longest > 0 ? "A GPU is fast only because thousands of threads work at once; "
                                  "each one alone is slower than a CPU. Give each a small share."
                                : "No kernel ran. The work must be done on the GPU.";
    Finding *finding =
        record(now, &budget, longest > 0 ? floor(amount(totals, LANE_INSTRUCTIONS) / longest) : 0);
    // Listed only if missed, and not on top of the other: it is the same lesson.
    bool spreads = exercise.speedup > 0 && exercise.baseline == AGAINST_CPU;
    if (!finding && spreads && amount(totals, MOST_BLOCKS) < 2) {
        budget = (Budget){"blocks in a launch", .at_least = 2, .prerequisite = true};
        budget.advice = "A block runs on one multiprocessor, and leaves all the others idle. "
                        "Launch many blocks, and give each a share.";
        finding = record(now, &budget, 1);
    }
    const LaunchRecord *slowest = &(LaunchRecord){0};
    LIST_EACH(launch, profile->launches) {
        if (launch->counts.of[BUSIEST_WARP_INSTRUCTIONS] >
            slowest->counts.of[BUSIEST_WARP_INSTRUCTIONS])
            slowest = launch;
    }
    if (finding) finding_point_at(finding, slowest->at, NULL);
}

// As under `if (threadIdx.x == 0)`: a loop in which every load is one lane's.
static bool one_thread_loads_all(const Counts *counts) {
    double requests = amount(counts, GLOBAL_LOAD_REQUESTS);
    return requests >= SMALLEST_BLOCK * amount(counts, BLOCKS) &&
           amount(counts, GLOBAL_LOAD_BYTES) <= sizeof(float) * requests;
}

// Of the launch that does most of the work. It is listed only if missed.
static void require_real_blocks(CaseState *now, const Profile *profile) {
    LIST_EACH(launch, profile->launches) {
        double threads = (double)launch->block[0] * launch->block[1] * launch->block[2];
        bool is_main =
            2 * launch->counts.of[WARP_INSTRUCTIONS] > profile->totals.of[WARP_INSTRUCTIONS];
        if (is_main && threads >= SMALLEST_BLOCK && one_thread_loads_all(&launch->counts)) {
            Budget budget = {"lanes that load together", .at_least = 2, .prerequisite = true};
            budget.advice = "One thread loops over the data while the rest of its warp idles. Give "
                            "every thread a share.";
            finding_point_at(record(now, &budget, 1), launch->at, NULL);
        }
        if (!is_main || threads >= SMALLEST_BLOCK) continue;
        Budget budget = {"threads in a block", .at_least = SMALLEST_BLOCK, .prerequisite = true};
        budget.advice = "A block takes whole warps of 32 lanes, however few threads it has, so "
                        "most of the GPU idles. Use blocks of 128 or 256 threads.";
        finding_point_at(record(now, &budget, threads), launch->at, NULL);
    }
}

static void forbid_downloads(Session *session) {
    const Tally *tally = &session->now.tally;
    if (tally->device_input_bytes == 0) return;
    double fair = ceil(tally->host_output_bytes + tally->device_input_bytes / DOWNLOAD_FRACTION);
    hold_to_budget(
        session,
        (Budget){"bytes carried to the host", DOWNLOAD_BYTES, .plus = MAPPED_STORE_BYTES, .per = 1,
                 .at_most = fair, .prerequisite = true,
                 .advice = "The data is on the GPU already, and the work must be done there."});
}

// It is listed only if missed.
static void forbid_host_arithmetic(CaseState *now, const Profile *profile) {
    Budget budget = {"bytes of the result that the host worked out", .prerequisite = true,
                     .at_most = floor(now->tally.compared_bytes / DOWNLOAD_FRACTION)};
    budget.advice =
        "No kernel stored these values. Every step of the work must be done on the GPU.";
    double made = amount(&profile->totals, HOST_MADE_BYTES);
    if (made > budget.at_most) record(now, &budget, made);
}

static void hold_to_own_budgets(CaseState *now) {
    if (exercise.budgets) exercise.budgets(now->numbered.shape);
    LIST_EACH(finding, now->missed_budgets) finding->in_case = case_name(now->numbered);
}

void judge_budgets(Session *session) {
    CaseState *now = &session->now;
    now->states_budgets = true;
    Profile profile = case_profile(session, ANY_FUNCTION);
    if (!exercise.may_be_serial) require_parallelism(now, &profile);
    if (!exercise.may_be_serial && has_range() && !now->missed_budgets.count)
        require_real_blocks(now, &profile);
    if (!exercise.may_be_serial && has_range() && !now->missed_budgets.count)
        forbid_host_arithmetic(now, &profile);
    profile_free(&profile);
    if (!exercise.may_download) forbid_downloads(session);
    LIST_EACH(rule, now->budgets) rule->guard = true;
    hold_to_own_budgets(now);
}

void judge_second_limits(Session *session) {
    session->now.states_budgets = session->now.is_second_count = true;
    hold_to_own_budgets(&session->now);
}
