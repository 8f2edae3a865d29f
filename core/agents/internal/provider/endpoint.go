package provider

import (
	"cmp"
	"encoding/base64"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	connectTimeout = 10 * time.Second
	maxErrorBytes  = 64 << 10
	maxStreamBytes = 64 << 20
)

// An endpoint is the HTTP side of a provider, shared by both SDKs.
type endpoint struct {
	base   *url.URL // may hold credentials: never show it
	client *http.Client
}

func newEndpoint(base *url.URL) *endpoint {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{Timeout: connectTimeout}).DialContext
	return &endpoint{base: base, client: &http.Client{
		Transport: transport,
		// A redirect would carry the key to an address that nobody chose.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// address returns the base URL without its login and query.
func (e *endpoint) address() string {
	return (&url.URL{Scheme: e.base.Scheme, Host: e.base.Host, Path: e.base.Path + "/"}).String()
}

// intercept is SDK middleware. It restores what address left out, and turns
// any answer but an event stream into a *refusal, because compatible servers
// and proxies send errors in shapes that the SDKs cannot read.
func (e *endpoint) intercept(req *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	req.URL.RawQuery = e.base.RawQuery
	if login := e.login(); login != "" && req.Header.Get("Authorization") == "" {
		req.Header.Set("Authorization", "Basic "+login)
	}
	res, err := next(req)
	if err != nil {
		return nil, err
	}
	media, _, _ := mime.ParseMediaType(res.Header.Get("Content-Type"))
	if res.StatusCode == http.StatusOK && media == "text/event-stream" {
		res.Body = http.MaxBytesReader(nil, res.Body, maxStreamBytes)
		return res, nil
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes)) // the status tells enough without it
	r := readRefusal(res.StatusCode, body)
	r.page = media == "text/html"
	r.wait = retryAfter(res.Header.Get("Retry-After"))
	return nil, r
}

// login returns the base URL's user and password as HTTP Basic encodes them.
func (e *endpoint) login() string {
	if e.base.User == nil {
		return ""
	}
	password, _ := e.base.User.Password()
	return base64.StdEncoding.EncodeToString([]byte(e.base.User.Username() + ":" + password))
}

// redactor hides key and whatever in the base URL may be a credential.
func (e *endpoint) redactor(key string) *strings.Replacer {
	password, _ := e.base.User.Password()
	secrets := []string{key, e.login(), e.base.RawQuery, cmp.Or(password, e.base.User.Username())}
	for _, values := range e.base.Query() {
		secrets = append(secrets, values...)
	}
	var pairs []string
	for _, s := range secrets {
		if len(s) > 3 { // shorter ones are placeholders, and occur in ordinary words
			pairs = append(pairs, s, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// retryAfter reads a Retry-After header: a number of seconds or a date.
func retryAfter(value string) time.Duration {
	if when, err := http.ParseTime(value); err == nil {
		return time.Until(when)
	}
	wait, _ := time.ParseDuration(value + "s")
	return wait
}
