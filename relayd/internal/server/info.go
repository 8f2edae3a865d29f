package server

import (
	"net/http"
	"strings"

	"buzz/core/event"
	"buzz/relayd/internal/ingest"
	"buzz/relayd/internal/store"
)

// document is what a relay says of itself (NIP-11).
type document struct {
	Name       string       `json:"name"`
	Self       event.PubKey `json:"self"`
	Software   string       `json:"software"`
	NIPs       []int        `json:"supported_nips"`
	Extensions []string     `json:"supported_extensions"`
	Limitation limitation   `json:"limitation"`
}

type limitation struct {
	MaxMessageLength int  `json:"max_message_length"`
	MaxSubscriptions int  `json:"max_subscriptions"`
	MaxFilters       int  `json:"max_filters"`
	MaxLimit         int  `json:"max_limit"`
	MaxSubIDLength   int  `json:"max_subid_length"`
	MaxEventTags     int  `json:"max_event_tags"`
	MaxContentLength int  `json:"max_content_length"`
	CreatedAtLower   int  `json:"created_at_lower_limit"`
	CreatedAtUpper   int  `json:"created_at_upper_limit"`
	AuthRequired     bool `json:"auth_required"`
	RestrictedWrites bool `json:"restricted_writes"`
}

func (s *Server) info(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Vary", "Accept")
	if strings.Contains(r.Header.Get("Accept"), "application/nostr+json") {
		w.Header().Set("Content-Type", "application/nostr+json")
	}
	community := s.Store.Community()
	writeJSON(w, http.StatusOK, document{
		Name: community.Name, Self: community.Relay, Software: "buzz",
		NIPs:       []int{1, 10, 11, 16, 25, 29, 33, 42, 45, 50, 98},
		Extensions: []string{"buzz-seq", "buzz-turns"},
		Limitation: limitation{
			MaxMessageLength: maxFrameBytes, MaxSubscriptions: maxSubscriptions, MaxFilters: maxFilters,
			MaxLimit: store.MaxRows, MaxSubIDLength: maxSubscriptionID,
			MaxEventTags: ingest.MaxTags, MaxContentLength: ingest.MaxContentBytes,
			CreatedAtLower: ingest.MaxDrift, CreatedAtUpper: ingest.MaxDrift,
			AuthRequired: true, RestrictedWrites: true,
		},
	})
}
