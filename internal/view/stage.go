package view

import "pablo/internal/pipeline"

type Stage struct{}

func Freeze(pipeline.Snapshot) *Stage { return &Stage{} }

func (s *Stage) Focus(string, int) bool { return false }

func Dot([]*Stage) string { return "" }
