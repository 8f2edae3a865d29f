package event

import (
	"strconv"
	"time"

	"buzz/core/kind"
)

// A FileAction is what a FileLogin allows.
type FileAction string

// The actions.
const (
	UploadFile FileAction = "upload"
	GetFile    FileAction = "get"
	DeleteFile FileAction = "delete"
)

// A FileLogin authorises requests for files (Blossom). It may be used again
// until it expires.
type FileLogin struct {
	Action  FileAction
	Hashes  []FileHash
	Servers []string // hosts or URLs
	Expires time.Time
}

// Event builds l.
func (l FileLogin) Event() *Event {
	e := New(kind.FileAuth, "Buzz: "+string(l.Action)+" a file",
		Tag{"t", string(l.Action)}, Tag{"expiration", strconv.FormatInt(l.Expires.Unix(), 10)})
	for _, h := range l.Hashes {
		e.Tags = append(e.Tags, Tag{"x", string(h)})
	}
	for _, server := range l.Servers {
		e.Tags = append(e.Tags, Tag{"server", server})
	}
	return e
}

// ReadFileLogin reads a kind.FileAuth event. Without an expiry, it has expired.
func ReadFileLogin(e *Event) FileLogin {
	expires, _ := strconv.ParseInt(e.Tags.Value("expiration"), 10, 64)
	l := FileLogin{Action: FileAction(e.Tags.Value("t")), Expires: time.Unix(expires, 0)}
	for t := range e.Tags.Named("x") {
		l.Hashes = append(l.Hashes, FileHash(t.At(1)))
	}
	for t := range e.Tags.Named("server") {
		l.Servers = append(l.Servers, t.At(1))
	}
	return l
}
