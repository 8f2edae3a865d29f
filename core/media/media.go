// Package media knows the files that members share: what they are, which ones a
// relay takes, and how to rid them of where they were made.
//
// A file is judged by its bytes, never by its name.
package media

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"buzz/core/fault"
)

// MaxBytes is the size of the largest file of any type, which is a video.
const MaxBytes = 500 << 20

const (
	maxPictureBytes = 50 << 20
	maxGIFBytes     = 10 << 20
	maxOtherBytes   = 100 << 20
)

// The reasons for which a file is refused. Each is of class fault.ErrInvalid,
// and comes inside a fault.Problem.
var (
	ErrType     = fmt.Errorf("%w: file type", fault.ErrInvalid)
	ErrTooLarge = fmt.Errorf("%w: file size", fault.ErrInvalid)
	ErrContent  = fmt.Errorf("%w: file content", fault.ErrInvalid)
)

var (
	errEmpty   = fault.New(ErrContent, "The file is empty.", "Choose another.")
	errDamaged = fault.New(ErrContent, "The file is damaged or cut short.", "Save or export it again.")
	errLocated = fault.New(ErrContent, "The file's metadata says where it was made.", "Remove its location first.")
)

// Info describes a file.
type Info struct {
	Type          string  // a MIME type
	Ext           string  // without the dot
	Width, Height int     // as it is shown; 0 if unknown
	Seconds       float64 // 0 if unknown
	Drawable      bool    // Picture can draw it
}

// Inspect describes a file that a relay may take, or says why it may not. It
// holds a picture in memory, and never a whole video.
func Inspect(file *io.SectionReader) (Info, error) {
	f, err := sniff(file)
	if err != nil {
		return Info{}, err
	}
	info, located := Info{Type: f.mime, Ext: f.ext}, false
	switch {
	case f.split != nil:
		p, err := f.readPicture(file, maxPixels)
		if err != nil {
			return Info{}, err
		}
		info.Width, info.Height = p.shownSize()
		info.Drawable, located = !p.undrawable, p.located
	case f.boxed:
		m, err := readMovie(file, f.mime)
		if err != nil {
			return Info{}, err
		}
		info.Width, info.Height, info.Seconds, located = m.width, m.height, m.seconds, m.located
	}
	if located {
		return Info{}, errLocated
	}
	return info, nil
}

// Clean returns file as it may be shared. A picture or video loses its metadata
// and stays the right way up; other files are returned as they are. Pixels are
// encoded again only to turn a picture, or to shrink one that is too large. The
// result may read from file.
func Clean(file *io.SectionReader) (*io.SectionReader, error) {
	f, err := sniff(file)
	switch {
	case err != nil:
		return nil, err
	case f.split != nil:
		p, err := f.readPicture(file, maxPixelsToShrink)
		if err != nil {
			return nil, err
		}
		return p.clean(maxPixels)
	case f.boxed:
		m, err := readMovie(file, f.mime)
		if err != nil {
			return nil, err
		}
		return io.NewSectionReader(m, 0, m.size), nil
	}
	return whole(file), nil
}

// A format is a type of file that may be shared.
type format struct {
	mime, ext string
	split     func(*picture, []byte) bool // for a picture; reports whether it is well formed
	boxed     bool                        // MP4 and its kin
}

var pictureFormats = []format{
	{mime: "image/jpeg", ext: "jpg", split: (*picture).splitJPEG},
	{mime: "image/png", ext: "png", split: (*picture).splitPNG},
	{mime: "image/gif", ext: "gif", split: (*picture).splitGIF},
	{mime: "image/webp", ext: "webp", split: (*picture).splitWebP},
}

// runnable holds the types that run code when they are opened.
var runnable = []string{
	"image/svg+xml", "text/javascript", "application/x-shockwave-flash", "application/x-ms-shortcut",
	"application/vnd.microsoft.portable-executable", "application/x-elf", "application/x-mach-binary",
	"application/x-ms-installer", "application/vnd.android.package-archive", "application/vnd.debian.binary-package",
	"application/x-rpm", "application/x-xar", "application/x-chrome-extension",
}

// sniff finds file's format, and holds it to that format's size limit.
func sniff(file *io.SectionReader) (format, error) {
	if file.Size() == 0 {
		return format{}, errEmpty
	}
	detected, err := mimetype.DetectReader(whole(file))
	if err != nil {
		return format{}, err
	}
	f, err := formatOf(detected)
	if err != nil {
		return format{}, err
	}
	if limit := f.maxBytes(); file.Size() > limit {
		what := fmt.Sprintf("The file has %.1f MiB, and the limit for its type is %d MiB.", float64(file.Size())/(1<<20), limit>>20)
		return format{}, fault.New(ErrTooLarge, what, "Make it smaller, or share a link to it.")
	}
	return f, nil
}

func formatOf(detected *mimetype.MIME) (format, error) {
	is := func(mime string) bool {
		for m := detected; m != nil; m = m.Parent() {
			if m.Is(mime) {
				return true
			}
		}
		return false
	}
	f := format{mime: detected.String(), ext: strings.TrimPrefix(detected.Extension(), "."), boxed: is("video/mp4") || is("video/quicktime")}
	switch i := slices.IndexFunc(pictureFormats, func(f format) bool { return is(f.mime) }); {
	case i >= 0:
		return pictureFormats[i], nil
	case slices.ContainsFunc(runnable, is):
		return format{}, fault.New(ErrType, fmt.Sprintf("Files that can run code (%s) can't be shared.", f.mime), "Put it in a zip archive.")
	case is("text/plain"), f.ext == "": // text gets no type, so that no browser renders it
		return format{mime: "application/octet-stream", ext: "bin"}, nil
	case strings.HasPrefix(f.mime, "image/") && !f.boxed: // its location could not be removed
		return format{}, fault.New(ErrType, fmt.Sprintf("Pictures of this type (%s) can't be shared.", f.mime), "Save it as a JPEG or PNG, or put it in a zip archive.")
	}
	return f, nil
}

func (f format) maxBytes() int64 {
	switch {
	case f.mime == "image/gif":
		return maxGIFBytes
	case strings.HasPrefix(f.mime, "image/"):
		return maxPictureBytes
	case strings.HasPrefix(f.mime, "video/"):
		return MaxBytes
	}
	return maxOtherBytes
}

// whole returns a reader of all of file, with a position of its own.
func whole(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, 0, file.Size())
}
