package main

import (
	"errors"
	"strconv"

	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
)

// levels are what may follow -O.
var levels = map[string]struct {
	level  int
	thrift module.Thrift
}{
	"0": {level: 0}, "1": {level: 1}, "g": {level: 1}, "2": {level: 2}, "3": {level: 2},
	"s": {2, module.Small}, "z": {2, module.Smallest},
}

// levelFlag is the pflag.Value of -O.
type levelFlag struct{ options *pipeline.Options }

func newLevelFlag(options *pipeline.Options) levelFlag {
	options.Level = levels["2"].level
	return levelFlag{options}
}

func (f levelFlag) Set(name string) error {
	named, ok := levels[name]
	if !ok {
		return errors.New("use -O0, -O1, -O2, -O3, -Os, -Oz or -Og")
	}
	f.options.Level, f.options.Thrift = named.level, named.thrift
	return nil
}

func (f levelFlag) String() string { return strconv.Itoa(f.options.Level) }

func (levelFlag) Type() string { return "level" }
