//go:build !linux && !darwin && !windows

package jit

const canMap = false

func mapPages(int64) ([]byte, error) { return nil, ErrUnsupported }

func protectPages([]byte, protection) error { return ErrUnsupported }

func unmapPages([]byte) error { return ErrUnsupported }

func trimPages([]byte) error { return ErrUnsupported }
