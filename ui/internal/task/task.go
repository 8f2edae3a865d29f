// Package task takes slow work off the UI thread and brings its result back.
package task

import (
	"context"
	"sync"
	"time"

	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/say"
	"buzz/ui/internal/widgets"
)

// A Runner owns the goroutines that work for a window. Its methods belong to
// the UI thread.
type Runner struct {
	ctx  context.Context
	stop context.CancelFunc
	do   func(func())
	wg   sync.WaitGroup
}

// NewRunner returns a Runner that reaches the UI thread through do, which
// must not wait for the function to run.
func NewRunner(ctx context.Context, do func(func())) *Runner {
	r := &Runner{do: do}
	r.ctx, r.stop = context.WithCancel(ctx)
	return r
}

// A Task is work that Go has started.
type Task struct {
	// Cancel ends the work's context. From then on, done is not called.
	Cancel func()

	ended  chan struct{}
	finish func()
}

// Go runs work in the background, then done on the UI thread.
func (r *Runner) Go(work func(context.Context) error, done func(error)) *Task {
	var err error
	ctx, cancel := context.WithCancel(r.ctx)
	t := &Task{Cancel: cancel, ended: make(chan struct{}), finish: func() {
		if ctx.Err() == nil {
			cancel()
			done(err)
		}
	}}
	r.wg.Go(func() {
		err = work(ctx)
		if close(t.ended); ctx.Err() == nil {
			r.do(t.finish)
		}
	})
	return t
}

// Await calls done before it returns, if the work ends within d.
func (t *Task) Await(d time.Duration) {
	select {
	case <-t.ended:
		t.finish()
	case <-time.After(d):
	}
}

// After runs f on the UI thread once d has passed, unless cancel is called first.
func (r *Runner) After(d time.Duration, f func()) (cancel func()) {
	return r.Go(func(ctx context.Context) error {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
		return nil
	}, func(error) { f() }).Cancel
}

// Close cancels all work and waits for it.
func (r *Runner) Close() {
	r.stop()
	r.wg.Wait()
}

// A Job does one piece of work at a time for a form, and tells in its Notice
// that the work is under way or why it failed.
type Job struct {
	Notice *widgets.Notice
	// Retry, if set, is offered beside a failure.
	Retry func()

	runner   *Runner
	relayout func()
	cancel   func() // nil unless running
}

// NewJob returns a Job that calls relayout after each change to its Notice.
func (r *Runner) NewJob(relayout func()) *Job {
	return &Job{Notice: widgets.NewNotice(), runner: r, relayout: relayout}
}

// Run shows busy while work runs, and calls succeeded if it does. It does
// nothing while earlier work is running, so a second Enter is harmless.
func (j *Job) Run(busy string, work func(context.Context) error, succeeded func()) {
	if j.Running() {
		return
	}
	j.Notice.Set(widgets.Busy, busy)
	j.relayout()
	j.cancel = j.runner.Go(work, func(err error) {
		j.cancel = nil
		if err != nil {
			j.Fail(err)
			return
		}
		j.Notice.Hide()
		succeeded()
		j.relayout()
	}).Cancel
}

// Running reports whether work is under way.
func (j *Job) Running() bool { return j.cancel != nil }

// Fail shows err, for input that is refused before any work starts.
func (j *Job) Fail(err error) {
	j.Notice.Offer(widgets.Failure, say.Error(err), lang.L("Retry"), j.Retry)
	j.relayout()
}

// Reset abandons the work, if there is any, and hides the Notice.
func (j *Job) Reset() {
	if j.Running() {
		j.cancel()
		j.cancel = nil
	}
	if j.Notice.Visible() {
		j.Notice.Hide()
		j.relayout()
	}
}
