package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"buzz/core/event"
	"buzz/relayd/internal/ingest"
	"buzz/relayd/internal/refusal"
)

var errPolicy = refusal.Denied("join_policy_required")

// A JoinPolicy is what newcomers must accept. Its zero value asks for nothing.
type JoinPolicy struct {
	Terms       string `json:"terms_markdown"`
	Privacy     string `json:"privacy_markdown"`
	AgeRequired bool   `json:"age_attestation_required"`
}

func (p JoinPolicy) version() string {
	return event.PayloadHash(fmt.Appendf(nil, "%q %q %t", p.Terms, p.Privacy, p.AgeRequired))
}

// receipt shows that the holder of a code has accepted p. It needs no secret,
// since anyone who has the code can ask for it.
func (p JoinPolicy) receipt(code string) string {
	return event.PayloadHash([]byte(p.version() + ingest.InviteID(code)))
}

func (s *Server) getPolicy(w http.ResponseWriter, _ *http.Request) {
	type versioned struct {
		JoinPolicy
		Version string `json:"version"`
	}
	var answer struct {
		Policy *versioned `json:"policy,omitempty"`
	}
	if s.Policy != (JoinPolicy{}) {
		answer.Policy = &versioned{s.Policy, s.Policy.version()}
	}
	writeJSON(w, http.StatusOK, answer)
}

func (s *Server) acceptPolicy(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Code    string `json:"code"`
		Version string `json:"policy_version"`
		OfAge   bool   `json:"age_confirmed"`
	}
	switch err := json.NewDecoder(io.LimitReader(r.Body, 4<<10)).Decode(&request); {
	case s.Policy == JoinPolicy{}:
		writeError(w, http.StatusNotFound, "join_policy_not_configured")
	case err != nil, request.Version != s.Policy.version(), s.Policy.AgeRequired && !request.OfAge:
		writeError(w, http.StatusBadRequest, "join_policy_not_accepted")
	default:
		writeJSON(w, http.StatusOK, struct {
			Receipt string `json:"receipt"`
		}{s.Policy.receipt(request.Code)})
	}
}
