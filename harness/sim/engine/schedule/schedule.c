// A GPU starts blocks by their numbers, as many at once as fit, and those then run in any order.
// Kernels that wait for earlier blocks rely on that. So a seeded order moves blocks only within a
// window of that many: all that a block may wait for can always start beside it.
//
// A launch with a budget keeps to that order for as long as all of it looks like fitting. After
// that it runs a sample of the rest. To the kernel, the other blocks are merely late.
#include "sim/engine/schedule/schedule.h"

#include "base/random.h"

enum {
    ENDS = 2,            // the first block and the last,
    FEWEST_CHOSEN = 4,   // with one for L1 and one for L2,
    TELLING_CHOSEN = 10, // or with a neighbour on each axis,
    LONG_BLOCKS = 4,     // unless that takes this many budgets
    LEAST_SAMPLE = 2,    // of the others
    LONG_GRID = 64
};

static uint64_t common_factor(uint64_t a, uint64_t b) {
    return b ? common_factor(b, a % b) : a;
}

Shuffle shuffle_by(uint64_t count, uint64_t step, uint64_t start) {
    while (common_factor(step, count) != 1) step++;
    return (Shuffle){count, step, start};
}

Shuffle shuffle_seeded(uint64_t count, uint64_t seed, uint64_t salt) {
    if (!seed || count < 2) return (Shuffle){MAX(count, 1), 1, 0};
    if (seed == 1) return (Shuffle){count, count - 1, count - 1};
    uint64_t state = random_next(&seed) + salt, step = random_next(&state) % count;
    return shuffle_by(count, step, 1 + random_next(&state) % (count - 1));
}

uint64_t shuffled(Shuffle shuffle, uint64_t i) {
    __extension__ unsigned __int128 place = (unsigned __int128)i * shuffle.step + shuffle.start;
    return (uint64_t)(place % shuffle.count);
}

static uint64_t window_size(const Launch *launch) {
    return MAX(launch->resident_blocks, 1);
}

static uint64_t block_in_order(const Launch *launch, uint64_t turn) {
    if (!launch->schedule.seed) return turn;
    uint64_t first = turn - turn % window_size(launch),
             count = MIN(window_size(launch), block_count(launch) - first);
    return first + shuffled(shuffle_seeded(count, launch->schedule.seed, first), turn - first);
}

uint64_t block_at_turn(const Worker *worker, uint64_t turn) {
    const Sample *sample = &worker->sample;
    return sample->first_turn && turn >= sample->first_turn
               ? sample->blocks.items[turn - sample->first_turn]
               : block_in_order(worker->launch, turn);
}

static bool ran_before_sample(const Worker *worker, uint64_t number) {
    uint64_t size = window_size(worker->launch), end = worker->sample.first_turn,
             window = end - end % size;
    if (number < window || number >= window + size) return number < window;
    for (uint64_t turn = window; turn < end; turn++) {
        if (block_in_order(worker->launch, turn) == number) return true;
    }
    return false;
}

static bool will_not_fit(const Worker *worker) {
    uint64_t budget = worker->launch->schedule.budget, total = block_count(worker->launch);
    if (!budget || worker->started == worker->running) return false;
    double each = (double)worker->instructions / (double)worker->started;
    return each * (double)total > (double)budget || total > most_turns(worker);
}

// What has run so far stands for itself alone. The first and last blocks are often unlike the rest.
static void begin_scaling(Worker *worker) {
    size_t size = worker->code->step_count * sizeof(StepTally);
    worker->sample.exact_blocks = worker->started;
    worker->sample.exact_tallies = memcpy(alloc_resize(NULL, size, 1), worker->tallies, size);
    NOTIFY(worker, on_sampling, worker);
}

static bool ran_as_chosen(const Sample *sample, size_t count, uint64_t number) {
    for (size_t i = 0; i < count; i++)
        if (sample->chosen.items[i].number == number) return true;
    return false;
}

static ChosenBlocks ends_and_neighbours(uint64_t count) {
    ChosenBlocks chosen = {0};
    uint64_t numbers[] = {0, count - 1, 1, count - 2};
    for (size_t i = 0; i < (count < LONG_GRID ? ENDS : COUNT_OF(numbers)); i++)
        LIST_PUSH(chosen, (ChosenBlock){numbers[i], AT_AN_END, (uint32_t)i});
    return chosen;
}

// The first and the last block. Then their neighbours, or for a profile those that the time model
// follows, with up to half of the budget. Some must be left over to stand for the rest.
static bool take_chosen(Worker *worker, uint64_t budget, uint64_t *number) {
    Sample *sample = &worker->sample;
    const Launch *launch = worker->launch;
    if (!sample->chosen.count)
        sample->chosen = launch->is_profiled ? choose_blocks(launch->grid, true)
                                             : ends_and_neighbours(block_count(launch));
    uint64_t spent = worker->instructions - sample->instructions_before,
             allowed = budget - MIN(budget, sample->instructions_before);
    size_t least = spent < LONG_BLOCKS * allowed ? TELLING_CHOSEN : FEWEST_CHOSEN;
    if (!launch->is_profiled) least = ENDS;
    while (!sample->exact_blocks && sample->chosen_run < sample->chosen.count &&
           (sample->chosen_run < least || 2 * spent < allowed)) {
        size_t earlier = sample->chosen_run++;
        *number = sample->chosen.items[earlier].number;
        if (!ran_before_sample(worker, *number) && !ran_as_chosen(sample, earlier, *number))
            return true;
    }
    return false;
}

static bool extend_sample(Worker *worker) {
    Sample *sample = &worker->sample;
    const BlockSchedule *schedule = &worker->launch->schedule;
    uint64_t number, budget = schedule->budget;
    if (schedule->sample) budget = sample->instructions_before + schedule->sample;
    bool has_enough =
        sample->exact_blocks && worker->started >= sample->exact_blocks + LEAST_SAMPLE;
    if (worker->running || worker->started == most_turns(worker) ||
        (has_enough && worker->instructions >= budget))
        return false;
    if (!take_chosen(worker, budget, &number)) {
        do number = sampled_block(worker->launch->grid, sample->drawn++);
        while (ran_before_sample(worker, number) ||
               ran_as_chosen(sample, sample->chosen_run, number));
        if (!sample->exact_blocks) begin_scaling(worker);
    }
    LIST_PUSH(sample->blocks, number);
    return true;
}

bool schedule_next(Worker *worker) {
    if (worker->started == worker->end_turn) return false;
    if (!worker->sample.first_turn && will_not_fit(worker)) {
        worker->sample.first_turn = worker->started;
        worker->sample.instructions_before = worker->instructions;
    }
    return !worker->sample.first_turn || extend_sample(worker);
}
