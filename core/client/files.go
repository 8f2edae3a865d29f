package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/media"
)

// fileLoginLife is short, since a login is checked only as a transfer starts.
const fileLoginLife = 5 * time.Minute

var errStalled = errors.New("the transfer has stalled")

// Upload sends a file, cleaned as media.Clean says, and returns what a message
// needs to carry it. Until one does, nobody else can read it.
func (c *Client) Upload(ctx context.Context, name string, content *io.SectionReader) (event.File, error) {
	return c.UploadWatched(ctx, name, content, func(int64, int64) {})
}

// UploadWatched is Upload that tells progress, on any goroutine, how many bytes have gone.
func (c *Client) UploadWatched(ctx context.Context, name string, content *io.SectionReader, progress func(sent, total int64)) (event.File, error) {
	clean, err := media.Clean(content)
	if err != nil {
		return event.File{}, err
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, clean); err != nil {
		return event.File{}, err
	}
	t := transfer{method: http.MethodPut, path: "/upload", action: event.UploadFile, hash: event.FileHash(hex.EncodeToString(digest.Sum(nil)))}
	t.body = io.NewSectionReader(metered{clean, progress}, 0, clean.Size())
	var file event.File
	err = c.transfer(ctx, t, func(answer io.Reader) error {
		if err := json.NewDecoder(io.LimitReader(answer, 64<<10)).Decode(&file); err != nil || file.Hash != t.hash {
			return notARelay(err)
		}
		return nil
	})
	if err != nil {
		return event.File{}, err
	}
	file.Name = event.CleanFileName(name)
	return file, nil
}

// UploadPath is Upload for a file on this computer.
func (c *Client) UploadPath(ctx context.Context, path string) (event.File, error) {
	unreadable := func(cause error) error {
		return &fault.Problem{Class: fault.ErrInvalid, What: fmt.Sprintf("%s is not a file that can be read.", path), Next: "Check its name.", Cause: cause}
	}
	// This comes first, because opening a pipe would wait for its writer.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return event.File{}, unreadable(err)
	}
	f, err := os.Open(path)
	if err != nil {
		return event.File{}, unreadable(err)
	}
	defer f.Close()
	file, err := c.Upload(ctx, info.Name(), io.NewSectionReader(f, 0, info.Size()))
	if err != nil {
		return event.File{}, fmt.Errorf("upload %s: %w", path, err)
	}
	return file, nil
}

// Download writes a file, or its thumbnail, to w. It asks c's own relay whatever
// the link says, since a community has many addresses. If the bytes do not match
// the hash it fails, but only after writing them.
func (c *Client) Download(ctx context.Context, link event.FileLink, w io.Writer) error {
	link.Relay = ""
	t := transfer{method: http.MethodGet, path: link.String(), action: event.GetFile, hash: link.Hash}
	return c.transfer(ctx, t, func(answer io.Reader) error {
		digest := sha256.New()
		if _, err := io.Copy(io.MultiWriter(w, digest), io.LimitReader(answer, media.MaxBytes)); err != nil {
			return err
		}
		if !link.Thumbnail() && hex.EncodeToString(digest.Sum(nil)) != string(link.Hash) {
			return fault.New(fault.ErrInvalid, "The community sent something other than the file that was shared.", "Ask its owner to check the community's data.")
		}
		return nil
	})
}

// DeleteFile takes back an upload of c's own. An owner or admin of the
// community erases the file, whoever uploaded it.
func (c *Client) DeleteFile(ctx context.Context, hash event.FileHash) error {
	t := transfer{method: http.MethodDelete, path: event.FileLink{Hash: hash}.String(), action: event.DeleteFile, hash: hash}
	return c.transfer(ctx, t, func(io.Reader) error { return nil })
}

// A transfer is one request about a file.
type transfer struct {
	method, path string
	action       event.FileAction
	hash         event.FileHash
	body         *io.SectionReader // may be nil
}

// transfer makes up to three attempts to get an answer, and has read consume it.
func (c *Client) transfer(ctx context.Context, t transfer, read func(io.Reader) error) error {
	return retry(ctx, func() (again bool, err error) {
		answered, err := c.tryTransfer(ctx, t, read)
		return !answered, err
	})
}

// tryTransfer holds the time limit against each pause, and not against the whole.
func (c *Client) tryTransfer(ctx context.Context, t transfer, read func(io.Reader) error) (answered bool, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.timeout, func() { cancel(errStalled) })
	defer stall.Stop()
	moved := func() { stall.Reset(c.timeout) }

	req, err := c.fileRequest(ctx, t)
	if err != nil {
		return false, err
	}
	if t.body != nil {
		req.Body, req.ContentLength = io.NopCloser(watched{io.NewSectionReader(t.body, 0, t.body.Size()), moved}), t.body.Size()
		req.Header.Set("Expect", "100-continue") // so that a refusal need not wait for the body
		req.Header.Set("X-SHA-256", string(t.hash))
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return false, fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return false, httpRefusal(resp)
	}
	return true, read(watched{resp.Body, moved})
}

func (c *Client) fileRequest(ctx context.Context, t transfer) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, t.method, c.address.String()+t.path, nil)
	if err != nil {
		return nil, err
	}
	login := event.FileLogin{Action: t.action, Hashes: []event.FileHash{t.hash}, Servers: []string{c.address.host}, Expires: time.Now().Add(fileLoginLife)}
	c.logIn(req, login.Event())
	return req, nil
}

// A watched reader reports its progress, and classes its faults.
type watched struct {
	io.Reader
	moved func()
}

func (w watched) Read(b []byte) (int, error) {
	n, err := w.Reader.Read(b)
	w.moved()
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	return n, err
}

// A metered file reports how far it has been read.
type metered struct {
	*io.SectionReader
	progress func(sent, total int64)
}

func (m metered) ReadAt(b []byte, offset int64) (int, error) {
	n, err := m.SectionReader.ReadAt(b, offset)
	m.progress(offset+int64(n), m.Size())
	return n, err
}
