package provider

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxTries = 3
	// maxWait is the longest Retry-After worth keeping a person waiting for.
	maxWait = 10 * time.Second

	noToolsNote = "No tools are available to you. Answer in plain text, from this conversation alone."
)

// A streamer makes one request in a provider's wire format. It passes text
// and thinking to out and returns the rest of the reply.
type streamer interface {
	stream(ctx context.Context, req Request, out *output) (Reply, error)
}

// Client reaches one model. It is safe for concurrent use.
type Client struct {
	config   Config
	endpoint *endpoint
	streamer streamer
	redactor *strings.Replacer
}

// New checks config without contacting the provider. Its errors are *Error.
// No key or address is ever taken from the environment.
func New(config Config) (*Client, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	api := apis[config.Kind]
	base, err := api.baseURL(config.BaseURL)
	if err != nil {
		return nil, err
	}
	e := newEndpoint(base)
	return &Client{config: config, endpoint: e, streamer: api.dial(e, config), redactor: e.redactor(config.Key)}, nil
}

// Close releases idle connections.
func (c *Client) Close() { c.endpoint.client.CloseIdleConnections() }

// Complete gets the model's next message, calling emit as it is written. The
// error is ctx's or an *Error, and the reply then holds the text so far.
func (c *Client) Complete(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
	reply, err := c.persist(ctx, req, emit)
	r, refused := errors.AsType[*refusal](err)
	if refused && r.reason() == noTools && len(req.Tools) > 0 && reply.Message.Text == "" {
		req.Tools = nil
		req.System = strings.TrimSpace(req.System + "\n\n" + noToolsNote)
		reply, err = c.persist(ctx, req, emit)
		reply.WithoutTools = true
	}
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return reply, ctx.Err()
	}
	return reply, c.explain(err)
}

// persist repeats an attempt that failed in passing, unless some of its text
// is already out.
func (c *Client) persist(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
	pauses := backoff.NewExponentialBackOff()
	for try := 1; ; try++ {
		reply, err := c.attempt(ctx, req, emit)
		wait, again := passing(err)
		if !again || try == maxTries || wait > maxWait || reply.Message.Text != "" {
			return reply, err
		}
		select {
		case <-time.After(max(wait, pauses.NextBackOff())):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// passing reports whether err may go away by itself, and how long the server
// asked to be left alone.
func passing(err error) (time.Duration, bool) {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.wait, r.reason() == rateLimited || r.reason() == down
	}
	dropped := errors.Is(err, errCut) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	return 0, dropped || is[*net.OpError](err) && !unreachable(err)
}

func (c *Client) attempt(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.config.Timeout, func() { cancel(errSilent) })
	defer silence.Stop()

	out := &output{emit: emit, alive: func() { silence.Reset(c.config.Timeout) }}
	reply, err := c.streamer.stream(ctx, req, out)
	if err == nil {
		out.flush()
	} else if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	reply.Message.Role = Assistant
	reply.Message.Text = out.said.String()
	return reply, err
}
