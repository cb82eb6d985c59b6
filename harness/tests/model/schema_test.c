// Typed results to JSON and back, and what is made of JSON that cannot be trusted.
#include <stdlib.h>

#include "base/files.h"
#include "base/words.h"
#include "model/verdict.h"
#include "tests/unit/unit.h"

TEST(a_result_survives_being_written_read_and_copied) {
    Json *samples = json_parse(keep(file_read("harness/tests/data/report/results.json")));
    CU_ASSERT_PTR_NOT_NULL_FATAL(json_first(samples));
    JSON_EACH(sample, samples) {
        const Schema *schema =
            json_get(sample, "exercises") ? &check_result_schema : &run_result_schema;
        void *value = alloc_zeroed(1, schema->size);
        schema_from_json(schema, value, sample);
        char *first = schema_print(schema, value);
        schema_free(schema, value);
        CU_ASSERT(schema_parse(schema, value, first));
        void *copy = alloc_zeroed(1, schema->size);
        schema_copy(schema, copy, value);
        schema_free(schema, value);
        char *second = schema_print(schema, copy);
        CU_ASSERT_STRING_EQUAL(first, second);
        schema_free(schema, copy);
        free(copy);
        free(value);
        free(first);
        free(second);
    }
    json_free(samples);
}

TEST(an_answer_cannot_blame_the_check_or_fill_in_the_judges_fields) {
    Finding reported;
    schema_parse(&finding_schema, &reported,
                 "{\"kind\": \"author-error\", \"severity\": 7, \"count\": -1, \"pattern\": \"x\","
                 "\"locations\": [{\"file\": \"a.cu\", \"line\": 1e30}, {\"line\": 3}, null,"
                 "{\"file\": \"a.cu\", \"line\": 4}], \"picture\": {\"type\": \"oil\"}}");
    Finding finding = finding_distrusted(&reported);
    CU_ASSERT(finding.kind == FINDING_CRASH && finding.severity == SEVERITY_ERROR);
    CU_ASSERT(finding.message.length && !finding.count && !finding.pattern && !finding.picture);
    CU_ASSERT(finding.locations.count == 1 && finding_line(&finding, 0).line == 4);
    finding_free(&finding);
    finding_free(&reported);
}
