// Stream capture: work given to a capturing stream becomes a node, and events carry its edges across streams.
#include <memory>

#include "graph_nodes.h"

using namespace porter_runtime;

namespace {

using CaptureMode = PORTER_API(StreamCaptureMode);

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
        reached.insert(node_state(*node).after.begin(), node_state(*node).after.end());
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
    if (position.capture != awaited.capture)
        return invalidate(*position.capture, PORTER_API(ErrorStreamCaptureMerge));
    position.after.insert(awaited.after.begin(), awaited.after.end());
    return success;
}

Error porter_runtime::refuse_during_capture(Stream stream) {
    for (auto& [capturing, position] : the<CapturingStreams>()) {
        if (capturing == stream)
            return invalidate(*position.capture, PORTER_API(ErrorStreamCaptureUnsupported));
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
