package ingest

import (
	"context"
	"math"
	"slices"

	"buzz/core/event"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/store"
)

// maxFiles is the most files that one event shares. A set of emoji has many.
const maxFiles = 1000

// checkFiles refuses false imeta tags, and returns the files that d shares with
// its audience. A tag shares any file that the author may read. A bare URL, like
// that of an avatar, shares only the author's own upload, so that quoting a link
// gives nothing away.
func (d *draft) checkFiles() (shared []event.FileHash, err error) {
	files, err := d.Event.Files()
	if err != nil || d.Event.Kind.Ephemeral() {
		return nil, err
	}
	linked := d.Event.LinkedFiles()
	if max(len(files), len(linked)) > maxFiles {
		return nil, refusal.Invalidf("an event carries at most %d files", maxFiles)
	}
	for _, f := range files {
		hashes, err := d.checkFile(f)
		if err != nil {
			return nil, err
		}
		shared = append(shared, hashes...)
	}
	for _, hash := range linked {
		if d.Uploaded(d.actor.PubKey, hash) {
			shared = append(shared, hash)
		}
	}
	slices.Sort(shared)
	return slices.Compact(shared), nil
}

func (d *draft) checkFile(f event.File) ([]event.FileHash, error) {
	stored, err := d.linked("url", f.URL, false)
	switch {
	case err != nil:
		return nil, err
	case stored.Hash != f.Hash:
		return nil, refusal.Invalidf("imeta url hash does not match x")
	case stored.Type != f.Type, stored.Size != f.Size, f.Seconds > 0 && math.Abs(f.Seconds-stored.Seconds) > 0.1 && stored.Seconds > 0:
		return nil, refusal.Invalidf("imeta m, size or duration does not match the stored file")
	}
	if f.Thumb != "" {
		switch thumb, err := d.linked("thumb", f.Thumb, true); {
		case err != nil:
			return nil, err
		case thumb.Hash != f.Hash:
			return nil, refusal.Invalidf("imeta thumb hash does not match x")
		}
	}
	if f.Poster == "" {
		return []event.FileHash{f.Hash}, nil
	}
	poster, err := d.linked("image", f.Poster, false)
	switch {
	case err != nil:
		return nil, err
	case poster.Blurhash == "":
		return nil, refusal.Invalidf("imeta image must be a picture")
	}
	return []event.FileHash{f.Hash, poster.Hash}, nil
}

// linked returns the file at the URL that an imeta key holds. One that the
// author may not read is refused like one that does not exist.
func (d *draft) linked(key, url string, thumbnail bool) (*store.File, error) {
	errForeign := refusal.Invalidf("imeta %s must be a local /media/ path", key)
	link, err := event.ParseFileLink(url)
	if err != nil || link.String() != url {
		return nil, errForeign
	}
	file := d.File(d.actor, link.Hash)
	switch {
	case file == nil:
		return nil, refusal.Invalidf("imeta references nonexistent blob: %s", link.Hash)
	case !file.Serves(link.Suffix) || link.Thumbnail() != thumbnail:
		return nil, refusal.Invalidf("imeta %s has the wrong extension", key)
	case link.Relay != "" && !d.Issued(link.Hash, link.Relay):
		return nil, errForeign
	}
	return file, nil
}

// AddUpload records a file whose bytes are on disk.
func (p *Pipeline) AddUpload(ctx context.Context, f store.File, u store.Upload) error {
	return p.do(ctx, func(g *group) error {
		g.AddUpload(f, u)
		return nil
	})
}

// DropUploads removes actor's copy of a file, or every copy if actor manages the
// community. It returns how many it removed, and how many are left.
func (p *Pipeline) DropUploads(ctx context.Context, actor access.Actor, hash event.FileHash) (dropped, left int, err error) {
	err = p.do(context.WithoutCancel(ctx), func(g *group) error {
		dropped, left = g.DropUploads(hash, actor.PubKey, (&draft{group: g, actor: actor}).manages())
		return nil
	})
	return dropped, left, err
}
