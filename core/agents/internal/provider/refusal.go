package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"time"
)

// A refusal is a server's answer that is not a model's reply.
type refusal struct {
	status  int
	message string // the server's own words, which may quote credentials
	codes   string // its error code and type
	page    bool   // the body was a web page
	wait    time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP status %d", r.status) }

// errorFields are found at the top of an error body or under "error", which
// some servers make a bare message instead.
type errorFields struct {
	Message, Type, Detail string
	Code                  json.RawMessage // a name or a number
}

func readRefusal(status int, body []byte) *refusal {
	// Unmarshal fills the fields that fit and skips the rest.
	var top errorFields
	var nested struct{ Error errorFields }
	var bare struct{ Error string }
	_ = json.Unmarshal(body, &top)
	_ = json.Unmarshal(body, &nested)
	_ = json.Unmarshal(body, &bare)
	return &refusal{
		status:  status,
		message: cmp.Or(nested.Error.Message, bare.Error, top.Message, top.Detail),
		codes:   fmt.Sprintf("%s %s %s %s", nested.Error.Code, nested.Error.Type, top.Code, top.Type),
	}
}

// streamRefusal reads an error event from a stream that began well.
func streamRefusal(event []byte) *refusal {
	r := readRefusal(http.StatusInternalServerError, event)
	if r.says(rateWords) {
		r.status = http.StatusTooManyRequests
	}
	return r
}

// A reason is what a refusal means.
type reason int

const (
	unexplained reason = iota
	wrongAddress
	wrongKey
	forbidden
	noCredit
	rateLimited
	tooLong
	noTools
	noModel
	down
)

// Servers agree on few status codes, so their words have to tell the rest.
var (
	keyWords    = regexp.MustCompile(`(?i)api[ _-]?key`)
	creditWords = regexp.MustCompile(`(?i)insufficient_quota|billing_error|credit balance|current quota|spend limit|usage limits`)
	rateWords   = regexp.MustCompile(`(?i)rate[ _]limit`)
	lengthWords = regexp.MustCompile(`(?i)context[ _](length|size|window|limit)|prompt is too long`)
	toolWords   = regexp.MustCompile(`(?i)\btool|function[ _]call`)
	modelWords  = regexp.MustCompile(`(?i)model_not_found|^model:|model\b.*(not found|not exist)|(unknown|invalid|no such|not a valid) model`)
)

func (r *refusal) says(words *regexp.Regexp) bool {
	return words.MatchString(r.message + " " + r.codes)
}

func (r *refusal) reason() reason {
	switch s := r.status; {
	case s < http.StatusBadRequest, r.page && s == http.StatusForbidden:
		return wrongAddress
	case s == http.StatusUnauthorized, s == http.StatusBadRequest && r.says(keyWords):
		return wrongKey
	case s == http.StatusPaymentRequired, r.says(creditWords):
		return noCredit
	case s == http.StatusForbidden:
		return forbidden
	case s == http.StatusTooManyRequests:
		return rateLimited
	case s == http.StatusRequestEntityTooLarge, r.says(lengthWords):
		return tooLong
	case r.says(modelWords):
		return noModel
	case r.says(toolWords):
		return noTools
	case s == http.StatusNotFound, s == http.StatusMethodNotAllowed, s == http.StatusNotImplemented:
		return wrongAddress
	case s >= http.StatusInternalServerError, s == http.StatusRequestTimeout:
		return down
	}
	return unexplained
}
