#include "expect.h"

// The digits of the result tell which launches ran, and in what order.
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

void increment(void* counter) { ++*static_cast<int*>(counter); }

API(Stream_t) first, second;
int* number;

int run(API(GraphExec_t) exec) {
    OK(API(Memset)(number, 0, 4));
    OK(API(GraphLaunch)(exec, first));
    OK(API(StreamSynchronize)(first));
    return fetch(number);
}

void streams_and_events() {
    API(Stream_t) urgent;
    API(Event_t) start, end, untimed;
    int least, greatest, priority, calls = 0;
    float elapsed = 0;
    OK(API(DeviceGetStreamPriorityRange)(&least, &greatest));
    OK(API(StreamCreateWithPriority)(&urgent, API(StreamNonBlocking), -100));
    OK(API(StreamGetPriority)(urgent, &priority));
    EXPECT(priority == greatest && greatest < least);
    OK(API(EventCreate)(&start));
    OK(API(EventCreate)(&end));
    OK(API(EventCreateWithFlags)(&untimed, API(EventDisableTiming)));
    OK(API(EventRecord)(start, urgent));
    FAILS(InvalidResourceHandle, API(EventElapsedTime)(&elapsed, start, end));
    OK(API(LaunchHostFunc)(urgent, increment, &calls));
    OK(API(StreamAddCallback)(
        urgent, [](API(Stream_t), API(Error_t), void* data) { increment(data); }, &calls, 0));
    OK(API(EventRecord)(end, urgent));
    OK(API(EventRecord)(untimed, urgent));
    OK(API(EventSynchronize)(end));
    OK(API(EventElapsedTime)(&elapsed, start, end));
    EXPECT(elapsed > 0 && calls == 2);
    FAILS(InvalidResourceHandle, API(EventElapsedTime)(&elapsed, start, untimed));
    OK(API(StreamDestroy)(urgent));
    append<<<1, 1, 0, urgent>>>(number, 1);
    FAILS(InvalidResourceHandle, API(PeekAtLastError)());
}

API(Error_t) capture_fork(API(Graph_t)* graph, int digit, bool join) {
    API(Event_t) forked, joined;
    OK(API(EventCreate)(&forked));
    OK(API(EventCreate)(&joined));
    OK(API(StreamBeginCapture)(first, API(StreamCaptureModeGlobal)));
    append<<<1, 1, 0, first>>>(number, 1);
    OK(API(EventRecord)(forked, first));
    OK(API(StreamWaitEvent)(second, forked, 0));
    append<<<1, 1, 0, second>>>(number, digit);
    OK(API(EventRecord)(joined, second));
    if (join) OK(API(StreamWaitEvent)(first, joined, 0));
    append<<<1, 1, 0, first>>>(number, 3);
    return API(StreamEndCapture)(first, graph);
}

void captured() {
    API(Graph_t) graph, other;
    API(GraphExec_t) exec;
    API(GraphNode_t) failed;
    API(GraphExecUpdateResult) result;
    size_t nodes = 0;
    OK(API(Memset)(number, 0, 4));
    OK(capture_fork(&graph, 2, true));
    EXPECT(fetch(number) == 0);
    OK(API(GraphGetNodes)(graph, nullptr, &nodes));
    EXPECT(nodes == 3);
    OK(API(GraphInstantiate)(&exec, graph, nullptr, nullptr, 0));
    OK(API(GraphDestroy)(graph));
    EXPECT(run(exec) == 123 && run(exec) == 123);
    OK(capture_fork(&other, 9, true));
    OK(API(GraphExecUpdate)(exec, other, &failed, &result));
    EXPECT(run(exec) == 193);
    FAILS(StreamCaptureUnjoined, capture_fork(&other, 2, false));

    FAILS(StreamCaptureUnsupported, API(StreamBeginCapture)(0, API(StreamCaptureModeGlobal)));
    OK(API(StreamBeginCapture)(first, API(StreamCaptureModeGlobal)));
    FAILS(StreamCaptureUnsupported, API(StreamSynchronize)(first));
    FAILS(StreamCaptureInvalidated, API(StreamEndCapture)(first, &other));
    EXPECT(other == nullptr);
}

void built_by_hand() {
    API(Graph_t) graph;
    API(GraphExec_t) exec;
    API(GraphNode_t) late, early, set, copy, host;
    int digit = 2, copied = 0, calls = 0;
    void* arguments[] = {&number, &digit};
    API(KernelNodeParams) launch = {};
    launch.func = (void*)append;
    launch.kernelParams = arguments;
    API(MemsetParams) seven = {};
    seven.dst = number;
    seven.value = 7;
    seven.elementSize = 4;
    seven.width = seven.height = 1;
    API(HostNodeParams) call = {increment, &calls};

    // The nodes are made in the reverse of the order that their edges give.
    OK(API(GraphCreate)(&graph, 0));
    OK(API(GraphAddKernelNode)(&late, graph, nullptr, 0, &launch));
    digit = 1;
    OK(API(GraphAddKernelNode)(&early, graph, nullptr, 0, &launch));
    OK(API(GraphAddMemsetNode)(&set, graph, nullptr, 0, &seven));
    OK(API(GraphAddDependencies)(graph, &early, &late, 1));
    OK(API(GraphAddDependencies)(graph, &set, &early, 1));
    OK(API(GraphAddMemcpyNode1D)(&copy, graph, &late, 1, &copied, number, 4, API(MemcpyDeviceToHost)));
    OK(API(GraphAddHostNode)(&host, graph, &copy, 1, &call));
    OK(API(GraphInstantiateWithFlags)(&exec, graph, 0));
    EXPECT(run(exec) == 712 && copied == 712 && calls == 1);

    digit = 5;
    OK(API(GraphExecKernelNodeSetParams)(exec, late, &launch));
    EXPECT(run(exec) == 715);
    OK(API(GraphNodeSetEnabled)(exec, early, 0));
    EXPECT(run(exec) == 75);
    OK(API(GraphAddDependencies)(graph, &host, &set, 1));
    FAILS(InvalidValue, API(GraphInstantiateWithFlags)(&exec, graph, 0));
}

int main() {
    OK(API(Malloc)(&number, 4));
    OK(API(StreamCreate)(&first));
    OK(API(StreamCreate)(&second));
    streams_and_events();
    captured();
    built_by_hand();
    return finish();
}
