package client

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"buzz/core/event"
	"buzz/core/fault"
)

const (
	maxFrame = 4 << 20 // room for the member list of a large channel
	// A socket that has been silent for pingEvery is pinged, and given as long to answer.
	pingEvery = 15 * time.Second
)

// A Conn is a logged-in socket. It is safe for concurrent use.
type Conn struct {
	client *Client
	info   Info
	ws     *websocket.Conn
	ctx    context.Context // ends, with a cause, when the socket does
	fail   context.CancelCauseFunc
	loops  sync.WaitGroup
	heard  atomic.Bool // a frame has arrived since the last ping was due

	mu      sync.Mutex // guards the fields below
	waiting map[event.ID][]chan Ack
	subs    map[string]*subscription
	lastSub int
}

// Dial opens a socket and logs in (NIP-42). The caller must close it; ctx
// limits only the dialling. If relay is not empty, a relay that goes by
// another key is refused before anything is sent to it.
func (c *Client) Dial(ctx context.Context, relay event.PubKey) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.connectTimeout)
	defer cancel()
	info, err := c.Info(ctx)
	if err != nil {
		return nil, err
	}
	if relay != "" && info.PubKey != relay {
		return nil, fault.New(fault.ErrConflict, "A different community now answers at this one's address.", "Ask its owner for a new invite link.")
	}
	ws, _, err := websocket.Dial(ctx, c.address.Socket(), &websocket.DialOptions{HTTPClient: c.http}) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return nil, fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	ws.SetReadLimit(maxFrame)
	conn := &Conn{client: c, info: info, ws: ws, waiting: map[event.ID][]chan Ack{}, subs: map[string]*subscription{}}
	conn.ctx, conn.fail = context.WithCancelCause(context.Background())
	if err := conn.login(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	conn.loops.Go(func() { conn.fail(conn.readLoop()) })
	conn.loops.Go(func() { conn.fail(conn.pingLoop()) })
	return conn, nil
}

func (c *Conn) login(ctx context.Context) error {
	for {
		f, err := c.read(ctx)
		switch {
		case err != nil:
			return err
		case f.label == "OK":
			return Ack{Accepted: f.ok, Message: f.text}.err()
		case f.label == "AUTH":
			login := event.SocketLogin{Relay: c.client.address.Socket(), Challenge: f.subject}.Event()
			if err := c.write("AUTH", c.client.key.Sign(login)); err != nil {
				return err
			}
		}
	}
}

// Client returns the client that opened c.
func (c *Conn) Client() *Client { return c.client }

// Info returns what the relay said of itself when c was opened.
func (c *Conn) Info() Info { return c.info }

// Close ends the socket and waits for its goroutines.
func (c *Conn) Close() {
	c.fail(fmt.Errorf("%w: connection closed", fault.ErrUnavailable))
	_ = c.ws.CloseNow() // fails only if it is already closed
	c.loops.Wait()
}

// Publish sends e, signing it first if it is unsigned, and waits for the
// relay's answer. Unlike HTTP, a socket also carries ephemeral events.
func (c *Conn) Publish(ctx context.Context, e *event.Event) (Ack, error) {
	e = c.client.signed(e)
	answer := make(chan Ack, 1)
	c.mu.Lock()
	c.waiting[e.ID] = append(c.waiting[e.ID], answer)
	c.mu.Unlock()
	if err := c.write("EVENT", e); err != nil {
		return Ack{}, transportError(err)
	}
	timeout := time.AfterFunc(c.client.timeout, func() { c.fail(fmt.Errorf("%w: no answer to an event", fault.ErrUnavailable)) })
	defer timeout.Stop()
	select {
	case ack := <-answer:
		return ack, ack.err()
	case <-c.ctx.Done():
		return Ack{}, transportError(context.Cause(c.ctx))
	case <-ctx.Done():
		return Ack{}, transportError(ctx.Err())
	}
}

// write sends one frame. It takes no context from its caller, because
// cancelling a write would close the socket for everyone.
func (c *Conn) write(items ...any) error {
	data, err := json.Marshal(items)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.client.timeout)
	defer cancel()
	if err := c.ws.Write(ctx, websocket.MessageText, data); err != nil {
		return fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	return nil
}

func (c *Conn) read(ctx context.Context) (frame, error) {
	_, data, err := c.ws.Read(ctx)
	if err != nil {
		return frame{}, fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	return parseFrame(data)
}

func (c *Conn) readLoop() error {
	for {
		f, err := c.read(c.ctx)
		if err != nil {
			return err
		}
		c.heard.Store(true)
		switch f.label {
		case "OK":
			c.acknowledge(Ack{ID: event.ID(f.subject), Accepted: f.ok, Message: f.text})
		case "EVENT", "EOSE", "CLOSED":
			c.deliver(f)
		}
	}
}

func (c *Conn) acknowledge(ack Ack) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, answer := range c.waiting[ack.ID] {
		answer <- ack
	}
	delete(c.waiting, ack.ID)
}

// pingLoop notices a socket that died without a word, as after a sleep or a
// change of network.
func (c *Conn) pingLoop() error {
	for pause(c.ctx, pingEvery) == nil {
		if c.heard.Swap(false) {
			continue
		}
		ctx, cancel := context.WithTimeout(c.ctx, pingEvery)
		err := c.ws.Ping(ctx)
		cancel()
		if err != nil && !c.heard.Load() {
			return fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
		}
	}
	return c.ctx.Err()
}
