package login

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
)

// maxFileLoginAge bounds a file login whose expiry is far off.
const maxFileLoginAge = time.Hour

// File returns who sent r, if its login (Blossom) allows action on the file.
func File(r *http.Request, action event.FileAction, hash event.FileHash) (access.Actor, error) {
	e, err := decode(r.Header.Get("Authorization"))
	if err != nil {
		return access.Actor{}, err
	}
	l, age := event.ReadFileLogin(e), time.Since(time.Unix(e.CreatedAt, 0))
	here := slices.ContainsFunc(l.Servers, func(server string) bool { return namesHost(server, r.Host) })
	switch {
	case e.Kind != kind.FileAuth || strings.TrimSpace(e.Content) == "":
		err = errors.New("a login for files has kind 24242, and says in its content what it is for")
	case l.Action != action:
		err = errors.New("the login is for another action")
	case !time.Now().Before(l.Expires):
		err = errors.New("the login has expired")
	case age > maxFileLoginAge || age < -tolerance:
		err = errors.New("the login's timestamp is too far from server time")
	case len(l.Servers) > 0 && !here:
		err = errors.New("the login is for another relay")
	case !slices.Contains(l.Hashes, hash) && (action != event.GetFile || !here):
		err = errors.New("the login is for another file")
	default:
		err = e.Verify()
	}
	if err != nil {
		return access.Actor{}, err
	}
	return caller(r, e), nil
}

// namesHost reports whether server, a host or a URL, is host. Blossom clients
// often leave out the port.
func namesHost(server, host string) bool {
	if !strings.Contains(server, "://") {
		server = "//" + server
	}
	u, err := url.Parse(server)
	return err == nil && (IsHost(u, host) || u.Scheme == "" && u.Port() == "" && canonical(u)[0] == canonical(&url.URL{Host: host})[0])
}
