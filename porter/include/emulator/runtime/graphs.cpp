// Graphs. An executable graph is a list of work in an order that its edges allow.
#include <algorithm>

#include "graph_nodes.h"

using namespace porter_runtime;

namespace {

using Exec = PORTER_API(GraphExec_t);

struct Step {
    Node node;
    Work work;
    size_t dependencies;
    bool enabled = true;
};
using Steps = std::vector<Step>;
using Execs = Handles<Exec, Steps>;

bool belongs(Node node, Graph graph) { return the<Nodes>().find(node) && node_state(node).graph == graph; }

// Of the nodes that are ready, the oldest goes first. Fails on a cycle.
Error schedule(Steps& steps, Graph graph) {
    std::vector<Node>* nodes = the<Graphs>().find(graph);
    if (!nodes) return invalid_value;
    std::map<Node, size_t> waiting;
    std::multimap<Node, Node> followers;
    NodeSet ready;
    for (Node node : *nodes) {
        if ((waiting[node] = node_state(node).after.size()) == 0) ready.insert(node);
        for (Node earlier : node_state(node).after) followers.emplace(earlier, node);
    }
    while (!ready.empty()) {
        Node node = ready.extract(ready.begin()).value();
        steps.push_back({node, node_state(node).work, node_state(node).after.size()});
        for (auto [edge, end] = followers.equal_range(node); edge != end; ++edge)
            if (--waiting[edge->second] == 0) ready.insert(edge->second);
    }
    return steps.size() == nodes->size() ? success : invalid_value;
}

Work as_work(const Steps& steps) {
    auto run = [steps] {
        for (const Step& step : steps)
            if (step.enabled) step.work.run();
    };
    return {PORTER_API(GraphNodeTypeGraph), run};
}

Error plan(Work& work, const PORTER_API(KernelNodeParams)& launch) { return plan_launch(work, launch); }
Error plan(Work& work, const PORTER_API(Memcpy3DParms)& copy) { return plan_copy(work, copy); }
Error plan(Work& work, const PORTER_API(MemsetParams)& set) { return plan_set(work, set); }
Error plan(Work& work, const PORTER_API(HostNodeParams)& host) {
    work = {PORTER_API(GraphNodeTypeHost), [host] { host.fn(host.userData); }};
    return host.fn ? success : invalid_value;
}

using Planner = std::function<Error(Work&)>;

template <class Parameters> Planner planner(const Parameters* parameters) {
    return [=](Work& work) { return parameters ? plan(work, *parameters) : invalid_value; };
}

Planner copier(void* to, const void* from, size_t bytes, CopyKind kind) {
    return [=](Work& work) { return plan_copy(work, to, from, bytes, kind); };
}

Error add_node(Node* node, Graph graph, const Node* after, size_t count, Planner make) {
    return call([&] {
        if (!node || !the<Graphs>().find(graph) || (count && !after)) return invalid_value;
        NodeSet earlier(after, after + count);
        for (Node other : earlier)
            if (!belongs(other, graph)) return invalid_value;
        Work work;
        if (Error error = earlier.size() == count ? make(work) : invalid_value) return error;
        return give(node, append(graph, work, earlier));
    });
}

Error replace(Work& current, Planner make) {
    Work work;
    if (Error error = make(work)) return error;
    return work.type == current.type ? give(&current, work) : invalid_value;
}

Error change_node(Node node, Planner make) {
    return call(
        [&] { return the<Nodes>().find(node) ? replace(node_state(node).work, make) : invalid_value; });
}

template <class Body> Error with_step(Exec exec, Node node, Body body) {
    return call([&] {
        if (Steps* steps = the<Execs>().find(exec))
            for (Step& step : *steps)
                if (step.node == node) return body(step);
        return invalid_value;
    });
}

Error change_step(Exec exec, Node node, Planner make) {
    return with_step(exec, node, [&](Step& step) { return replace(step.work, make); });
}

// With no array, tells the count. Otherwise fills the array, with nulls if there is room to spare.
Error list(const std::vector<Node>& nodes, Node* output, size_t* count) {
    if (!count) return invalid_value;
    for (size_t index = 0; output && index < *count; ++index)
        output[index] = index < nodes.size() ? nodes[index] : nullptr;
    return give(count, output ? std::min(*count, nodes.size()) : nodes.size());
}

}  // namespace

Node porter_runtime::append(Graph graph, Work work, NodeSet after) {
    Node node = the<Nodes>().add({graph, std::move(work), std::move(after)});
    the<Graphs>().find(graph)->push_back(node);
    return node;
}

void porter_runtime::destroy(Graph graph) {
    for (Node node : *the<Graphs>().find(graph)) the<Nodes>().remove(node);
    the<Graphs>().remove(graph);
}

Error PORTER_API(GraphCreate)(Graph* graph, unsigned flags) {
    return call([&] { return flags ? invalid_value : give(graph, the<Graphs>().add({})); });
}

Error PORTER_API(GraphClone)(Graph* clone, Graph original) {
    return call([&] {
        std::vector<Node>* nodes = the<Graphs>().find(original);
        if (!clone || !nodes) return invalid_value;
        *clone = the<Graphs>().add({});
        std::map<Node, Node> copies;
        for (Node node : *nodes) copies[node] = append(*clone, node_state(node).work, {});
        for (Node node : *nodes)
            for (Node earlier : node_state(node).after)
                node_state(copies[node]).after.insert(copies[earlier]);
        return success;
    });
}

Error PORTER_API(GraphDestroy)(Graph graph) {
    return call([&] {
        if (!the<Graphs>().find(graph)) return invalid_value;
        destroy(graph);
        return success;
    });
}

Error PORTER_API(GraphGetNodes)(Graph graph, Node* output, size_t* count) {
    return call([&] {
        std::vector<Node>* nodes = the<Graphs>().find(graph);
        return nodes ? list(*nodes, output, count) : invalid_value;
    });
}

Error PORTER_API(GraphGetRootNodes)(Graph graph, Node* output, size_t* count) {
    return call([&] {
        if (!the<Graphs>().find(graph)) return invalid_value;
        std::vector<Node> roots;
        for (Node node : *the<Graphs>().find(graph))
            if (node_state(node).after.empty()) roots.push_back(node);
        return list(roots, output, count);
    });
}

Error PORTER_API(GraphGetEdges)(Graph graph, Node* from, Node* to, size_t* count) {
    return call([&] {
        if (!the<Graphs>().find(graph) || !count || !from != !to) return invalid_value;
        std::vector<Node> sources, targets;
        for (Node node : *the<Graphs>().find(graph)) {
            sources.insert(sources.end(), node_state(node).after.begin(), node_state(node).after.end());
            targets.resize(sources.size(), node);
        }
        size_t room = *count;
        list(sources, from, &room);
        return list(targets, to, count);
    });
}

Error PORTER_API(GraphAddDependencies)(Graph graph, const Node* from, const Node* to, size_t count) {
    return call([&] {
        for (size_t edge = 0; edge < count; ++edge) {
            if (!from || !to || !belongs(from[edge], graph) || !belongs(to[edge], graph))
                return invalid_value;
            if (from[edge] == to[edge] || !node_state(to[edge]).after.insert(from[edge]).second)
                return invalid_value;
        }
        return success;
    });
}

Error PORTER_API(GraphRemoveDependencies)(Graph graph, const Node* from, const Node* to, size_t count) {
    return call([&] {
        for (size_t edge = 0; edge < count; ++edge) {
            if (!from || !to || !belongs(to[edge], graph)) return invalid_value;
            if (!node_state(to[edge]).after.erase(from[edge])) return invalid_value;
        }
        return success;
    });
}

Error PORTER_API(GraphNodeGetDependencies)(Node node, Node* output, size_t* count) {
    return call([&] {
        if (!the<Nodes>().find(node)) return invalid_value;
        return list({node_state(node).after.begin(), node_state(node).after.end()}, output, count);
    });
}

Error PORTER_API(GraphDestroyNode)(Node node) {
    return call([&] {
        if (!the<Nodes>().find(node)) return invalid_value;
        std::vector<Node>& nodes = *the<Graphs>().find(node_state(node).graph);
        nodes.erase(std::find(nodes.begin(), nodes.end(), node));
        for (Node other : nodes) node_state(other).after.erase(node);
        the<Nodes>().remove(node);
        return success;
    });
}

Error PORTER_API(GraphDebugDotPrint)(Graph, const char*, unsigned) { unsupported("drawing a graph"); }

Error PORTER_API(GraphNodeGetType)(Node node, PORTER_API(GraphNodeType)* type) {
    return call(
        [&] { return the<Nodes>().find(node) ? give(type, node_state(node).work.type) : invalid_value; });
}

// The functions that add a kind of node, change it in a graph, and change it in an executable graph.
#define PORTER_NODE_FUNCTIONS(Kind, Parameters)                                                     \
    Error PORTER_API(GraphAdd##Kind##Node)(                                                         \
        Node* node, Graph graph, const Node* after, size_t count, const Parameters* parameters) {   \
        return add_node(node, graph, after, count, planner(parameters));                            \
    }                                                                                               \
    Error PORTER_API(Graph##Kind##NodeSetParams)(Node node, const Parameters* parameters) {         \
        return change_node(node, planner(parameters));                                              \
    }                                                                                               \
    Error PORTER_API(GraphExec##Kind##NodeSetParams)(                                               \
        Exec exec, Node node, const Parameters* parameters) {                                       \
        return change_step(exec, node, planner(parameters));                                        \
    }

PORTER_NODE_FUNCTIONS(Kernel, PORTER_API(KernelNodeParams))
PORTER_NODE_FUNCTIONS(Memcpy, PORTER_API(Memcpy3DParms))
PORTER_NODE_FUNCTIONS(Memset, PORTER_API(MemsetParams))
PORTER_NODE_FUNCTIONS(Host, PORTER_API(HostNodeParams))

Error PORTER_API(GraphKernelNodeGetParams)(Node, PORTER_API(KernelNodeParams)*) {
    unsupported("reading the arguments of a graph's kernel node");
}

Error PORTER_API(GraphAddEmptyNode)(Node* node, Graph graph, const Node* after, size_t count) {
    return add_node(node, graph, after, count, [](Work& work) {
        return give(&work, Work{PORTER_API(GraphNodeTypeEmpty), [] {}});
    });
}

Error PORTER_API(GraphAddMemcpyNode1D)(
    Node* node, Graph graph, const Node* after, size_t count, void* to, const void* from, size_t bytes,
    CopyKind kind) {
    return add_node(node, graph, after, count, copier(to, from, bytes, kind));
}

Error PORTER_API(GraphMemcpyNodeSetParams1D)(
    Node node, void* to, const void* from, size_t bytes, CopyKind kind) {
    return change_node(node, copier(to, from, bytes, kind));
}

Error PORTER_API(GraphExecMemcpyNodeSetParams1D)(
    Exec exec, Node node, void* to, const void* from, size_t bytes, CopyKind kind) {
    return change_step(exec, node, copier(to, from, bytes, kind));
}

Error PORTER_API(GraphAddChildGraphNode)(
    Node* node, Graph graph, const Node* after, size_t count, Graph child) {
    return add_node(node, graph, after, count, [&](Work& work) {
        Steps steps;
        if (Error error = schedule(steps, child)) return error;
        return give(&work, as_work(steps));
    });
}

Error PORTER_API(GraphAddEventRecordNode)(
    Node* node, Graph graph, const Node* after, size_t count, Event event) {
    return add_node(node, graph, after, count, [&](Work& work) { return plan_record(work, event); });
}

Error PORTER_API(GraphAddEventWaitNode)(
    Node* node, Graph graph, const Node* after, size_t count, Event event) {
    return add_node(node, graph, after, count, [&](Work& work) {
        return event ? give(&work, Work{PORTER_API(GraphNodeTypeWaitEvent), [] {}}) : invalid_value;
    });
}

Error PORTER_API(GraphInstantiateWithFlags)(Exec* exec, Graph graph, unsigned long long) {
    return call([&] {
        Steps steps;
        if (Error error = schedule(steps, graph)) return error;
        return give(exec, the<Execs>().add(steps));
    });
}

Error PORTER_API(GraphInstantiate)(Exec* exec, Graph graph, Node* failed, char* log, size_t log_bytes) {
    if (failed) *failed = nullptr;
    if (log && log_bytes) *log = '\0';
    return PORTER_API(GraphInstantiateWithFlags)(exec, graph, 0);
}

Error PORTER_API(GraphExecUpdate)(
    Exec exec, Graph graph, Node* failed, PORTER_API(GraphExecUpdateResult)* result) {
    return call([&] {
        Steps updated, *steps = the<Execs>().find(exec);
        if (!steps || !result || schedule(updated, graph)) return invalid_value;
        if (failed) *failed = nullptr;
        *result = PORTER_API(GraphExecUpdateErrorTopologyChanged);
        if (updated.size() != steps->size()) return PORTER_API(ErrorGraphExecUpdateFailure);
        for (size_t index = 0; index < updated.size(); ++index) {
            const Step &before = (*steps)[index], &now = updated[index];
            if (now.dependencies == before.dependencies && now.work.type == before.work.type) continue;
            if (now.work.type != before.work.type) *result = PORTER_API(GraphExecUpdateErrorNodeTypeChanged);
            if (failed) *failed = now.node;
            return PORTER_API(ErrorGraphExecUpdateFailure);
        }
        for (size_t index = 0; index < updated.size(); ++index) (*steps)[index].work = updated[index].work;
        return give(result, PORTER_API(GraphExecUpdateSuccess));
    });
}

Error PORTER_API(GraphNodeSetEnabled)(Exec exec, Node node, unsigned enabled) {
    return with_step(exec, node, [&](Step& step) { return give(&step.enabled, enabled != 0); });
}

Error PORTER_API(GraphNodeGetEnabled)(Exec exec, Node node, unsigned* enabled) {
    return with_step(exec, node, [&](Step& step) { return give(enabled, step.enabled); });
}

Error PORTER_API(GraphLaunch)(Exec exec, Stream stream) {
    return call([&] {
        Steps* steps = the<Execs>().find(exec);
        return steps ? enqueue(stream, as_work(*steps)) : invalid_value;
    });
}

Error PORTER_API(GraphUpload)(Exec exec, Stream stream) {
    return call([&] { return the<Execs>().find(exec) && is_valid(stream) ? success : invalid_value; });
}

Error PORTER_API(GraphExecDestroy)(Exec exec) {
    return call([&] { return the<Execs>().remove(exec) ? success : invalid_value; });
}
