// Package server speaks a relay's protocols: the socket and the HTTP routes.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"buzz/relayd/internal/hub"
	"buzz/relayd/internal/ingest"
	"buzz/relayd/internal/limit"
	"buzz/relayd/internal/login"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/store"
)

const (
	maxConnections = 10_000
	// shutdownGrace is how long requests under way get to finish.
	shutdownGrace = 2 * time.Second
)

// A Server answers clients. Its exported fields must be set before Serve.
type Server struct {
	Store    *store.Store
	Hub      *hub.Hub
	Pipeline *ingest.Pipeline
	Limiter  *limit.Limiter // nil for no limits
	Log      *slog.Logger

	logins login.HTTP

	mu      sync.Mutex // guards the rest
	stopped bool
	sockets int
	work    sync.WaitGroup // requests and sockets
}

// Serve answers on l until ctx ends, then closes l and every connection and
// waits for them. It may be called once.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	server := &http.Server{
		Handler:           s.routes(ctx),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() {
		failed <- server.Serve(l)
		cancel()
	}()
	<-ctx.Done()
	s.stop(server)
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// stop does not use http.Server.Shutdown, which also waits for connections that
// a client has opened ahead of need.
func (s *Server) stop(server *http.Server) {
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	overdue := time.AfterFunc(shutdownGrace, func() { _ = server.Close() })
	defer overdue.Stop()
	s.work.Wait()
	_ = server.Close() // Serve reports a broken listener
}

// enter counts one more request in, unless the server is stopping.
func (s *Server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stopped {
		s.work.Add(1)
	}
	return !s.stopped
}

// countSocket adds n to the open sockets, unless that would pass the limit.
func (s *Server) countSocket(n int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sockets+n > maxConnections {
		return false
	}
	s.sockets += n
	return true
}

// routes returns the handler. Its sockets last until ctx ends.
func (s *Server) routes(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			s.upgrade(ctx, w, r)
		} else {
			s.info(w, r)
		}
	})
	mux.HandleFunc("GET /info", s.info)
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok")) })
	mux.HandleFunc("GET /invite/{code}", s.invitePage)
	mux.HandleFunc("GET /invite/{code}/{$}", s.invitePage)
	mux.Handle("POST /events", s.signed(s.members(s.postEvent)))
	mux.Handle("POST /query", s.signed(s.members(s.postQuery)))
	mux.Handle("POST /count", s.signed(s.members(s.postCount)))
	mux.Handle("POST /api/invites", s.signed(s.members(s.postInvite)))
	mux.Handle("POST /api/invites/claim", s.signed(s.postClaim))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.enter() {
			writeError(w, http.StatusServiceUnavailable, "the relay is stopping")
			return
		}
		defer s.work.Done()
		// Any origin may call, because a login is a signature and never a cookie.
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if r.Method == http.MethodOptions {
			w.Header().Set("Access-Control-Allow-Methods", "GET, POST")
			w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, X-Auth-Tag")
			w.WriteHeader(http.StatusNoContent)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// explain returns what a client is told of err. A fault is logged instead.
func (s *Server) explain(err error) *refusal.Error {
	if r := refusal.Of(err); r != nil {
		return r
	}
	if !errors.Is(err, context.Canceled) {
		s.Log.Error("answer a client", "error", err)
	}
	return refusal.ErrInternal
}

// verdict returns the text of the OK for the outcome of publishing.
func (s *Server) verdict(err error) string {
	if err == nil {
		return ""
	}
	return strings.TrimSpace(s.explain(err).Error())
}
