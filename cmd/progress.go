package cmd

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// working shows what is going on, and for how long, until done is called. It shows
// nothing unless stderr is a terminal. Call done before printing anything else; it
// may be called again.
func (a *app) working(format string, args ...any) (done func()) {
	file, isFile := a.stderr.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	ticker := time.NewTicker(time.Second / 8)
	stop := spin(file, fmt.Sprintf(format, args...), ticker.C)
	return func() {
		ticker.Stop()
		stop()
	}
}

// spin redraws one line at each tick, and erases it when stopped.
func spin(w io.Writer, what string, ticks <-chan time.Time) (stop func()) {
	// A line that wrapped could not be erased, so wrapping is off while it is drawn.
	const erase, noWrap, wrap, frames = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h", `|/-\`
	start, stopped := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for frame := 0; ; frame++ {
			select {
			case now := <-ticks:
				fmt.Fprintf(w, erase+noWrap+"%c %s (%s)"+wrap, frames[frame%len(frames)], what, now.Sub(start).Truncate(time.Second))
			case <-stopped:
				fmt.Fprint(w, erase)
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		drawing.Wait()
	})
}
