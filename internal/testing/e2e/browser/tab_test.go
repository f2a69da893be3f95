//go:build browser

package browser_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"gatebot/internal/testing/e2e/rig"
)

// A tab is headless Chromium. Any error on its console fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root without it
		chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() { closeTab(); stopBrowser(); cancel(); watching.Wait() })
	b := &tab{t, ctx}
	b.do(chromedp.Navigate("about:blank"))
	console := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range console {
			if err == nil && !strings.Contains(m.Text, "401") && !strings.Contains(m.Text, "ERR_CONNECTION") {
				t.Errorf("the console says: %s", m.Text)
			}
		}
	})
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b *tab) click(selector string) { b.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }

func (b *tab) doubleClick(selector string) {
	b.Helper()
	b.click(selector)
	b.until(fmt.Sprintf("document.querySelector(%q).ariaPressed == 'true'", selector))
	b.until(fmt.Sprintf("document.querySelector(%q).dispatchEvent(new MouseEvent('click', {detail: 2}))", selector))
}

// another opens a second tab in the same browser.
func (b *tab) another(url string) *tab {
	b.Helper()
	ctx, closeTab := chromedp.NewContext(b.ctx)
	b.Cleanup(closeTab)
	other := &tab{b.T, ctx}
	other.do(chromedp.Navigate(url))
	return other
}

func (b *tab) keys(selector, keys string) {
	b.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// until waits for a JavaScript condition.
func (b *tab) until(condition string) {
	b.Helper()
	rig.Until(b.T, condition, func() bool {
		met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		return err == nil && met
	})
}

// sees waits until a visible element holds the text.
func (b *tab) sees(selector, text string) {
	b.Helper()
	b.until(fmt.Sprintf("[...document.querySelectorAll(%q)].some(n => n.checkVisibility() && n.innerText.includes(%q))", selector, text))
}

func (b *tab) resize(width, height int64, scheme string) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, height))
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.Fatal(err)
	}
}

// shoot saves a screenshot in $GATEBOT_SCREENSHOTS, if that is set.
func (b *tab) shoot(name string) {
	b.Helper()
	dir := os.Getenv("GATEBOT_SCREENSHOTS")
	if dir == "" {
		return
	}
	image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), image, 0o644)
	}
	if err != nil {
		b.Fatal(err)
	}
}
