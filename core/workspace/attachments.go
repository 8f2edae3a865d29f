package workspace

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/workspace/internal/unsent"
)

// MaxAttachments is how many files a message can carry.
const MaxAttachments = 10

// A Source is a file to upload: the one at Path, or else Data.
type Source struct {
	Name string
	Path string
	Data []byte
}

// An Attachment is a file on its way into a draft.
type Attachment struct {
	ID      string
	Name    string
	Percent int   // that has been sent
	Problem error // why it failed; see Reattach
	Ready   bool
	File    event.File // once it is Ready
}

type attachment struct {
	Attachment
	place  Place
	source Source
	cancel context.CancelFunc
}

func newAttachment(p Place, name string) *attachment {
	return &attachment{Attachment: Attachment{ID: rand.Text(), Name: name, File: event.File{Name: name}}, place: p, cancel: func() {}}
}

func (a *attachment) stored() unsent.Attachment {
	return unsent.Attachment{ID: a.ID, Channel: a.place.Channel, Root: a.place.Root, File: a.File, Path: a.source.Path, Data: a.source.Data}
}

// Attachments returns the files of a place's draft, in the order of their adding.
func (w *Workspace) Attachments(p Place) (all []Attachment) {
	p = Place(w.place(p))
	w.mu.RLock()
	defer w.mu.RUnlock()
	for _, a := range w.attachments {
		if a.place == p {
			all = append(all, a.Attachment)
		}
	}
	return all
}

// Attach starts to upload a file for a place's draft, without its location or other metadata.
func (w *Workspace) Attach(p Place, source Source) error {
	switch {
	case p.Channel.Sealed():
		return fault.New(fault.ErrInvalid, "Files can't be sent in an encrypted conversation.", "Send them in a standard one, which the host can read.")
	case len(w.Attachments(p)) >= MaxAttachments:
		return fault.New(fault.ErrInvalid, fmt.Sprintf("A message can carry %d files.", MaxAttachments), "Send these first.")
	}
	a := newAttachment(Place(w.place(p)), source.Name)
	a.source = source
	w.mu.Lock()
	w.attachments = append(w.attachments, a)
	w.start(a)
	w.mu.Unlock()
	w.notify(Change{Drafts: true})
	return nil
}

// Reattach tries a failed upload again.
func (w *Workspace) Reattach(id string) {
	defer w.notify(Change{Drafts: true})
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, a := range w.attachments {
		if a.ID == id && a.Problem != nil {
			w.start(a)
		}
	}
}

// Detach cancels an upload, or takes its file out of the draft.
func (w *Workspace) Detach(ctx context.Context, id string) error {
	defer w.notify(Change{Drafts: true})
	w.mu.Lock()
	if i := slices.IndexFunc(w.attachments, func(a *attachment) bool { return a.ID == id }); i >= 0 {
		w.attachments[i].cancel()
		w.attachments = slices.Delete(w.attachments, i, i+1)
	}
	w.mu.Unlock()
	return w.unsent.Write(ctx, func(tx *sql.Tx) error { return w.unsent.Detach(ctx, tx, id) })
}

// start needs w.mu.
func (w *Workspace) start(a *attachment) {
	ctx, cancel := context.WithCancel(w.background)
	a.cancel, a.Percent, a.Problem = cancel, 0, nil
	w.uploading.Go(func() {
		defer cancel()
		file, err := w.deliver(ctx, a)
		w.mu.Lock()
		if a.Ready, a.Problem = err == nil, err; a.Ready {
			a.File, a.source = file, Source{}
		}
		w.mu.Unlock()
		w.notify(Change{Drafts: true})
	})
}

// deliver uploads a, which is on the disk before and after.
func (w *Workspace) deliver(ctx context.Context, a *attachment) (file event.File, err error) {
	w.mu.RLock()
	stored, source := a.stored(), a.source
	w.mu.RUnlock()
	keep := func(tx *sql.Tx) error { return w.unsent.Attach(ctx, tx, stored) }
	if err := w.unsent.Write(ctx, keep); err != nil {
		return file, err
	}
	file, err = w.upload(ctx, source, func(sent, total int64) {
		w.mu.Lock()
		was := a.Percent
		a.Percent = int(100 * sent / max(total, 1))
		moved := a.Percent != was
		w.mu.Unlock()
		w.notify(Change{Drafts: moved})
	})
	if err != nil {
		return file, err
	}
	stored.File, stored.Path, stored.Data = file, "", nil
	return file, w.unsent.Write(ctx, keep)
}

// resumeUploads starts again those that failed for want of the relay.
func (w *Workspace) resumeUploads() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, a := range w.attachments {
		if errors.Is(a.Problem, fault.ErrUnavailable) || errors.Is(a.Problem, fault.ErrUnconfirmed) {
			w.start(a)
		}
	}
}

// Upload sends a file that is for no draft, such as a profile's picture.
func (w *Workspace) Upload(ctx context.Context, source Source) (event.File, error) {
	return w.upload(ctx, source, func(int64, int64) {})
}

func (w *Workspace) upload(ctx context.Context, s Source, progress func(sent, total int64)) (event.File, error) {
	if s.Path == "" {
		return w.client.UploadWatched(ctx, s.Name, io.NewSectionReader(bytes.NewReader(s.Data), 0, int64(len(s.Data))), progress)
	}
	// This comes first, because opening a pipe would wait for its writer.
	info, err := os.Stat(s.Path)
	var f *os.File
	if err == nil && info.Mode().IsRegular() {
		f, err = os.Open(s.Path)
	}
	if f == nil {
		return event.File{}, &fault.Problem{Class: fault.ErrInvalid, Cause: err, What: "That is not a file that can be read.", Next: "To send a folder, zip it first."}
	}
	defer f.Close()
	return w.client.UploadWatched(ctx, s.Name, io.NewSectionReader(f, 0, info.Size()), progress)
}
