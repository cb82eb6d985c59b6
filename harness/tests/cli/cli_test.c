// The commands' readers of text: sources, shell words, makefile rules, pages and C++ headers.
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/source.h"
#include "cli/author/verify.h"
#include "tests/unit/unit.h"
#include "toolchain/cache.h"
#include "toolchain/causes.h"
#include "toolchain/declarations.h"
#include "toolchain/memsets.h"

#define NORMALISED(literal) keep(source_normalise(literal, sizeof(literal) - 1))

static const char *random_text(uint64_t *seed, const char *const *pieces, size_t count) {
    Words words = {0};
    for (uint64_t left = random_next(seed) % 24; left; left--)
        ADD(&words, pieces[random_next(seed) % count]);
    return words_join(words, "");
}

TEST(every_encoding_becomes_utf8_with_plain_line_ends) {
    CU_ASSERT_STRING_EQUAL(NORMALISED("\xEF\xBB\xBFx\r\ny\rz\r\r\n"), "x\ny\nz\n");
    CU_ASSERT_STRING_EQUAL(NORMALISED("\xFF\xFEx\0\r\0\n\0\xE9\0"), "x\né");
    CU_ASSERT_STRING_EQUAL(NORMALISED("\0i\0n\0t\0\n"), "int\n");
    CU_ASSERT_STRING_EQUAL(NORMALISED("// gr\xF6\xDF \x93x\x94"), "// größ “x”");
    CU_ASSERT_STRING_EQUAL(NORMALISED("// \xB9\xB2\xCF\xED"), "// 共享");
    CU_ASSERT_STRING_EQUAL(NORMALISED("// \x89\xC2\x94\x5C\nx"), "// 可能\nx");
}

TEST(any_bytes_in_a_comment_leave_the_code_on_its_line) {
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char comment[12] = {0};
        for (uint64_t i = 0, length = random_next(&seed) % sizeof comment; i < length; i++)
            comment[i] = (char)(0x80 + random_next(&seed) % 0x80);
        const char *raw = str("int a; // %s\r\nint b;\r\n", comment);
        const char *clean = keep(source_normalise(raw, strlen(raw)));
        Words lines = lines_of(clean);
        CU_ASSERT_FATAL(lines.count == 2 && starts_with(clean, "int a; // "));
        CU_ASSERT_STRING_EQUAL(lines.items[1], "int b;");
        CU_ASSERT_STRING_EQUAL(keep(source_normalise(clean, strlen(clean))), clean);
    }
}

TEST(a_quoted_word_splits_back_into_itself) {
    static const char *const pieces[] = {"a", " ", "'", "\"", "\\", "$", "é", "\t", "\n"};
    uint64_t seed = 2;
    for (int round = 0; round < 500; round++) {
        const char *word = random_text(&seed, pieces, COUNT_OF(pieces));
        Words split = shell_split(str("%s last", shell_quoted(word)));
        CU_ASSERT_FATAL(split.count == 2);
        CU_ASSERT_STRING_EQUAL(split.items[0], word);
    }
}

TEST(dependencies_keep_their_odd_characters) {
    Words files = parse_dependencies("a.o: my\\ dir/a.h \\\n $$x\\#.h\n");
    CU_ASSERT_STRING_EQUAL(words_join(files, "|"), "my dir/a.h|$x#.h");
}

TEST(look_alikes_count_only_outside_comments) {
    CU_ASSERT(contains(likely_cause("", "x = a − b;"), "Unicode minus"));
    CU_ASSERT_PTR_NULL(likely_cause("", "x = a; // “quoted”"));
    CU_ASSERT(contains(likely_cause("identifier \"cudaThreadSynchronize\" is undefined", ""),
                       "cudaDeviceSynchronize"));
}

TEST(a_solution_may_differ_only_where_the_skeleton_allows) {
    const char *skeleton = "void f() {\n// TODO\nold;\n// END TODO\na;\nb;\n}\n";
    CU_ASSERT(first_drifted_line(skeleton, "#define N 1\nvoid f() {\na;\nx;\na;\n// why\nb;\n}") ==
              0);
    CU_ASSERT(first_drifted_line(skeleton, "void f() {\nx;\nA;\nb;\n}\n") == 5);
    CU_ASSERT(first_drifted_line(skeleton, "void f() {\nx;\na;\nextra;\nb;\n}\n") == 6);
    CU_ASSERT(first_drifted_line(skeleton, "") == 1);
}

TEST(quotes_must_come_in_order) {
    Words quoted = lines_of("one  two\nthree");
    CU_ASSERT_PTR_NULL(first_unmatched_quote(quoted, " one two!\nbetween\nthree\n"));
    CU_ASSERT_STRING_EQUAL(first_unmatched_quote(quoted, "three\none two\n"), "three");
}

// The names of the declarations, and all of their text without line markers.
static Words split(const char *header, Text *code) {
    Words names = {0};
    Text records = {0};
    split_declarations(&records, header);
    for (size_t at = 0; at < records.length;) {
        const char *name = records.chars + at, *text = name + strlen(name) + 1;
        ADD(&names, str("%s", *name ? name : "-"));
        Words lines = lines_of(text);
        for (size_t i = 0; i < lines.count; i++)
            if (!starts_with(lines.items[i], "# ")) text_add(code, "%s", lines.items[i]);
        at = (size_t)(text - records.chars) + strlen(text) + 1;
    }
    text_free(&records);
    return names;
}

TEST(only_what_is_reached_by_name_gets_a_name) {
    const char *header =
        "# 1 \"a.h\" 1 3\nextern \"C\" {\n"
        "__attribute__((device)) int f(int (*g)(void)) throw();\n}\n"
        "namespace std { using ::f; template <class T = int> struct S { T h(); }; }\n"
        "inline char k() {\n# 9 \"b.h\" 2\nreturn '}'; }\n#pragma once\n"
        "bool operator<(A, A); typedef void (*P)(int); struct B { int m(); } b;\n"
        "int B::m() { return 0; } int (*q)(int); int v = f(0);";
    Text code = {0};
    CU_ASSERT_STRING_EQUAL(words_join(split(header, &code), " "), "- f - - f S - k - - - - - - -");
    const char *bare = replaced(replaced(header, "# 1 \"a.h\" 1 3", ""), "# 9 \"b.h\" 2", "");
    CU_ASSERT_STRING_EQUAL(replaced(keep(text_take(&code)), " ", ""),
                           replaced(replaced(bare, "\n", ""), " ", ""));
}

TEST(a_float_for_cudamemset_is_seen_in_the_source) {
    const char *source =
        "#define FAR 1e9\n"
        "float half = .5f, zero = 0.0f; int ones = -1;\n"
        "cudaMemset(f(a, b), 0.5f, n);\n"
        "cudaMemset(p, 0.0f, n); cudaMemset(p, zero, n); cudaMemset(p, ones, 1.5);\n"
        "cudaMemsetAsync(p, half, n); // cudaMemset(p, 2.0, n)\n"
        "cudaMemset2D(p, pitch,\n -FLT_MAX, w, h);\n"
        "cudaMemset(p, FAR, n); cudaMemset(p, 0x3e1, n); cudaMemset(p";
    Findings findings = {0};
    advise_on_memsets(&findings, "a.cu", source);
    Words lines = {0};
    LIST_EACH(finding, findings) ADD(&lines, str("%d", finding_line(finding, 0).line));
    CU_ASSERT_STRING_EQUAL(words_join(lines, " "), "3 5 6 8");
    findings_free(&findings);
}
