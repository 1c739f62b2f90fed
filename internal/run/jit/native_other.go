//go:build !amd64

package jit

func runNative(*stack) { panic("jit: no Module can be loaded here") }
