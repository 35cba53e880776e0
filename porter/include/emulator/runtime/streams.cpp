// Streams and events. Running work in the order of submission is one of the orders that streams allow.
#include <algorithm>

#include "state.h"

using namespace porter_runtime;

namespace {

// Lower numbers go first.
// The range describes the device, so it moves when the checker probes for such values.
int least_priority() { return porter_engine::settings().probing ? 2 : PORTER_PICK(0, 1); }
int greatest_priority() { return porter_engine::settings().probing ? -3 : PORTER_PICK(-5, -1); }

struct StreamState {
    unsigned flags;
    int priority;
};
using Streams = Handles<Stream, StreamState>;

struct EventState {
    unsigned flags;
    bool recorded;
    double milliseconds;
};
using Events = Handles<Event, EventState>;

bool is_built_in(Stream stream) { return uintptr_t(stream) <= uintptr_t(PORTER_API(StreamPerThread)); }

StreamState stream_state(Stream stream) {
    return is_built_in(stream) ? StreamState{} : *the<Streams>().find(stream);
}

Error await(Stream stream) {
    return call([&] { return is_valid(stream) ? refuse_during_capture(stream) : invalid_handle; });
}

Error await(Event event) {
    return call([&] {
        if (!the<Events>().find(event)) return invalid_handle;
        return is_captured(event) ? PORTER_API(ErrorCapturedEvent) : success;
    });
}

}  // namespace

bool porter_runtime::is_valid(Stream stream) { return is_built_in(stream) || the<Streams>().find(stream); }

bool porter_runtime::is_blocking(Stream stream) {
    return is_valid(stream) && !(stream_state(stream).flags & PORTER_API(StreamNonBlocking));
}

Error porter_runtime::enqueue(Stream stream, Work work) {
    if (!is_valid(stream)) return invalid_handle;
    if (is_capturing(stream)) return capture(stream, std::move(work));
    if (Error error = refuse_during_capture(stream)) return error;
    work.run();
    return success;
}

Error porter_runtime::plan_record(Work& work, Event event) {
    if (!the<Events>().find(event)) return invalid_handle;
    work.type = PORTER_API(GraphNodeTypeEventRecord);
    work.run = [event] {
        EventState* state = the<Events>().find(event);
        if (!state) return;
        state->recorded = true;
        if (!(state->flags & PORTER_API(EventDisableTiming)))
            state->milliseconds = porter_engine::milliseconds();
    };
    return success;
}

void porter_runtime::reset_streams() {
    the<Streams>().objects.clear();
    the<Events>().objects.clear();
}

Error PORTER_API(DeviceSynchronize)() { return call(refuse_during_any_capture); }
Error PORTER_API(StreamSynchronize)(Stream stream) { return await(stream); }
Error PORTER_API(StreamQuery)(Stream stream) { return await(stream); }
Error PORTER_API(EventSynchronize)(Event event) { return await(event); }
Error PORTER_API(EventQuery)(Event event) { return await(event); }

Error PORTER_API(StreamCreate)(Stream* stream) { return PORTER_API(StreamCreateWithPriority)(stream, 0, 0); }

Error PORTER_API(StreamCreateWithFlags)(Stream* stream, unsigned flags) {
    return PORTER_API(StreamCreateWithPriority)(stream, flags, 0);
}

Error PORTER_API(StreamCreateWithPriority)(Stream* stream, unsigned flags, int priority) {
    return call([&] {
        if (flags > PORTER_API(StreamNonBlocking)) return invalid_value;
        return give(
            stream, the<Streams>().add({flags, std::clamp(priority, greatest_priority(), least_priority())}));
    });
}

Error PORTER_API(StreamDestroy)(Stream stream) {
    return call([&] { return the<Streams>().remove(stream) ? success : invalid_handle; });
}

Error PORTER_API(StreamGetFlags)(Stream stream, unsigned* flags) {
    return call([&] { return is_valid(stream) ? give(flags, stream_state(stream).flags) : invalid_handle; });
}

Error PORTER_API(StreamGetPriority)(Stream stream, int* priority) {
    return call(
        [&] { return is_valid(stream) ? give(priority, stream_state(stream).priority) : invalid_handle; });
}

Error PORTER_API(StreamGetDevice)(Stream stream, int* device) {
    return call([&] { return is_valid(stream) ? give(device, 0) : invalid_handle; });
}

Error PORTER_API(StreamGetId)(Stream stream, unsigned long long* id) {
    return call([&] { return is_valid(stream) ? give(id, stream ? uintptr_t(stream) : 1) : invalid_handle; });
}

// The attributes of a stream tune the cache and the scheduler, and change no result.
Error PORTER_API(StreamSetAttribute)(
    Stream stream, PORTER_API(StreamAttrID), const PORTER_API(StreamAttrValue)* value) {
    return call([&] { return !is_valid(stream) ? invalid_handle : value ? success : invalid_value; });
}

Error PORTER_API(DeviceGetStreamPriorityRange)(int* least, int* greatest) {
    if (least) *least = least_priority();
    if (greatest) *greatest = greatest_priority();
    return report(success);
}

Error PORTER_API(StreamWaitEvent)(Stream stream, Event event, unsigned flags) {
    return call([&] {
        if (!is_valid(stream) || !the<Events>().find(event)) return invalid_handle;
        if (flags > PORTER_API(EventWaitExternal)) return invalid_value;
        if (flags) return enqueue(stream, {PORTER_API(GraphNodeTypeWaitEvent), [] {}});
        return capture_wait(stream, event);
    });
}

Error PORTER_API(StreamAddCallback)(
    Stream stream, PORTER_API(StreamCallback_t) callback, void* data, unsigned flags) {
    return call([&] {
        if (!callback || flags) return invalid_value;
        if (Error error = refuse_during_capture(stream)) return error;
        return enqueue(stream, {PORTER_API(GraphNodeTypeHost), [=] { callback(stream, success, data); }});
    });
}

Error PORTER_API(LaunchHostFunc)(Stream stream, PORTER_API(HostFn_t) function, void* data) {
    return call([&] {
        if (!function) return invalid_value;
        return enqueue(stream, {PORTER_API(GraphNodeTypeHost), [=] { function(data); }});
    });
}

Error PORTER_API(EventCreate)(Event* event) { return PORTER_API(EventCreateWithFlags)(event, 0); }

Error PORTER_API(EventCreateWithFlags)(Event* event, unsigned flags) {
    return call([&] {
        if (flags & ~PORTER_PICK(7u, 0xE0000007u)) return invalid_value;
        bool timed = !(flags & PORTER_API(EventDisableTiming));
        if (timed && (flags & PORTER_API(EventInterprocess))) return invalid_value;
        return give(event, the<Events>().add({flags, false, 0}));
    });
}

Error PORTER_API(EventDestroy)(Event event) {
    return call([&] { return the<Events>().remove(event) ? success : invalid_handle; });
}

Error PORTER_API(EventRecord)(Event event, Stream stream) {
    return PORTER_API(EventRecordWithFlags)(event, stream, 0);
}

Error PORTER_API(EventRecordWithFlags)(Event event, Stream stream, unsigned flags) {
    return call([&] {
        Work work;
        if (flags > PORTER_API(EventRecordExternal)) return invalid_value;
        if (Error error = plan_record(work, event)) return error;
        forget_captured(event);
        if (flags || !is_capturing(stream)) return enqueue(stream, work);
        capture_record(event, stream);
        return success;
    });
}

Error PORTER_API(EventElapsedTime)(float* elapsed, Event start, Event end) {
    return call([&] {
        for (Event event : {start, end}) {
            EventState* state = the<Events>().find(event);
            if (is_captured(event)) return PORTER_API(ErrorCapturedEvent);
            if (!state || !state->recorded || (state->flags & PORTER_API(EventDisableTiming)))
                return invalid_handle;
        }
        return give(elapsed, the<Events>().find(end)->milliseconds - the<Events>().find(start)->milliseconds);
    });
}

Error PORTER_API(IpcGetEventHandle)(PORTER_API(IpcEventHandle_t)*, Event) {
    unsupported("interprocess events");
}
Error PORTER_API(IpcOpenEventHandle)(Event*, PORTER_API(IpcEventHandle_t)) {
    unsupported("interprocess events");
}
