// A graph's nodes run one after another, but each is queued as if only its dependencies came
// before it. So two nodes that lack an edge are found as two unordered streams are.
//
//     a --> b --> d      a and b go to the launch's stream. c must not follow b, so it gets a
//      \--> c --/        branch. d follows all that the launch's stream holds, and goes there.
#include "sim/runtime/graphs/graphs.h"

static Stream *stream_for(Graph *graph, Stream *launched_in, const Clock *start) {
    if (clock_includes(start, &launched_in->clock)) return launched_in;
    LIST_EACH(branch, graph->branches)
        if (clock_includes(start, &(*branch)->clock)) return *branch;
    LIST_PUSH(graph->branches, stream_create(cudaStreamNonBlocking, 0));
    return LIST_LAST(graph->branches);
}

// A node's findings stand on the line that made the node, which may be far from this launch.
static void point_at_launch(size_t first_finding, SourceLine launch) {
    Finding *finding;
    for (size_t i = first_finding; (finding = finding_at(i)); i++) {
        if (finding->kind != FINDING_USE_AFTER_FREE) continue;
        finding->locations.count = MIN(finding->locations.count, 3);
        finding_point_at(finding, launch, "the graph is launched here");
        text_free(&finding->cause);
        text_add(&finding->cause,
                 "A graph keeps the addresses that it was made with, not the variables that held "
                 "them. Keep the memory until the graph's last launch, or update the graph.");
    }
}

static cudaError_t run_node(const Node *node, Stream *stream) {
    const char *name = call_name();
    SourceLine launch = call_origin();
    size_t first_finding = finding_count();
    const Operation *operation = &node->operation;
    if (!has_child(operation)) call_rename(operation->name, operation->at);
    stream->replays++;
    cudaError_t outcome = operation->run(operation, stream);
    stream->replays--;
    call_rename(name, launch);
    if (!has_child(operation)) point_at_launch(first_finding, launch);
    return outcome;
}

cudaError_t graph_replay(Graph *graph, Stream *stream) {
    Clock start = {0};
    clock_join(&start, stream_end(stream));
    clock_join(&start, &graph->end); // one graph never runs beside itself
    cudaError_t outcome = cudaSuccess;
    LIST_EACH(each, graph->order) {
        Node *node = *each;
        clock_join(&node->end, &start);
        LIST_EACH(need, node->needs) clock_join(&node->end, &(*need)->end);
        if (node->disabled || !node->operation.run || outcome != cudaSuccess) continue;
        Stream *chosen = stream_for(graph, stream, &node->end);
        clock_join(&chosen->clock, &node->end);
        outcome = run_node(node, chosen);
        clock_join(&node->end, &chosen->clock);
    }
    LIST_EACH(node, graph->order) {
        clock_join(&stream->clock, &(*node)->end);
        clock_free(&(*node)->end);
    }
    clock_join(&graph->end, &stream->clock);
    clock_free(&start);
    return outcome;
}
