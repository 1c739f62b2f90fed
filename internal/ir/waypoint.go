package ir

import "pablo/graph"

// Waypoint takes memory and does nothing. It keeps an instruction for a jump in unoptimized code,
// so that a debugger can stop at a break, a continue or a goto.
const Waypoint = Assembly + 1

func init() { graph.Define(Waypoint, "Waypoint", 1, graph.Effect, nil) }
