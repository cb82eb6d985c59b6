// The terminal views and the page's data, from results written out by hand and made up at random.
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/random.h"
#include "base/utf8.h"
#include "base/words.h"
#include "report/characters.h"
#include "report/report.h"
#include "report/values.h"
#include "tests/unit/unit.h"

static char *read_sample(const char *path) {
    if (same_string(path, "a.cu")) return copy_string("one();\n    two();\r\n\tthree(\033[2J);\n");
    if (same_string(path, "b.h")) return copy_string("helper(); // </script>");
    return NULL;
}

static const View unicode_view = {{.unicode = true}, read_sample};

// JSON with ' for ", which needs no escapes in C.
static Json *parse(const char *text) {
    char *chars = copy_string(text);
    for (char *quote = chars; (quote = strchr(quote, '\''));) *quote = '"';
    Json *json = json_parse(chars);
    free(chars);
    CU_ASSERT_PTR_NOT_NULL(json);
    return json;
}

static Text shown; // the last report drawn

static void draw(const View *view, const Json *result, bool with_page) {
    CheckResult check;
    RunResult run;
    schema_from_json(&check_result_schema, &check, result);
    schema_from_json(&run_result_schema, &run, result);
    bool is_check = check.exercises.count > 0;
    text_free(&shown);
    LIST_EACH(verdict, check.exercises)
        report_exercise(&shown, view, &check, verdict, check.exercises.count == 1);
    if (is_check)
        report_summary(&shown, view, &check);
    else
        report_run(&shown, view, &run);
    if (with_page)
        report_page(&shown, read_sample, "</title>", is_check ? &check : NULL,
                    is_check ? NULL : &run);
    schema_free(&check_result_schema, &check);
    run_result_free(&run);
}

static void show(const char *format, ...) PRINTF_LIKE(1);
static void show(const char *format, ...) {
    Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    Json *result = parse(text_string(&text));
    draw(&unicode_view, result, false);
    json_free(result);
    text_free(&text);
}

static bool has(const char *part) {
    return strstr(text_string(&shown), part) != NULL;
}

static bool in_order(const char *first, const char *second) {
    return has(first) && strstr(strstr(shown.chars, first), second);
}

static void show_picture(const char *picture) {
    show("{'findings': [{'severity': 'advice', 'picture': %s}]}", picture);
}

// Lane i points at first + i * step. The passes serve equal runs of lanes.
static void show_lanes(const char *type, int width, int first, int step, int cost, int least) {
    Text picture = {0};
    text_add(&picture, "{'type': '%s', 'access': 'load', 'width': %d, ", type, width);
    text_add(&picture, "'cost': %d, 'least': %d, 'offsets': [", cost, least);
    for (int lane = 0; lane < 32; lane++)
        text_add(&picture, "%d%s", first + lane * step, lane < 31 ? "," : "], 'passes': [");
    for (int lane = 0; lane < 32; lane++)
        text_add(&picture, "%d%s", 1 + lane * cost / 32, lane < 31 ? "," : "]}");
    show_picture(picture.chars);
    text_free(&picture);
}

#define AT(line) "'locations': [{'file': 'a.cu', 'line': " #line "}]"

TEST(a_finding_is_in_a_compilers_form_with_its_source) {
    show("{'findings': [{'kind': 'race', 'severity': 'error', 'message': 'it clashes',"
         "'cause': 'A barrier is missing.', 'count': 10000, 'locations': ["
         "{'file': 'a.cu', 'line': 2, 'label': 'read'}, {'file': 'b.h', 'line': 1},"
         "{'file': 'gone.cu', 'line': 7}, {'file': 'a.cu', 'line': 99}]}]}");
    CU_ASSERT(has("\na.cu:2: error: race\n"
                  "  it clashes\n"
                  "     2 │ two();\n"
                  "         ^ read\n"
                  "  b.h:1:\n"
                  "     1 │ helper(); // </script>\n"
                  "  gone.cu:7:\n"
                  "  a.cu:99:\n"
                  "  A barrier is missing.\n"
                  "  Seen 10,000 times.\n"));
}

TEST(a_run_puts_errors_first_and_ends_with_a_tally) {
    show("{'exit_status': 3, 'findings': [{'kind': 'uncoalesced', 'severity': 'advice'},"
         "{'kind': 'leak', 'severity': 'warning'}, {'kind': 'race', 'severity': 'error'}]}");
    CU_ASSERT(in_order("race", "leak") && in_order("leak", "uncoalesced"));
    CU_ASSERT(has("1 error, 1 warning, 1 piece of advice") && has("status 3."));
    show("{}");
    CU_ASSERT_STRING_EQUAL(shown.chars, "\nNo errors found.\n");
}

TEST(the_profile_ranks_waste_above_volume) {
    show("{'lines': [{'file': 'a.cu', 'line': 1, 'counts': {'global_load_requests': 1000,"
         "'global_load_sectors': 4000, 'global_load_min_sectors': 4000}},"
         "{'file': 'a.cu', 'line': 2, 'counts': {'shared_load_requests': 10,"
         "'shared_load_wavefronts': 320, 'shared_load_min_wavefronts': 10}},"
         "{'file': 'a.cu', 'line': 3, 'counts': {'warp_instructions': 5}}]}");
    CU_ASSERT(in_order("a.cu:2:", "a.cu:1:") && !has("a.cu:3:"));
    CU_ASSERT(has("10 requests       320 wavefronts  32.0 each, best 1.0\n"));
    CU_ASSERT(has("1,000 requests     4,000 sectors      4.0 each\n"));
}

TEST(many_launches_are_summed_by_kernel) {
    const char *launch = "{'kernel': 'step', 'grid': [4, 2, 1], 'block': [64, 1, 1], 'line': 9,"
                         "'barriers': 2, 'most_registers': 8, 'estimated_ms': 0.002}";
    show("{'estimated_for': 'H100', 'launches': [%s]}", launch);
    CU_ASSERT(has("step<<<(4, 2), 64>>> on line 9") && has("about 2 µs"));
    CU_ASSERT(has("H100 times are estimates"));
    Text launches = {0};
    for (int i = 0; i < 100; i++) text_add(&launches, "%s%s", i ? "," : "", launch);
    show("{'launches': [%s]}", launches.chars);
    CU_ASSERT(has("step, 100 launches in all") && has("200 barriers") && has(" 8 registers"));
    text_free(&launches);
}

TEST(copies_name_their_kind_of_host_memory) {
    show("{'totals': {'uploads': 2, 'upload_bytes': 4096, 'pinned_upload_bytes': 1024,"
         "'downloads': 1, 'download_bytes': 4}}");
    CU_ASSERT(has("4,096 bytes, 1,024 pinned\n") && has(" 4 bytes, pageable\n"));
}

TEST(sectors_show_which_words_are_used) {
    show_lanes("sectors", 4, 4, 4, 5, 4);
    CU_ASSERT(has("  │·■■■■■■■│■■■■■■■■│■■■■■■■■│■■■■■■■■│■·······│\n"));
    CU_ASSERT(has("takes 5 sectors where 4 would do"));
    show_lanes("sectors", 16, 0, 0, 1, 1);
    CU_ASSERT(has("  │■■■■····│\n") && has("takes 1 sector."));
}

TEST(banks_are_drawn_in_the_passes_that_the_simulator_gives) {
    show_lanes("banks", 4, 0, 8, 2, 1);
    CU_ASSERT(has("pass 2   ■ · ■ · ■") && !has("pass 3"));
    show_lanes("banks", 4, 4, 128, 32, 1);
    CU_ASSERT(has("pass 32  · ■ · ·") && !has("pass 31"));
    show_lanes("banks", 4, 0, 0, 1, 1);
    CU_ASSERT(has("pass 1   ■ · ·") && !has("pass 2"));
    show_lanes("banks", 16, 0, 16, 4, 4);
    CU_ASSERT(has("16 bytes take 4 banks") && has("pass 4   ■ ■ ■ ■ ■") && !has("pass 5"));
}

TEST(a_brief_kernel_does_not_vanish_from_the_timeline) {
    show_picture("{'type': 'timeline', 'timeline': ["
                 "{'what': 'upload', 'stream': 0, 'start_ms': 1, 'end_ms': 5.01},"
                 "{'what': 'kernel', 'stream': 0, 'start_ms': 5.01, 'end_ms': 5.011},"
                 "{'what': 'download', 'stream': 0, 'start_ms': 5.011, 'end_ms': 9},"
                 "{'what': 'kernel', 'stream': 2, 'start_ms': 1, 'end_ms': 1.5}]}");
    CU_ASSERT(has("↑↑█↓↓") && has("stream 2   ████··") && has("about 8 ms"));
}

TEST(a_map_says_when_it_is_scaled) {
    show_picture("{'type': 'map', 'rows': 2, 'cols': 3, 'cells': ['..?', '.x?']}");
    CU_ASSERT(has("  · · ?\n  · x ?\n  2 rows of 3:"));
    show_picture("{'type': 'map', 'rows': 200, 'cols': 300, 'cells': ['..?', '.x?']}");
    CU_ASSERT(has("200 rows of 300, scaled down"));
}

#define WRONG                                                                                      \
    "'file': 'a.cu', 'gates': {'correct': 'failed'}, 'findings': ["                                \
    "{'kind': 'race', 'severity': 'error', 'cause': 'First cause.', " AT(                          \
        1) "},"                                                                                    \
           "{'kind': 'wrong-output', 'severity': 'error', 'cause': 'Its result.'},"                \
           "{'kind': 'uncoalesced', 'severity': 'advice'}]"

TEST(a_fresh_chapter_is_a_list_with_a_place_to_begin) {
    show("{'exercises': [{'id': '05.1', 'name': 'permute', 'status': 'todo', " WRONG "},"
         "{'id': '05.2', 'name': 'stencil', 'status': 'todo', " WRONG "}]}");
    CU_ASSERT(starts_with(shown.chars, "○ 05.1 permute") && has(" to do\n○ 05.2 stencil"));
    CU_ASSERT(!has("race") && !has("✗"));
    CU_ASSERT(has("0 of 2 passed, 2 to do.") && has("Next: begin 05.1") && has("edit   a.cu"));
}

TEST(a_wrong_answer_gets_one_cause_in_full) {
    show("{'exercises': [{'id': '05.1', 'status': 'failed', " WRONG "}]}");
    CU_ASSERT(has("First cause.") && has("wrong-output") && !has("Its result."));
    CU_ASSERT(!has("uncoalesced") && has("Next: edit a.cu, or run `make hint CH=05.1`."));
}

TEST(a_pass_shows_budgets_marks_an_estimate_and_leads_on) {
    show("{'next': {'id': '05.4'}, 'exercises': [{'status': 'passed', 'score': 10,"
         "'max_score': 10, 'note': 'why.md', 'speedup': {'value': 9, 'measured': false},"
         "'gates': {'correct': 'passed', 'technique': 'passed', 'speed': 'skipped'},"
         "'budgets': [{'what': 'loads', 'value': 0.015625, 'at_most': 2, 'met': true}]}]}");
    CU_ASSERT(has("✓ correct") && has("~ speed") && has("✓ loads: 0.0156 (at most 2)"));
    CU_ASSERT(has("Passed: 10 of 10 points.") && has("why.md") && has("make check CH=05.4"));
}

TEST(control_codes_are_spelt_out) {
    Text text = {0};
    report_safe_text(&text, unicode_view.style, "a\033[2J\r\n\t\xC2\x9B\xE2\x80\xAE\xFF\r×");
    CU_ASSERT_STRING_EQUAL(text.chars, "a\\x1b[2J\n\t\\x9b\\u202e\xEF\xBF\xBD\\x0d×");
    text_free(&text);
    report_safe_text(&text, (Style){0}, "3× … 日");
    CU_ASSERT_STRING_EQUAL(text.chars, "3x ... ?");
    text_free(&text);
}

TEST(numbers_read_well_at_every_size) {
    CU_ASSERT_STRING_EQUAL(short_count(9999999).chars, "9,999,999");
    CU_ASSERT_STRING_EQUAL(short_count(12345678).chars, "12.3M");
    CU_ASSERT_STRING_EQUAL(short_number(999.9).chars, "1,000");
    CU_ASSERT_STRING_EQUAL(short_time(0.00314).chars, "3.14 µs");
    CU_ASSERT_STRING_EQUAL(short_time(2500).chars, "2.5 s");
}

TEST(no_string_can_close_the_pages_data) {
    Json *run =
        parse("{'findings': [{'message': '</script><!--', 'locations': [{'file': 'b.h'}]}]}");
    draw(&unicode_view, run, true);
    const char *opening = "id=\"data\">";
    const char *start = strstr(shown.chars, opening) + strlen(opening);
    char *text = copy_chars(start, strcspn(start, "<"));
    Json *data = json_parse(text);
    CU_ASSERT_STRING_EQUAL(json_get(data, "title")->string, "</title>");
    CU_ASSERT_STRING_EQUAL(json_get(json_get(data, "sources"), "b.h")->string,
                           "helper(); // </script>");
    json_free(data);
    json_free(run);
    free(text);
}

static size_t below(uint64_t *seed, size_t bound) {
    return random_next(seed) % bound;
}

static Json *random_text(uint64_t *seed) {
    static const char *const pieces[] = {
        " ",        "word ", "\n",
        "\t",       "\r",    "\033[31m",
        "\xC2\x9B", "\xFF",  "日本語",
        "…×",       "%s%n",  "a_very_long_identifier_that_has_no_place_to_break_in_it"};
    Text text = {0};
    for (size_t i = below(seed, 12); i > 0; i--)
        text_add(&text, "%s", pieces[below(seed, COUNT_OF(pieces))]);
    Json *string = json_string(text_string(&text));
    text_free(&text);
    return string;
}

// Paths, commands and other programs' text are never cut, so they may be wider than the page.
static bool is_kept_whole(const char *key) {
    static const char *const keys[] = {"file", "id", "task", "lesson", "note", "details", "output"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (same_string(key, keys[i])) return true;
    }
    return false;
}

static Json *random_value(uint64_t *seed, const char *key) {
    static const double numbers[] = {0, -1, 1, 3, 0.001, 33, 4097, 1e9, -1e18, 1e300, 1e-300};
    switch (below(seed, 6)) {
    case 0: return json_null();
    case 1: return json_array();
    case 2: return json_object();
    case 3: return is_kept_whole(key) ? json_string("\033]0;\a\n\xFF") : random_text(seed);
    default: return json_number(numbers[below(seed, COUNT_OF(numbers))]);
    }
}

// A copy in which about one value in `rarity` is replaced by anything at all.
static Json *mutated(const Json *value, uint64_t *seed, size_t rarity) {
    if (below(seed, json_first(value) ? 8 * rarity : rarity) == 0)
        return random_value(seed, value->key);
    if (!json_first(value)) return json_copy(value);
    Json *copy = value->type == JSON_ARRAY ? json_array() : json_object();
    JSON_EACH(item, value) {
        Json *child = mutated(item, seed, rarity);
        if (item->key)
            json_set(copy, item->key, child);
        else
            json_push(copy, child);
    }
    return copy;
}

// The length of the colour code at `chars`, or 0.
static size_t color_code(const char *chars) {
    if (!starts_with(chars, "\033[")) return 0;
    size_t length = 2 + strspn(chars + 2, "0123456789;");
    return chars[length] == 'm' ? length + 1 : 0;
}

static bool is_fit_for(Style style, const char *chars) {
    for (int column = 0; *chars;) {
        uint32_t character = 0;
        size_t code = style.color ? color_code(chars) : 0;
        size_t length = code ? code : (size_t)utf8_decode(chars, &character);
        chars += length;
        if (code) continue;
        column = character == '\n' ? 0 : column + character_width(character);
        bool control =
            (character < ' ' && character != '\n') || (character >= 0x7F && character < 0xA0);
        if (!length || control || column > 80 || (character > 0x7F && !style.unicode)) return false;
    }
    return true;
}

TEST(any_result_fits_80_columns_and_sends_no_control_code) {
    Json *results = json_parse(keep(file_read("harness/tests/data/report/results.json")));
    CU_ASSERT_PTR_NOT_NULL_FATAL(json_first(results));
    for (uint64_t round = 0; round < 600; round++) {
        uint64_t seed = round;
        const Json *sample = json_at(results, below(&seed, json_length(results)));
        Json *result = mutated(sample, &seed, 2 + below(&seed, 20));
        View view = {{.color = round % 2, .unicode = round % 4 < 2}, read_sample};
        draw(&view, result, false);
        bool fit = is_fit_for(view.style, text_string(&shown));
        if (!fit) fprintf(stderr, "round %d:\n%s", (int)round, text_string(&shown));
        CU_ASSERT(fit);
        if (round % 8 == 0) draw(&view, result, true);
        json_free(result);
        if (!fit) break;
    }
    json_free(results);
}
