package testenv

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"pablo/internal/target/cpu"
)

// Condition answers a test script's [elf], [cpu:LEVEL] and [tool:NAME]. In CI every tool counts as installed.
func Condition(name string) (bool, error) {
	switch kind, argument, _ := strings.Cut(name, ":"); kind {
	case "elf":
		return runtime.GOOS == "linux" && runtime.GOARCH == "amd64", nil
	case "cpu":
		level, err := cpu.Parse(argument)
		return CanRun(level), err
	case "tool":
		_, err := exec.LookPath(argument)
		return err == nil || os.Getenv("CI") == "true", nil
	}
	return false, errors.New("unknown condition")
}
