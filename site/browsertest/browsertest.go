// Package browsertest drives Chromium over pages on disk.
//
// Start with [New]. A test fails if a page logs an error or a warning, throws,
// or asks for anything but a file: or data: URL.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"mcpdb/db/postgres/pgtest"
)

// Widths of a window, in CSS pixels.
const (
	Phone   = 390
	Desktop = 1360
)

// Scheme is the colour scheme that the reader's system prefers.
type Scheme string

// The schemes.
const (
	Light Scheme = "light"
	Dark  Scheme = "dark"
)

const (
	windowHeight = 900
	patience     = time.Minute // for one step, on a busy machine
)

// Browser is one tab. Its methods end the test if they fail, and selectors are CSS.
type Browser struct {
	tb  testing.TB
	ctx context.Context

	mu     sync.Mutex
	faults []string
}

// New starts a browser, [Desktop] wide and [Light], that lasts as long as the test.
func New(tb testing.TB) *Browser {
	tb.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		pgtest.Missing(tb, "Chromium", `run "apt install chromium", or put it on the PATH as "chromium"`)
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), // a faulty page is reported, and reaches no one
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),          // Chromium has no sandbox for root
	})
	b := &Browser{tb: tb}
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(tb.Context()), options...)
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(b.watch))
	b.ctx = ctx
	tb.Cleanup(func() {
		closeTab()
		stop()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range b.faults {
			tb.Errorf("in the browser: %s", fault)
		}
	})
	// The browser ends with the context of its first step, so that one has no deadline.
	b.must(chromedp.Do(ctx))
	b.View(Desktop, Light)
	return b
}

func (b *Browser) watch(event any) {
	var fault string
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		fault = e.ExceptionDetails.Text
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			fault += " " + thrown.Description
		}
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "warning" || e.Type == "assert" {
			fault = "console " + string(e.Type)
			for _, arg := range e.Args {
				fault += " " + string(arg.Value) + arg.Description
			}
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" || e.Entry.Level == "warning" {
			fault = e.Entry.Text + " " + e.Entry.URL
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "file:///") && !strings.HasPrefix(e.Request.URL, "data:") {
			fault = "request for " + e.Request.URL
		}
	}
	if fault != "" {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.faults = append(b.faults, fault)
	}
}

func (b *Browser) must(err error) {
	b.tb.Helper()
	if err != nil {
		b.tb.Fatal(err)
	}
}

// Run performs any action of chromedp and returns its result.
func Run[T any](b *Browser, action chromedp.Action[T]) T {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	b.must(err)
	return result
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](b *Browser, expression string) T {
	b.tb.Helper()
	return Run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Open loads a file.
func (b *Browser) Open(file string) {
	b.tb.Helper()
	path, err := filepath.Abs(file)
	b.must(err)
	Run(b, chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
}

// View sets the window's width and the system's colour scheme.
func (b *Browser) View(width int, scheme Scheme) {
	b.tb.Helper()
	Run(b, chromedp.EmulateViewport(int64(width), windowHeight))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: string(scheme)}},
	})
	b.must(err)
}

// DisableScripts stops the scripts of pages opened from now on. [Eval] still works.
func (b *Browser) DisableScripts() {
	b.tb.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.must(err)
}

// Click clicks the first match, once it is visible.
func (b *Browser) Click(selector string) {
	b.tb.Helper()
	b.Wait(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector))
	Run(b, chromedp.Click(chromedp.CSS(selector)))
}

// Type presses keys, at whatever has the focus. Package chromedp/kb names the special ones.
func (b *Browser) Type(keys string) {
	b.tb.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		// As from a keyboard, the text comes with the key, so that a page can prevent it.
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			b.must(err)
		}
	}
}

// Text returns what a reader sees of the first match, with its words one space apart.
func (b *Browser) Text(selector string) string {
	b.tb.Helper()
	return strings.Join(strings.Fields(Eval[string](b, fmt.Sprintf("document.querySelector(%q).innerText", selector))), " ")
}

// Wait returns once a JavaScript expression is true, in this page or one that it leads to.
func (b *Browser) Wait(condition string) {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for ; ; time.Sleep(20 * time.Millisecond) {
		// An error may mean only that the page is being replaced.
		met, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("document.readyState == 'complete' && Boolean("+condition+")"))
		if met {
			return
		}
		if ctx.Err() != nil {
			b.tb.Fatalf("wait for %s: %v", condition, err)
		}
	}
}
