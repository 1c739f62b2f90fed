//go:build !amd64

package jit

import (
	"reflect"

	"pablo/graph"
	"pablo/internal/run/outside"
)

const noModules = "jit: no Module can be loaded here"

func runNative(*stack) { panic(noModules) }

// Bind is never called, as there is no Func.
func (Func) Bind(*outside.Shape, *graph.Signature, Explainer) reflect.Value { panic(noModules) }
