//go:build !amd64

package outside

func (g *goFunc) runner() func(*Call) error { return g.runReflectively }
