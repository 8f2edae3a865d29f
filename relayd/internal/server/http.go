package server

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/ingest"
	"buzz/relayd/internal/limit"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/store"
)

const (
	maxBodyBytes = 1 << 20
	// answerTimeout is how long a client may take to read an answer.
	answerTimeout = 5 * time.Minute
)

// A call is a request whose login holds.
type call struct {
	*http.Request
	actor access.Actor
	url   *url.URL // as the caller knows it
	body  []byte
}

// An endpoint writes its answer, or returns an error and writes nothing.
type endpoint func(http.ResponseWriter, *call) error

// signed serves next to any key that logs in.
func (s *Server) signed(next endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if err != nil {
			status := http.StatusBadRequest
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				status = http.StatusRequestEntityTooLarge
			}
			writeError(w, status, "invalid: the body must arrive whole, and have at most 1 MiB")
			return
		}
		c := &call{Request: r, body: body}
		if c.actor, c.url, err = s.logins.Check(r, body); err != nil {
			writeError(w, http.StatusUnauthorized, "auth-required: "+err.Error())
			return
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(answerTimeout)) // fails only once it is closed
		if err := next(w, c); err != nil {
			writeRefusal(w, r, s.explain(err))
		}
	}
}

// members serves next only to those whom the relay admits.
func (s *Server) members(next endpoint) endpoint {
	return func(w http.ResponseWriter, c *call) error {
		if err := s.Pipeline.Admit(c.Context(), c.actor); err != nil {
			return err
		}
		if err := s.Limiter.Spend(c.actor.PubKey, limit.ForCall(s.Store.State().IsAgent(c.actor))); err != nil {
			return err
		}
		return next(w, c)
	}
}

func (c *call) decode(v any) error {
	if err := json.Unmarshal(c.body, v); err != nil {
		return refusal.Invalidf("malformed body: %.200s", err)
	}
	return nil
}

func (c *call) filters() ([]event.Filter, error) {
	var raw []json.RawMessage
	if err := c.decode(&raw); err != nil {
		return nil, err
	}
	return parseFilters(c.actor, raw, viaHTTP)
}

func (s *Server) postEvent(w http.ResponseWriter, c *call) error {
	var e event.Event
	if err := c.decode(&e); err != nil {
		return err
	}
	if e.Kind == kind.Presence {
		return refusal.Invalidf("kind %d is only accepted via WebSocket", e.Kind)
	}
	if err := s.spendOn(c.actor, &e); err != nil {
		return err
	}
	err := s.Pipeline.Publish(c.Context(), c.actor, &e)
	if r := refusal.Of(err); err != nil && (r == nil || r.Prefix != refusal.Duplicate) {
		return err
	}
	writeJSON(w, http.StatusOK, struct {
		ID       event.ID `json:"event_id"`
		Accepted bool     `json:"accepted"`
		Message  string   `json:"message"`
	}{e.ID, ingest.Accepted(err), s.verdict(err)})
	return nil
}

// spendOn charges a for publishing e, on whichever route.
func (s *Server) spendOn(a access.Actor, e *event.Event) error {
	return s.Limiter.Spend(a.PubKey, limit.ForEvent(e.Kind, s.Store.State().IsAgent(a)))
}

func (s *Server) postQuery(w http.ResponseWriter, c *call) error {
	filters, err := c.filters()
	if err != nil {
		return err
	}
	result, err := s.Store.Query(c.Context(), c.actor, filters)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	// A failed write fails every later one, so only the last is checked.
	_, _ = io.WriteString(w, "[")
	separator := ""
	err = result.Each(c.Context(), func(row store.Row) error {
		_, _ = io.WriteString(w, separator)
		separator = ","
		_, err := w.Write(row.Body)
		return err
	})
	if err != nil {
		s.Log.Warn("send the answer to a query", "error", err)
		panic(http.ErrAbortHandler) // so that a part is not taken for the whole
	}
	_, _ = io.WriteString(w, "]")
	return nil
}

type count struct {
	Count int64 `json:"count"`
}

func (s *Server) postCount(w http.ResponseWriter, c *call) error {
	filters, err := c.filters()
	if err != nil {
		return err
	}
	n, err := s.Store.Count(c.Context(), c.actor, filters)
	if err == nil {
		writeJSON(w, http.StatusOK, count{n})
	}
	return err
}

func writeRefusal(w http.ResponseWriter, req *http.Request, r *refusal.Error) {
	switch {
	case r == refusal.ErrNotRelayMember:
		writeError(w, http.StatusForbidden, "relay_membership_required")
	case r == refusal.ErrGated:
		writeError(w, http.StatusForbidden, r.Error())
	case r.Prefix == refusal.Restricted && req.URL.Path != "/events":
		writeError(w, http.StatusForbidden, r.Reason)
	case r.Prefix == refusal.RateLimited:
		w.Header().Set("Retry-After", strconv.Itoa(int(r.Wait.Seconds())))
		writeError(w, http.StatusTooManyRequests, r.Error())
	case r.Prefix == refusal.Fault:
		writeError(w, http.StatusInternalServerError, r.Error())
	default:
		writeError(w, http.StatusBadRequest, r.Error())
	}
}

func writeError(w http.ResponseWriter, status int, text string) {
	writeJSON(w, status, struct {
		Error string `json:"error"`
	}{text})
}

func writeJSON[T any](w http.ResponseWriter, status int, v T) {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // fails only if the client has gone
}
