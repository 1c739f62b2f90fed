package view_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"pablo/internal/testing/testenv"
)

const windowWidth, windowHeight = 1280, 720

// startBrowser needs no --no-sandbox: chromedp adds that for root, as whom Chromium does not start without.
func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-smooth-scrolling", true),
		// A new process for each page would take most of the time.
		chromedp.Flag("process-per-site", true), chromedp.Flag("disable-back-forward-cache", true))
	ctx, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopProcess)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(windowWidth, windowHeight)); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// A user works a page with the mouse and the keyboard.
type user struct {
	*testing.T
	browser context.Context
}

func (u user) do(steps ...chromedp.Action[chromedp.Void]) {
	u.Helper()
	if err := chromedp.Do(u.browser, steps...); err != nil {
		u.Fatal(err)
	}
}

// ask evaluates an expression once the page has been drawn.
func ask[T any](u user, expression string) T {
	u.Helper()
	script := "new Promise(requestAnimationFrame).then(() => " + expression + ")"
	answer, err := chromedp.Run(u.browser, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		u.Fatal(err)
	}
	return answer
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}

// open also fails the test if the page's script throws from then on.
func (u user) open(path string) {
	u.Helper()
	u.do(chromedp.Navigate("file://" + path))
	const watch = `var faults = []; addEventListener("error", event => faults.push(event.error?.stack ?? event.message));`
	u.do(chromedp.Evaluate[chromedp.Void](read(u.T, "testdata/probe.js") + watch))
}

func (u user) checkFaults() {
	u.Helper()
	for _, fault := range ask[[]string](u, "faults") {
		u.Error(fault)
	}
}

// in is the selector of something within a column.
func in(column, selector string) string { return fmt.Sprintf(`[data-title=%q] %s`, column, selector) }

func (u user) aim(selector, pattern string) (x, y float64) {
	u.Helper()
	point := ask[[2]float64](u, fmt.Sprintf("probe.aim(%s, %s)", quote(selector), quote(pattern)))
	return point[0], point[1]
}

func (u user) click(selector, pattern string) {
	u.Helper()
	u.do(chromedp.MouseClickXY(u.aim(selector, pattern)))
	u.checkFaults()
}

func (u user) press(keys ...string) {
	u.Helper()
	u.do(chromedp.KeyEvent(strings.Join(keys, "")))
	u.checkFaults()
}

func (u user) texts(selector string, onlyInView bool) string {
	u.Helper()
	return ask[string](u, fmt.Sprintf("probe.texts(%s, %t)", quote(selector), onlyInView))
}

// sees checks the text of the elements that are on the screen, a line for each.
func (u user) sees(selector, pattern string) {
	u.Helper()
	u.match(selector+" in view", u.texts(selector, true), pattern)
}

// finds is sees for all the elements, wherever they lie.
func (u user) finds(selector, pattern string) {
	u.Helper()
	u.match(selector, u.texts(selector, false), pattern)
}

func (u user) match(what, text, pattern string) {
	u.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		u.Errorf("%s does not match %#q:\n%s", what, pattern, text)
	}
}

// photograph saves the screen, if the flag asks for that.
func (u user) photograph() {
	if *screenshots == "" {
		return
	}
	png, err := chromedp.Run(u.browser, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, filepath.Base(u.Name())+".png"), png, 0o666)
	}
	if err != nil {
		u.Error(err)
	}
}
