package event

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	fileTag          = "imeta"
	maxFileNameBytes = 255
)

// A FileHash names a file: its SHA-256 in 64 lowercase hex digits.
type FileHash string

// Valid reports whether h is in its wire form.
func (h FileHash) Valid() bool { return isHex(string(h), 64) }

// A File is an uploaded file. As JSON it is a relay's answer to an upload
// (Blossom), and in an event it is an imeta tag (NIP-92).
type File struct {
	URL      string   `json:"url"`
	Hash     FileHash `json:"sha256"`
	Size     int64    `json:"size"`
	Type     string   `json:"type"`
	Uploaded int64    `json:"uploaded"`      // not in a tag
	Dim      string   `json:"dim,omitempty"` // such as 640x480
	Blurhash string   `json:"blurhash,omitempty"`
	Thumb    string   `json:"thumb,omitempty"` // a URL
	Seconds  float64  `json:"duration,omitempty"`

	// Only a tag has the rest.
	Name   string `json:"-"`
	Alt    string `json:"-"`
	Poster string `json:"-"` // the URL of a picture that stands for a video
}

// showFiles returns text with a line for each of files that it does not link to.
func showFiles(text string, files []File) string {
	for _, f := range files {
		if strings.Contains(text, f.URL) {
			continue
		}
		if text != "" {
			text += "\n"
		}
		text += f.markdown()
	}
	return text
}

// Caption returns text without the lines that only stand for one of files.
func Caption(text string, files []File) string {
	if len(files) == 0 {
		return text
	}
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		link := fileLine.FindStringSubmatch(line)
		return link != nil && slices.ContainsFunc(files, func(f File) bool { return f.URL == link[1] })
	}), "\n"))
}

var fileLine = regexp.MustCompile(`^\s*!?\[(?:\\.|[^]\\])*\]\((\S+)\)\s*$`)

func (f File) markdown() string {
	switch class, _, _ := strings.Cut(f.Type, "/"); {
	case class == "video", class == "image" && f.Dim != "":
		return "![" + class + "](" + f.URL + ")"
	default:
		return "[" + markdownSigns.ReplaceAllString(cmp.Or(f.Name, "file"), `\$0`) + "](" + f.URL + ")"
	}
}

var markdownSigns = regexp.MustCompile("[][\\\\<>*_`~&@]")

// CleanFileName returns name as a tag may carry it. A long one keeps its end.
func CleanFileName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '/' || r == '\\' || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
	return strings.ToValidUTF8(name[max(len(name)-maxFileNameBytes, 0):], "")
}

func (f File) tag() Tag {
	t := Tag{fileTag, "url " + f.URL, "m " + f.Type, "x " + string(f.Hash), "size " + strconv.FormatInt(f.Size, 10)}
	for _, entry := range [][2]string{
		{"dim", f.Dim}, {"blurhash", f.Blurhash}, {"thumb", f.Thumb}, {"image", f.Poster}, {"alt", f.Alt}, {"filename", CleanFileName(f.Name)},
	} {
		if entry[1] != "" {
			t = append(t, entry[0]+" "+entry[1])
		}
	}
	if f.Seconds > 0 {
		t = append(t, "duration "+strconv.FormatFloat(f.Seconds, 'f', -1, 64))
	}
	return t
}

// Files returns the files that e carries.
func (e *Event) Files() ([]File, error) {
	var files []File
	for t := range e.Tags.Named(fileTag) {
		f, err := readFile(t)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

func readFile(t Tag) (File, error) {
	var (
		f    File
		seen []string
	)
	for _, entry := range t[1:] {
		key, value, _ := strings.Cut(entry, " ")
		if key == "fallback" { // our clients fetch a file only from its relay
			continue
		}
		if slices.Contains(seen, key) {
			return File{}, invalid("duplicate imeta key: " + key)
		}
		if err := f.set(key, value); err != nil {
			return File{}, err
		}
		seen = append(seen, key)
	}
	if f.URL == "" || f.Type == "" || f.Hash == "" || f.Size == 0 {
		return File{}, invalid("imeta tag must include url, m, x, and size")
	}
	plays := strings.HasPrefix(f.Type, "video/") || strings.HasPrefix(f.Type, "audio/")
	if !plays && (f.Seconds > 0 || f.Poster != "" || slices.Contains(seen, "bitrate")) {
		return File{}, invalid("imeta duration, bitrate and image are only for video and audio")
	}
	return f, nil
}

func (f *File) set(key, value string) error {
	texts := map[string]*string{"url": &f.URL, "m": &f.Type, "dim": &f.Dim, "blurhash": &f.Blurhash, "thumb": &f.Thumb, "image": &f.Poster, "alt": &f.Alt}
	var ok bool
	switch {
	case texts[key] != nil:
		*texts[key], ok = value, true
	case key == "x":
		f.Hash, ok = FileHash(value), FileHash(value).Valid()
	case key == "filename":
		f.Name, ok = value, value != "" && value == CleanFileName(value)
	case key == "size":
		f.Size, ok = positive(value)
	case key == "bitrate":
		_, ok = positive(value)
	case key == "duration":
		f.Seconds, _ = strconv.ParseFloat(value, 64)
		ok = f.Seconds > 0 && !math.IsInf(f.Seconds, 0)
	default:
		return invalid(fmt.Sprintf("disallowed imeta key: %.40s", key))
	}
	if !ok {
		return invalid("malformed imeta " + key)
	}
	return nil
}

func positive(s string) (int64, bool) {
	n, err := strconv.ParseInt(s, 10, 64)
	return n, err == nil && n > 0
}
