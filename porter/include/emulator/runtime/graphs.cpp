// Graphs and stream capture. An executable graph is a list of work in an order that its edges allow.
#include <algorithm>
#include <memory>
#include <set>
#include <vector>

#include "state.h"

using namespace porter_runtime;

namespace {

using Graph = PORTER_API(Graph_t);
using Node = PORTER_API(GraphNode_t);
using Exec = PORTER_API(GraphExec_t);
using CaptureMode = PORTER_API(StreamCaptureMode);
using NodeSet = std::set<Node>;

struct NodeState {
    Graph graph;
    Work work;
    NodeSet after;
};
using Nodes = Handles<Node, NodeState>;
using Graphs = Handles<Graph, std::vector<Node>>;

struct Step {
    Node node;
    Work work;
    size_t dependencies;
};
using Steps = std::vector<Step>;
using Execs = Handles<Exec, Steps>;

NodeState& state_of(Node node) { return *the<Nodes>().find(node); }

bool belongs(Node node, Graph graph) { return the<Nodes>().find(node) && state_of(node).graph == graph; }

Node append(Graph graph, Work work, NodeSet after) {
    Node node = the<Nodes>().add({graph, std::move(work), std::move(after)});
    the<Graphs>().find(graph)->push_back(node);
    return node;
}

void destroy(Graph graph) {
    for (Node node : *the<Graphs>().find(graph)) the<Nodes>().remove(node);
    the<Graphs>().remove(graph);
}

// Of the nodes that are ready, the oldest goes first. Fails on a cycle.
Error schedule(Steps& steps, Graph graph) {
    std::vector<Node>* nodes = the<Graphs>().find(graph);
    if (!nodes) return invalid_value;
    std::map<Node, size_t> waiting;
    std::multimap<Node, Node> followers;
    NodeSet ready;
    for (Node node : *nodes) {
        if ((waiting[node] = state_of(node).after.size()) == 0) ready.insert(node);
        for (Node earlier : state_of(node).after) followers.emplace(earlier, node);
    }
    while (!ready.empty()) {
        Node node = ready.extract(ready.begin()).value();
        steps.push_back({node, state_of(node).work, state_of(node).after.size()});
        for (auto [edge, end] = followers.equal_range(node); edge != end; ++edge)
            if (--waiting[edge->second] == 0) ready.insert(edge->second);
    }
    return steps.size() == nodes->size() ? success : invalid_value;
}

Work as_work(const Steps& steps) {
    auto run = [steps] {
        for (const Step& step : steps) step.work.run();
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
    return call([&] { return the<Nodes>().find(node) ? replace(state_of(node).work, make) : invalid_value; });
}

Error change_step(Exec exec, Node node, Planner make) {
    return call([&] {
        if (Steps* steps = the<Execs>().find(exec))
            for (Step& step : *steps)
                if (step.node == node) return replace(step.work, make);
        return invalid_value;
    });
}

// With no array, tells the count. Otherwise fills the array, with nulls if there is room to spare.
Error list(const std::vector<Node>& nodes, Node* output, size_t* count) {
    if (!count) return invalid_value;
    for (size_t index = 0; output && index < *count; ++index)
        output[index] = index < nodes.size() ? nodes[index] : nullptr;
    return give(count, output ? std::min(*count, nodes.size()) : nodes.size());
}

struct Capture {
    Graph graph;
    Stream origin;
    CaptureMode mode;
    const void* thread;
    bool invalidated = false;
};

// Where a stream or an event stands in a capture: what the next node has to wait for.
struct Position {
    std::shared_ptr<Capture> capture;
    NodeSet after;
};
using CapturingStreams = std::map<Stream, Position>;
using CapturedEvents = std::map<Event, Position>;

thread_local CaptureMode thread_mode = PORTER_API(StreamCaptureModeGlobal);
const void* this_thread() { return &thread_mode; }

bool is_legacy(Stream stream) { return !stream || stream == PORTER_API(StreamLegacy); }

Error invalidate(Capture& capture, Error error) {
    capture.invalidated = true;
    return error;
}

// Whether everything that was captured comes before the end of the stream that began the capture.
bool is_joined(const Position& origin) {
    NodeSet reached = origin.after;
    const std::vector<Node>& nodes = *the<Graphs>().find(origin.capture->graph);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
        if (!reached.count(*node)) return false;
        reached.insert(state_of(*node).after.begin(), state_of(*node).after.end());
    }
    return true;
}

template <class Positions> void leave(const Capture* capture) {
    Positions& positions = the<Positions>();
    for (auto entry = positions.begin(); entry != positions.end();)
        entry = entry->second.capture.get() == capture ? positions.erase(entry) : std::next(entry);
}

}  // namespace

bool porter_runtime::is_capturing(Stream stream) { return the<CapturingStreams>().count(stream); }
bool porter_runtime::is_captured(Event event) { return the<CapturedEvents>().count(event); }
void porter_runtime::forget_captured(Event event) { the<CapturedEvents>().erase(event); }

void porter_runtime::capture_record(Event event, Stream stream) {
    the<CapturedEvents>()[event] = the<CapturingStreams>()[stream];
}

Error porter_runtime::capture(Stream stream, Work work) {
    Position& position = the<CapturingStreams>()[stream];
    if (position.capture->invalidated) return PORTER_API(ErrorStreamCaptureInvalidated);
    position.after = {append(position.capture->graph, std::move(work), position.after)};
    return success;
}

Error porter_runtime::capture_wait(Stream stream, Event event) {
    if (!is_captured(event)) return success;
    const Position& awaited = the<CapturedEvents>()[event];
    if (is_legacy(stream)) return invalidate(*awaited.capture, PORTER_API(ErrorStreamCaptureImplicit));
    Position& position = the<CapturingStreams>().emplace(stream, awaited).first->second;
    if (position.capture != awaited.capture) return invalidate(*position.capture, PORTER_API(ErrorStreamCaptureMerge));
    position.after.insert(awaited.after.begin(), awaited.after.end());
    return success;
}

Error porter_runtime::refuse_during_capture(Stream stream) {
    for (auto& [capturing, position] : the<CapturingStreams>()) {
        if (capturing == stream) return invalidate(*position.capture, PORTER_API(ErrorStreamCaptureUnsupported));
        if (is_legacy(stream) && is_blocking(capturing))
            return invalidate(*position.capture, PORTER_API(ErrorStreamCaptureImplicit));
    }
    return success;
}

Error porter_runtime::refuse_during_any_capture() {
    if (thread_mode == PORTER_API(StreamCaptureModeRelaxed)) return success;
    for (auto& [stream, position] : the<CapturingStreams>()) {
        Capture& capture = *position.capture;
        bool global = capture.mode == PORTER_API(StreamCaptureModeGlobal) && capture.mode == thread_mode;
        bool own = capture.thread == this_thread() && capture.mode != PORTER_API(StreamCaptureModeRelaxed);
        if (global || own) return invalidate(capture, PORTER_API(ErrorStreamCaptureUnsupported));
    }
    return success;
}

Error PORTER_API(StreamBeginCapture)(Stream stream, CaptureMode mode) {
    return call([&] {
        if (!is_valid(stream)) return invalid_handle;
        if (is_legacy(stream)) return PORTER_API(ErrorStreamCaptureUnsupported);
        if (is_capturing(stream)) return PORTER_API(ErrorIllegalState);
        Capture capture = {the<Graphs>().add({}), stream, mode, this_thread()};
        the<CapturingStreams>()[stream] = {std::make_shared<Capture>(capture), {}};
        return success;
    });
}

Error PORTER_API(StreamEndCapture)(Stream stream, Graph* graph) {
    return call([&] {
        if (!graph) return invalid_value;
        *graph = nullptr;
        if (!is_capturing(stream)) return PORTER_API(ErrorIllegalState);
        Position position = the<CapturingStreams>()[stream];
        const Capture& capture = *position.capture;
        if (capture.origin != stream) return PORTER_API(ErrorStreamCaptureUnmatched);
        if (capture.mode != PORTER_API(StreamCaptureModeRelaxed) && capture.thread != this_thread())
            return PORTER_API(ErrorStreamCaptureWrongThread);
        leave<CapturingStreams>(&capture);
        leave<CapturedEvents>(&capture);
        if (!capture.invalidated && is_joined(position)) return give(graph, capture.graph);
        destroy(capture.graph);
        return capture.invalidated ? PORTER_API(ErrorStreamCaptureInvalidated)
                                   : PORTER_API(ErrorStreamCaptureUnjoined);
    });
}

Error PORTER_API(StreamIsCapturing)(Stream stream, PORTER_API(StreamCaptureStatus)* status) {
    return PORTER_API(StreamGetCaptureInfo)(stream, status);
}

Error PORTER_API(StreamGetCaptureInfo)(
    Stream stream, PORTER_API(StreamCaptureStatus)* status, unsigned long long* id) {
    return call([&] {
        if (!is_valid(stream)) return invalid_handle;
        if (!is_capturing(stream)) return give(status, PORTER_API(StreamCaptureStatusNone));
        const Capture& capture = *the<CapturingStreams>()[stream].capture;
        if (id) *id = uintptr_t(capture.graph);
        if (capture.invalidated) return give(status, PORTER_API(StreamCaptureStatusInvalidated));
        return give(status, PORTER_API(StreamCaptureStatusActive));
    });
}

Error PORTER_API(ThreadExchangeStreamCaptureMode)(CaptureMode* mode) {
    if (mode) std::swap(*mode, thread_mode);
    return report(mode ? success : invalid_value);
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
        for (Node node : *nodes) copies[node] = append(*clone, state_of(node).work, {});
        for (Node node : *nodes)
            for (Node earlier : state_of(node).after) state_of(copies[node]).after.insert(copies[earlier]);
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
            if (state_of(node).after.empty()) roots.push_back(node);
        return list(roots, output, count);
    });
}

Error PORTER_API(GraphGetEdges)(Graph graph, Node* from, Node* to, size_t* count) {
    return call([&] {
        if (!the<Graphs>().find(graph) || !count || !from != !to) return invalid_value;
        std::vector<Node> sources, targets;
        for (Node node : *the<Graphs>().find(graph)) {
            sources.insert(sources.end(), state_of(node).after.begin(), state_of(node).after.end());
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
            if (!from || !to || !belongs(from[edge], graph) || !belongs(to[edge], graph)) return invalid_value;
            if (from[edge] == to[edge] || !state_of(to[edge]).after.insert(from[edge]).second) return invalid_value;
        }
        return success;
    });
}

Error PORTER_API(GraphNodeGetType)(Node node, PORTER_API(GraphNodeType)* type) {
    return call([&] { return the<Nodes>().find(node) ? give(type, state_of(node).work.type) : invalid_value; });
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
    return add_node(node, graph, after, count, [&](Work& work) { return plan_copy(work, to, from, bytes, kind); });
}

Error PORTER_API(GraphAddChildGraphNode)(Node* node, Graph graph, const Node* after, size_t count, Graph child) {
    return add_node(node, graph, after, count, [&](Work& work) {
        Steps steps;
        if (Error error = schedule(steps, child)) return error;
        return give(&work, as_work(steps));
    });
}

Error PORTER_API(GraphAddEventRecordNode)(Node* node, Graph graph, const Node* after, size_t count, Event event) {
    return add_node(node, graph, after, count, [&](Work& work) { return plan_record(work, event); });
}

Error PORTER_API(GraphAddEventWaitNode)(Node* node, Graph graph, const Node* after, size_t count, Event event) {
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

Error PORTER_API(GraphExecUpdate)(Exec exec, Graph graph, Node* failed, PORTER_API(GraphExecUpdateResult)* result) {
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
