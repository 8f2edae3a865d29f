package server

import (
	"bytes"
	"context"
	"sync"

	"github.com/coder/websocket"
)

const (
	// maxQueuedBytes is how far a client may fall behind live events.
	maxQueuedBytes = 8 << 20
	// pacedBytes is how much history may be queued, or written at once.
	pacedBytes = 128 << 10
)

// An outbox writes a socket's frames in order. It has a goroutine only while it
// has frames.
type outbox struct {
	ws     *websocket.Conn
	conn   *corkedConn
	fail   func(error) // ends the socket; must not block
	writer sync.WaitGroup

	mu      sync.Mutex // guards the rest
	queue   []frame
	bytes   int // queued or being written
	writing bool
	closed  bool
	wrote   chan struct{} // if not nil, is closed when bytes next falls
}

// send queues f without blocking. A client that falls too far behind is
// disconnected, so that it resumes rather than miss an event.
func (o *outbox) send(f frame) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.closed:
	case o.bytes > maxQueuedBytes:
		o.closed, o.queue = true, nil
		o.fail(errSlowClient)
	default:
		o.queue, o.bytes = append(o.queue, f), o.bytes+f.cost()
		if !o.writing {
			o.writing = true
			o.writer.Go(o.drain)
		}
	}
}

// pace waits until the client has taken most of what is queued.
func (o *outbox) pace(ctx context.Context) error {
	for {
		o.mu.Lock()
		if o.bytes <= pacedBytes {
			o.mu.Unlock()
			return ctx.Err()
		}
		if o.wrote == nil {
			o.wrote = make(chan struct{})
		}
		wrote := o.wrote
		o.mu.Unlock()
		select {
		case <-wrote:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// close takes no more frames, and waits until the queued ones are written or
// the connection fails.
func (o *outbox) close() {
	o.mu.Lock()
	o.closed = true
	o.mu.Unlock()
	o.writer.Wait()
}

func (o *outbox) drain() {
	for frames, size := o.take(0); frames != nil; frames, size = o.take(size) {
		if err := o.write(frames); err != nil {
			o.mu.Lock()
			o.closed, o.queue = true, nil
			o.mu.Unlock()
			o.fail(err)
		}
	}
}

// take counts written bytes out, and returns the next frames or nil.
func (o *outbox) take(written int) (frames []frame, size int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bytes -= written; o.wrote != nil {
		close(o.wrote)
		o.wrote = nil
	}
	n := 0
	for ; n < len(o.queue) && size < pacedBytes; n++ {
		size += o.queue[n].cost()
	}
	if n == 0 {
		o.writing, o.queue = false, nil
		return nil, 0
	}
	frames, o.queue = o.queue[:n], o.queue[n:]
	return frames, size
}

func (o *outbox) write(frames []frame) error {
	scratch := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(scratch)
	o.conn.cork()
	for _, f := range frames {
		scratch.Grow(f.cost())
		// Nothing blocks while corked, so there is nothing to cancel.
		if err := o.ws.Write(context.Background(), websocket.MessageText, f.appendTo(scratch.AvailableBuffer())); err != nil {
			return err
		}
	}
	return o.conn.uncork()
}
