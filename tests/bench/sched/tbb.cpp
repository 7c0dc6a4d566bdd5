/* oneTBB's dependence graph of continue_nodes, by default and with the lightweight policy that its
 * guide advises for tiny bodies. A node that has fired forgets it, so an edge cannot be added late:
 * streaming builds the graph and then runs it. */
#include "tests/bench/sched/contender.h"

#include <deque>
#include <memory>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>
#include <vector>

namespace flow = oneapi::tbb::flow;

namespace
{

template <typename Policy> class Graph
{
    using Node = flow::continue_node<flow::continue_msg, Policy>;
    flow::graph graph;
    std::deque<Node> nodes;
    std::vector<Node *> roots;

  public:
    explicit Graph(const Dag *dag)
    {
        for (uint32_t i = 0; i < dag->count; i++) {
            nodes.emplace_back(graph, [dag, i](const flow::continue_msg &) noexcept {
                dag->body(dag, i);
                return flow::continue_msg();
            });
            for (uint32_t k = dag->starts[i]; k < dag->starts[i + 1]; k++)
                flow::make_edge(nodes[dag->deps[k]], nodes[i]);
            if (dag->starts[i] == dag->starts[i + 1])
                roots.push_back(&nodes[i]);
        }
    }

    void run()
    {
        for (Node *root : roots)
            root->try_put(flow::continue_msg());
        graph.wait_for_all();
    }
};

template <typename Policy> class State
{
    const Dag *dag;
    oneapi::tbb::task_arena arena;
    std::unique_ptr<Graph<Policy>> kept;

  public:
    State(const Dag *tasks, int threads) : dag(tasks), arena(threads)
    {
        arena.execute([this] { kept = std::make_unique<Graph<Policy>>(dag); });
    }

    static void *create(const Dag *dag, int threads)
    {
        return new State(dag, threads);
    }

    static void replay(void *state, size_t times)
    {
        auto *self = static_cast<State *>(state);
        self->arena.execute([self, times] {
            for (size_t i = 0; i < times; i++)
                self->kept->run();
        });
    }

    static void stream(void *state, size_t times)
    {
        auto *self = static_cast<State *>(state);
        self->arena.execute([self, times] {
            for (size_t i = 0; i < times; i++)
                Graph<Policy>(self->dag).run();
        });
    }

    static void destroy(void *state)
    {
        delete static_cast<State *>(state);
    }
};

using Plain = State<flow::queueing>;
using Light = State<flow::lightweight>;

} // namespace

const Contender tbb_contender = {
    "oneTBB", Plain::create, {Plain::replay, Plain::stream}, Plain::destroy};
const Contender tbb_lightweight_contender = {
    "TBB light", Light::create, {Light::replay, Light::stream}, Light::destroy};
