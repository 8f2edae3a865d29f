package server

import (
	_ "embed" // for the invite page
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"buzz/core/event"
	"buzz/relayd/internal/ingest"
	"buzz/relayd/internal/limit"
)

//go:embed invite.html
var inviteHTML string

var inviteTemplate = template.Must(template.New("invite").Parse(inviteHTML))

func (s *Server) postInvite(w http.ResponseWriter, c *call) error {
	request := struct {
		Seconds int64 `json:"ttl_secs"`
		MaxUses *int  `json:"max_uses"`
	}{Seconds: ingest.DefaultInviteSeconds}
	if len(c.body) > 0 {
		if err := c.decode(&request); err != nil {
			return err
		}
	}
	invite, err := s.Pipeline.Mint(c.Context(), c.actor.PubKey, request.Seconds, request.MaxUses)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, struct {
		Code      string `json:"code"`
		ExpiresAt int64  `json:"expires_at"`
		MaxUses   *int   `json:"max_uses"`
		Remaining *int   `json:"uses_remaining"`
		URL       string `json:"url"`
	}{invite.Code, invite.ExpiresAt, request.MaxUses, request.MaxUses, inviteLink(c.url.Scheme, c.url.Host, invite.Code)})
	return nil
}

func (s *Server) postClaim(w http.ResponseWriter, c *call) error {
	if err := s.Limiter.Spend(c.actor.PubKey, limit.Claims); err != nil {
		return err
	}
	var request struct {
		Code string `json:"code"`
	}
	if err := c.decode(&request); err != nil {
		return err
	}
	claim, err := s.Pipeline.Claim(c.Context(), c.actor.PubKey, request.Code)
	if err != nil {
		return err
	}
	status := "already_member"
	if claim.Joined {
		status = "joined"
	}
	writeJSON(w, http.StatusOK, struct {
		Status    string     `json:"status"`
		Community uuid.UUID  `json:"community_id"`
		Host      string     `json:"host"`
		Role      event.Role `json:"role"`
	}{status, uuid.NewSHA1(uuid.NameSpaceOID, []byte(s.Store.Community().Relay)), c.Host, claim.Role})
	return nil
}

// invitePage does not look the code up, so it cannot be used to try codes.
func (s *Server) invitePage(w http.ResponseWriter, r *http.Request) {
	scheme, code := "http", r.PathValue("code")
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	handover := url.Values{"relay": {strings.Replace(scheme, "http", "ws", 1) + "://" + r.Host}, "code": {code}}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "no-store")
	_ = inviteTemplate.Execute(w, struct { // fails only if the client has gone
		Name, Link string
		Handover   template.URL
	}{s.Store.Community().Name, inviteLink(scheme, r.Host, code), template.URL("buzz://join?" + handover.Encode())})
}

func inviteLink(scheme, host, code string) string {
	return scheme + "://" + host + "/invite/" + url.PathEscape(code)
}
