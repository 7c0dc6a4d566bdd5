/* Taskflow: a static graph under run_n() for replay, dependent async tasks for streaming. */
#include "tests/bench/sched/contender.h"

#include <taskflow/taskflow.hpp>

namespace
{

class State
{
    const Dag *dag;
    tf::Executor executor;
    tf::Taskflow kept;
    std::vector<tf::AsyncTask> submitted, after;

    void submit_all()
    {
        submitted.clear();
        for (uint32_t i = 0; i < dag->count; i++) {
            after.clear();
            for (uint32_t k = dag->starts[i]; k < dag->starts[i + 1]; k++)
                after.push_back(submitted[dag->deps[k]]);
            submitted.push_back(executor.silent_dependent_async([this, i] { dag->body(dag, i); },
                                                                after.begin(), after.end()));
        }
    }

  public:
    State(const Dag *tasks, int threads) : dag(tasks), executor(static_cast<size_t>(threads))
    {
        std::vector<tf::Task> nodes;
        for (uint32_t i = 0; i < dag->count; i++) {
            nodes.push_back(kept.emplace([this, i] { dag->body(dag, i); }));
            for (uint32_t k = dag->starts[i]; k < dag->starts[i + 1]; k++)
                nodes[dag->deps[k]].precede(nodes[i]);
        }
    }

    static void *create(const Dag *dag, int threads)
    {
        return new State(dag, threads);
    }

    static void replay(void *state, size_t times)
    {
        auto *self = static_cast<State *>(state);
        self->executor.run_n(self->kept, times).wait();
    }

    /* From inside a worker, since the calling thread is not one. */
    static void stream(void *state, size_t times)
    {
        auto *self = static_cast<State *>(state);
        for (size_t i = 0; i < times; i++) {
            self->executor.silent_async([self] { self->submit_all(); });
            self->executor.wait_for_all();
        }
    }

    static void destroy(void *state)
    {
        delete static_cast<State *>(state);
    }
};

} // namespace

const Contender taskflow_contender = {
    "Taskflow", State::create, {State::replay, State::stream}, State::destroy};
