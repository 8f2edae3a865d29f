package limit

import (
	"time"

	"buzz/core/event"
	"buzz/relayd/internal/refusal"
)

// The most uploads that may be under way.
const (
	maxUploadsPerKey = 2
	maxUploads       = 8
)

// StartUpload counts an upload in until done is called, or refuses it.
func (l *Limiter) StartUpload(key event.PubKey) (done func(), err error) {
	if l == nil {
		return func() {}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	own, free := 0, -1
	for i, uploader := range l.uploaders {
		switch uploader {
		case key:
			own++
		case "":
			free = i
		}
	}
	if own == maxUploadsPerKey || free < 0 {
		return nil, refusal.Limited(2 * time.Second)
	}
	l.uploaders[free] = key
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.uploaders[free] = ""
	}, nil
}
