package event

import (
	"regexp"
	"slices"
	"strings"
)

// FilePath is where a relay serves files.
const FilePath = "/media/"

// A FileLink is a file's URL, taken apart.
type FileLink struct {
	Relay  string // what comes before FilePath; "" in a relative link
	Hash   FileHash
	Suffix string // "", an extension such as ".jpg", or ThumbSuffix
}

// ThumbSuffix ends the link to a picture's thumbnail.
const ThumbSuffix = ".thumb.jpg"

var fileLink = regexp.MustCompile(`^(?:(.*)` + FilePath + `)?([0-9a-f]{64})((?:\.thumb)?\.[a-z0-9]{1,8})?$`)

// ParseFileLink reads a file's URL, or the last part of one.
func ParseFileLink(s string) (FileLink, error) {
	m := fileLink.FindStringSubmatch(s)
	if m == nil {
		return FileLink{}, invalid("a file is named by its URL, or by its SHA-256 in 64 lowercase hex digits")
	}
	return FileLink{Relay: m[1], Hash: FileHash(m[2]), Suffix: m[3]}, nil
}

// Thumbnail reports whether l leads to a thumbnail.
func (l FileLink) Thumbnail() bool { return strings.HasPrefix(l.Suffix, ".thumb.") }

func (l FileLink) String() string { return l.Relay + FilePath + string(l.Hash) + l.Suffix }

// LinkedFiles returns the distinct files whose URL stands anywhere in e, as an
// avatar's does in a profile.
func (e *Event) LinkedFiles() []FileHash {
	var hashes []FileHash
	find := func(text string) {
		for found := true; found; {
			if _, text, found = strings.Cut(text, FilePath); len(text) >= 64 && FileHash(text[:64]).Valid() {
				hashes = append(hashes, FileHash(text[:64]))
			}
		}
	}
	if strings.Contains(e.Content, `\/media\/`) { // as some JSON encoders write it
		find(strings.ReplaceAll(e.Content, `\/`, "/"))
	} else {
		find(e.Content)
	}
	for _, t := range e.Tags {
		for _, value := range t {
			find(value)
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}
