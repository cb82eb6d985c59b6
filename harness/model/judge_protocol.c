#include "model/judge_protocol.h"

enum { MOST_FUNCTIONS = 100 };

// clang-format off
static const Schema function_schema = STRUCT_OF(RequiredFunction,
    FIELD(RequiredFunction, name, string_schema),
    FIELD(RequiredFunction, prototype, string_schema));
static const Schema gate_schema = ENUM_OF(gate_names);

const Schema specification_schema = STRUCT_OF(Specification,
    FIELD(Specification, functions, (const Schema)LIST_OF(function_schema, MOST_FUNCTIONS)),
    FIELD(Specification, gates, (const Schema)LIST_OF(gate_schema, GATE_COUNT)),
    FIELD(Specification, baseline, string_schema),
    FIELD(Specification, speedup, double_schema),
    FIELD(Specification, cases, int_schema),
    FIELD(Specification, simulator_only, string_schema, NULL_IF_EMPTY),
    FIELD(Specification, capability, int_schema, OMIT_IF_EMPTY),
    FIELD(Specification, has_range, bool_schema),
    FIELD(Specification, skeleton_is_correct, bool_schema));

const Schema judge_request_schema = STRUCT_OF(JudgeRequest,
    FIELD(JudgeRequest, id, string_schema),
    FIELD(JudgeRequest, name, string_schema),
    FIELD(JudgeRequest, file, string_schema),
    FIELD(JudgeRequest, folders, names_schema),
    FIELD(JudgeRequest, todo, bool_schema),
    FIELD(JudgeRequest, compile_errors, findings_schema),
    FIELD(JudgeRequest, simulator_runner, string_schema, OMIT_IF_EMPTY),
    FIELD(JudgeRequest, ptxas_log, string_schema, OMIT_IF_EMPTY),
    FIELD(JudgeRequest, gpu_too_old, bool_schema, OMIT_IF_EMPTY),
    FIELD(JudgeRequest, gpu_runner, string_schema, OMIT_IF_EMPTY),
    FIELD(JudgeRequest, baseline_runner, string_schema, OMIT_IF_EMPTY),
    FIELD(JudgeRequest, baseline_ptxas_log, string_schema, OMIT_IF_EMPTY),
    FIELD(JudgeRequest, runner_prefix, names_schema),
    FIELD(JudgeRequest, gpu_runner_prefix, names_schema),
    FIELD(JudgeRequest, seed, uint64_schema),
    FIELD(JudgeRequest, speedup_scale, optional_number_schema, OMIT_IF_EMPTY),
    FIELD(JudgeRequest, images, bool_schema),
    FIELD(JudgeRequest, profile_only, bool_schema),
    FIELD(JudgeRequest, serial, bool_schema),
    FIELD(JudgeRequest, quick, bool_schema),
    FIELD(JudgeRequest, omits_launches, bool_schema),
    FIELD(JudgeRequest, cpu_seconds, int_schema),
    FIELD(JudgeRequest, gpu_seconds, double_schema),
    FIELD(JudgeRequest, gpu_lock, string_schema, OMIT_IF_EMPTY),
    KEYED("case", JudgeRequest, only_case, int_schema),
    FIELD(JudgeRequest, replay_file, string_schema, OMIT_IF_EMPTY));
// clang-format on
