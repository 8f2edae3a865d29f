// Package client is the only way to a relay: logins, requests over HTTP, the
// socket, reconnecting, resuming and paging.
//
// Every event that it returns has had its signature checked.
package client

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
)

// The default time limits.
const (
	DefaultTimeout        = 30 * time.Second
	DefaultConnectTimeout = 15 * time.Second
)

// maxRetryWait is the longest that a request waits for a rate limit to pass.
const maxRetryWait = 30 * time.Second

// retryJitter bounds the random pause before each attempt after the first.
var retryJitter = []time.Duration{500 * time.Millisecond, 1500 * time.Millisecond}

// A Client speaks to one relay as one key. It is safe for concurrent use.
type Client struct {
	address        Address
	key            *identity.Key
	timeout        time.Duration
	connectTimeout time.Duration
	http           *http.Client
}

// An Option changes a default of New.
type Option func(*Client)

// WithTimeouts limits each request, and the connecting that is part of it.
func WithTimeouts(request, connect time.Duration) Option {
	return func(c *Client) { c.timeout, c.connectTimeout = request, connect }
}

// New returns a client. It connects only when it is used.
func New(address Address, key *identity.Key, options ...Option) *Client {
	c := &Client{address: address, key: key, timeout: DefaultTimeout, connectTimeout: DefaultConnectTimeout}
	for _, option := range options {
		option(c)
	}
	c.http = &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: c.connectTimeout}).DialContext,
			TLSHandshakeTimeout: c.connectTimeout,
			IdleConnTimeout:     30 * time.Second,
		},
		// A login is signed for one address, so it cannot follow a redirect.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c
}

// Address returns where c connects.
func (c *Client) Address() Address { return c.address }

// Key returns the key that c logs in with.
func (c *Client) Key() *identity.Key { return c.key }

// Close closes idle connections. The client stays usable.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// post sends body as JSON with a login, and reads the JSON answer. It makes up
// to three attempts, which is safe because a relay applies an event once.
func post[Answer, Body any](ctx context.Context, c *Client, path string, body Body) (Answer, error) {
	var answer Answer
	payload, err := json.Marshal(body)
	if err != nil {
		return answer, err
	}
	var unconfirmed error
	for attempt := 0; ; attempt++ {
		req, err := c.signedRequest(ctx, path, payload)
		if err != nil {
			return answer, err
		}
		answer, err = roundTrip[Answer](c, req)
		if errors.Is(err, fault.ErrUnconfirmed) {
			unconfirmed = err
		}
		if err == nil || !Retryable(err) {
			return answer, err
		}
		if attempt == len(retryJitter) || RetryAfter(err) > maxRetryWait ||
			pause(ctx, RetryAfter(err)+rand.N(retryJitter[attempt])) != nil {
			if unconfirmed != nil { // a later failure does not undo an attempt that may have landed
				err = unconfirmed
			}
			return answer, err
		}
	}
}

func (c *Client) signedRequest(ctx context.Context, path string, payload []byte) (*http.Request, error) {
	url := c.address.String() + path
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	login, err := json.Marshal(c.key.Sign(event.HTTPLogin{URL: url, Method: req.Method, Payload: event.PayloadHash(payload)}.Event()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Nostr "+base64.StdEncoding.EncodeToString(login))
	req.Header.Set("Content-Type", "application/json")
	if a := c.key.Attestation(); a != nil {
		req.Header.Set("X-Auth-Tag", a.String())
	}
	return req, nil
}

func roundTrip[Answer any](c *Client, req *http.Request) (Answer, error) {
	var answer Answer
	ctx, cancel := context.WithTimeout(req.Context(), c.timeout)
	defer cancel()
	resp, err := c.http.Do(req.WithContext(ctx))
	if err != nil {
		return answer, transportError(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return answer, httpRefusal(resp)
	}
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return answer, transportError(err)
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, notARelay(err)
	}
	return answer, nil
}

// transportError classes a failed exchange. Only one that failed to connect is
// known not to have arrived.
func transportError(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	return fmt.Errorf("%w, %w: %w", fault.ErrUnavailable, fault.ErrUnconfirmed, err)
}

// pause waits for d, or returns ctx's error.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
