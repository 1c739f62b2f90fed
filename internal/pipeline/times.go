package pipeline

import (
	"slices"
	"time"
)

// PassTime is the time spent in a pass, summed over all functions and cores.
type PassTime struct {
	Pass string
	Time time.Duration
}

type passTimes []PassTime

func (t *passTimes) add(pass string, d time.Duration) {
	if i := slices.IndexFunc(*t, func(p PassTime) bool { return p.Pass == pass }); i >= 0 {
		(*t)[i].Time += d
		return
	}
	*t = append(*t, PassTime{pass, d})
}

// Times lists the passes that ran, if Options.Timed was set. All value numbering counts as "gvn".
func (u *Unit) Times() []PassTime { return u.times }
