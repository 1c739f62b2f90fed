//go:build !linux && !darwin && !windows

package jit

const canMap = false

func mapPages(int64) ([]byte, error) { return nil, ErrUnsupported }

func protectPages([]byte, protection) error { return ErrUnsupported }

func unmapPages([]byte) error { return ErrUnsupported }

func reservePages(int64) ([]byte, error) { return nil, ErrUnsupported }

func keepPages([]byte, uintptr, uintptr) ([]byte, error) { return nil, ErrUnsupported }

func releasePages([]byte) error { return ErrUnsupported }
