// Something of the program's that is destroyed when its last reference goes. A graph can hold
// references, and its clones and executable graphs then hold them too.
#include <limits.h>

#include "sim/runtime/graphs/graphs.h"

static cudaError_t require_count(unsigned count) {
    if (count && count <= INT_MAX) return cudaSuccess;
    return REFUSE_VALUE(NULL, "is given %u as a number of references", count);
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object_out, void *ptr, cudaHostFn_t destroy,
                                 unsigned initialRefcount, unsigned flags) {
    API_CALL();
    REQUIRE_POINTER(object_out);
    TRY(require_count(initialRefcount));
    if (!destroy || flags != cudaUserObjectNoDestructorSync)
        return REFUSE_VALUE(NULL, "needs a destructor, and cudaUserObjectNoDestructorSync");
    UserObject *made = alloc_zeroed(1, sizeof *made);
    *made = (UserObject){{destroy, ptr}, .programs = initialRefcount};
    *object_out = made->handle = handle_open(HANDLE_USER_OBJECT, made);
    return cudaSuccess;
}

// Begins a function that is about `count` references to `object`, and calls that `held`.
#define REFERENCES_CALL()                                                                          \
    API_CALL();                                                                                    \
    Handle *handle;                                                                                \
    TRY(handle_resolve(HANDLE_USER_OBJECT, object, &handle));                                      \
    TRY(require_count(count));                                                                     \
    UserObject *held = handle->object

static cudaError_t give_up(UserObject *held, unsigned count) {
    if (count > held->programs)
        return REFUSE_VALUE(NULL, "gives up references that it does not have");
    held->programs -= count;
    return cudaSuccess;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
    REFERENCES_CALL();
    held->programs += count;
    return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
    REFERENCES_CALL();
    TRY(give_up(held, count));
    user_object_release((References){held, 0});
    return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
    REFERENCES_CALL();
    Graph *holder;
    TRY(graph_resolve(graph, &holder));
    TRY(require_flags(flags, cudaGraphUserObjectMove));
    if (flags) TRY(give_up(held, count));
    held->graphs += count;
    LIST_EACH(known, holder->references) {
        if (known->object != held) continue;
        known->count += count;
        return cudaSuccess;
    }
    LIST_PUSH(holder->references, (References){held, count});
    return cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
    REFERENCES_CALL();
    Graph *holder;
    TRY(graph_resolve(graph, &holder));
    LIST_EACH(known, holder->references) {
        if (known->object != held || known->count < count) continue;
        known->count -= count;
        if (!known->count) *known = holder->references.items[--holder->references.count];
        user_object_release((References){held, count});
        return cudaSuccess;
    }
    return REFUSE_VALUE(NULL, "gives up references that the graph does not have");
}
