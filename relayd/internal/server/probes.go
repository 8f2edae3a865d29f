package server

import (
	"io"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"buzz/relayd/internal/ingest"
	"buzz/relayd/internal/refusal"
)

// Probes returns the handler of a port that has only the probes and a status.
func (s *Server) Probes() http.Handler {
	mux, started := s.probeRoutes(), time.Now()
	mux.HandleFunc("GET /_status", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, struct {
			Service     string `json:"service"`
			Uptime      int64  `json:"uptime_seconds"`
			Connections int    `json:"connections"`
		}{"buzz-relay", int64(time.Since(started).Seconds()), s.openSockets()})
	})
	return mux
}

func (s *Server) probeRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	for _, route := range []string{"GET /health", "GET /_liveness"} {
		mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })
	}
	mux.HandleFunc("GET /_readiness", func(w http.ResponseWriter, r *http.Request) {
		status, word := http.StatusServiceUnavailable, "not_ready"
		if s.enter() {
			defer s.work.Done()
			if s.Store.Ping(r.Context()) == nil {
				status, word = http.StatusOK, "ready"
			}
		}
		writeJSON(w, status, struct {
			Status string `json:"status"`
		}{word})
	})
	return mux
}

// measures are what a relay counts. None has a label that a client chooses.
type measures struct {
	set                         *metrics.Set
	requests, strangers, stalls *metrics.Counter
	accepted                    *metrics.Counter
	publishing, reading         *metrics.PrometheusHistogram
}

func newMeasures(s *Server) measures {
	set, seconds := metrics.NewSet(), metrics.ExponentialBuckets(0.0005, 2, 14)
	set.NewGauge("buzz_connections", func() float64 { return float64(s.openSockets()) })
	set.NewGauge("buzz_members", func() float64 { return float64(len(s.Store.State().Members)) })
	set.NewGauge("buzz_audit_entries", func() float64 { return float64(s.Store.LastEntry().N) })
	return measures{
		set: set, requests: set.NewCounter("buzz_http_requests_total"), accepted: set.NewCounter("buzz_events_accepted_total"),
		strangers: set.NewCounter("buzz_logins_refused_total"), stalls: set.NewCounter("buzz_slow_clients_total"),
		publishing: set.NewPrometheusHistogramExt("buzz_publish_seconds", seconds),
		reading:    set.NewPrometheusHistogramExt("buzz_query_seconds", seconds),
	}
}

func (m measures) published(err error, began time.Time) {
	if ingest.Accepted(err) {
		m.accepted.Inc()
		m.publishing.UpdateDuration(began)
	}
}

func (m measures) refused(r *refusal.Error) {
	m.set.GetOrCreateCounter(`buzz_refusals_total{prefix="` + string(r.Prefix) + `"}`).Inc()
}

// Metrics returns the handler that serves GET /metrics to Prometheus.
func (s *Server) Metrics() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		s.metrics.set.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
	})
	return mux
}
