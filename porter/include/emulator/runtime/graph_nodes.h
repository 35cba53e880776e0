// The nodes of graphs, which both graphs.cpp and capture.cpp add to. Programs never include this.
#pragma once
#include <set>
#include <vector>

#include "state.h"

namespace porter_runtime {

using Graph = PORTER_API(Graph_t);
using Node = PORTER_API(GraphNode_t);
using NodeSet = std::set<Node>;

struct NodeState {
    Graph graph;
    Work work;
    NodeSet after;
};
using Nodes = Handles<Node, NodeState>;
using Graphs = Handles<Graph, std::vector<Node>>;

inline NodeState& node_state(Node node) { return *the<Nodes>().find(node); }

Node append(Graph graph, Work work, NodeSet after);
void destroy(Graph graph);

}  // namespace porter_runtime
