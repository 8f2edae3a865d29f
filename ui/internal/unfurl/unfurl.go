// Package unfurl reads what a web page says of itself, for those who have
// turned previews on. It takes only text, and only from the public internet.
package unfurl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

const (
	maxBytes = 512 << 10
	patience = 10 * time.Second
)

// A Page is a preview.
type Page struct{ Title, Description string }

// public checks each address as it is dialled, so neither a redirect nor a name leads into the user's own network.
var public = &http.Client{Timeout: patience, Transport: &http.Transport{
	DialContext: (&net.Dialer{Control: ssrf.New().Safe}).DialContext, DisableKeepAlives: true,
}}

// Read fetches the preview of the page at an address.
func Read(ctx context.Context, address string) (Page, error) { return read(ctx, public, address) }

func read(ctx context.Context, client *http.Client, address string) (Page, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Page{}, err
	}
	req.Header.Set("Accept", "text/html")
	resp, err := client.Do(req)
	if err != nil {
		return Page{}, err
	}
	defer resp.Body.Close()
	kind := resp.Header.Get("Content-Type")
	if resp.StatusCode != http.StatusOK || !strings.Contains(kind, "html") {
		return Page{}, fmt.Errorf("the answer is %s, of type %q", resp.Status, kind)
	}
	text, err := charset.NewReader(io.LimitReader(resp.Body, maxBytes), kind)
	if err != nil {
		return Page{}, err
	}
	said := map[string]string{}
	for tokens := html.NewTokenizer(text); tokens.Next() != html.ErrorToken; {
		switch t := tokens.Token(); {
		case t.Type == html.StartTagToken && t.Data == "title" && tokens.Next() == html.TextToken:
			said["title"] = cmp.Or(said["title"], tokens.Token().Data)
		case t.Data == "meta":
			attributes := map[string]string{}
			for _, a := range t.Attr {
				attributes[a.Key] = a.Val
			}
			said[cmp.Or(attributes["property"], attributes["name"])] = attributes["content"]
		}
	}
	return Page{cmp.Or(said["og:title"], said["title"]), cmp.Or(said["og:description"], said["description"])}, nil
}
