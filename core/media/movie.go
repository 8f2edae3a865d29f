package media

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"
)

// The bounds on the work that one file's boxes can ask for.
const (
	maxBoxes         = 200_000
	maxPatches       = 1000
	maxMetadataBytes = 64 << 20
)

// A movie is a file made of boxes (ISO 14496-12): MP4, QuickTime, M4A, HEIC or
// AVIF. Boxes point at each other by offset, so metadata is blanked where it
// lies. Reading a movie gives the file with those patches.
type movie struct {
	metadata
	file          *io.SectionReader
	size          int64
	audio         bool // it keeps its title and cover
	width, height int
	seconds       float64
	patches       []patch

	boxes     int
	bytesRead int64
	err       error // the first fault; after it, every read finds nothing
}

// A span is a part of a file.
type span struct{ start, end int64 }

// A patch replaces a span with head, and then with fill.
type patch struct {
	span
	head string
	fill byte
}

// A box is a span of content, and the name in the header before it.
type box struct {
	span
	name   string
	nameAt int64
}

// playable holds the top-level boxes that a player needs.
var playable = []string{"ftyp", "styp", "moov", "mdat", "moof", "mfra", "sidx", "wide"}

func readMovie(file *io.SectionReader, mime string) (*movie, error) {
	m := &movie{file: file, size: file.Size(), audio: strings.HasPrefix(mime, "audio/")}
	still, described := strings.HasPrefix(mime, "image/"), false
	for at := int64(0); at < m.size && m.err == nil; {
		b, ok := m.boxAt(span{at, m.size})
		switch {
		case !ok && described && !slices.Contains(playable, b.name): // a phone's own trailer
			m.size = at
			return m, m.err
		case !ok:
			m.fail(errDamaged)
		case b.name == "moov":
			described = true
			m.readHeader(b)
		case b.name == "meta" && still:
			described = true
			m.readItems(b)
		case !slices.Contains(playable, b.name):
			m.blank(b)
		}
		at = b.end
	}
	if !described {
		m.fail(errDamaged)
	}
	return m, m.err
}

func (m *movie) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// load returns a span of the file as it is stored.
func (m *movie) load(s span) []byte {
	if s.start < 0 || s.end < s.start || s.end > m.size || s.end-s.start > maxMetadataBytes-m.bytesRead {
		m.fail(errDamaged)
	}
	if m.err != nil {
		return nil
	}
	b := make([]byte, s.end-s.start)
	m.bytesRead += int64(len(b))
	if n, err := m.file.ReadAt(b, s.start); n < len(b) {
		m.fail(err)
	}
	return b
}

// boxAt reads the first box of within, and reports whether it fits there.
func (m *movie) boxAt(within span) (box, bool) {
	if m.boxes++; m.boxes > maxBoxes {
		m.fail(errDamaged)
	}
	header := m.load(span{within.start, min(within.start+16, within.end)})
	if len(header) < 8 {
		return box{}, false
	}
	b := box{span: span{start: within.start + 8}, name: string(header[4:8]), nameAt: within.start + 4}
	size := int64(binary.BigEndian.Uint32(header))
	switch {
	case size == 0:
		size = within.end - within.start
	case size == 1 && len(header) == 16:
		size, b.start = int64(binary.BigEndian.Uint64(header[8:])), b.start+8
	}
	b.end = within.start + size
	return b, size >= b.start-within.start && size <= within.end-within.start
}

// children returns the boxes that fill within.
func (m *movie) children(within span) []box {
	var all []box
	for within.end-within.start >= 8 { // QuickTime may end a list with four zeros
		b, ok := m.boxAt(within)
		if !ok {
			m.fail(errDamaged)
			return nil
		}
		all, within.start = append(all, b), b.end
	}
	return all
}

func (m *movie) readHeader(moov box) {
	for _, b := range m.children(moov.span) {
		if b.name != "trak" {
			m.readPart(b)
			continue
		}
		for _, part := range m.children(b.span) {
			m.readPart(part)
		}
	}
}

func (m *movie) readPart(b box) {
	switch b.name {
	case "udta", "meta", "uuid", "free":
		m.blank(b)
	case "mvhd":
		f := fields{rest: m.load(b.span)}
		wide := f.timeWidth()
		f.skip(2 * wide)
		if perSecond, duration := f.number(4), f.number(wide); perSecond > 0 && duration > 0 {
			m.seconds = float64(duration) / float64(perSecond)
		}
	case "tkhd":
		f := fields{rest: m.load(b.span)}
		f.skip(3*f.timeWidth() + 24)
		sideways := f.number(4) == 0 // the first item of the track's matrix
		f.skip(32)
		width, height := int(f.number(4)>>16), int(f.number(4)>>16)
		if sideways {
			width, height = height, width
		}
		if m.width == 0 {
			m.width, m.height = width, height
		}
	}
}

// blank makes b free space.
func (m *movie) blank(b box) {
	located := namesLocation(m.load(b.span))
	if m.located = m.located || located; located || !m.audio {
		m.patch(patch{span: span{b.nameAt, b.nameAt + 4}, head: "free"})
		m.patch(patch{span: b.span})
	}
}

func (m *movie) patch(p patch) {
	if m.patches = append(m.patches, p); len(m.patches) > maxPatches {
		m.fail(errDamaged)
	}
}

// ReadAt implements io.ReaderAt.
func (m *movie) ReadAt(b []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(b, offset)
	for _, p := range m.patches {
		for at := max(p.start, offset); at < min(p.end, offset+int64(n)); at++ {
			if b[at-offset] = p.fill; at-p.start < int64(len(p.head)) {
				b[at-offset] = p.head[at-p.start]
			}
		}
	}
	return n, err
}

// fields reads a box's content. Past its end, everything is zero and short is set.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n int) []byte {
	if n > len(f.rest) {
		f.rest, f.short = nil, true
		return nil
	}
	b := f.rest[:n]
	f.rest = f.rest[n:]
	return b
}

func (f *fields) skip(n int) { f.take(n) }

func (f *fields) number(width int) (n int64) {
	for _, b := range f.take(width) {
		n = n<<8 | int64(b)
	}
	return n
}

// version reads the version and flags with which many boxes start.
func (f *fields) version() int { return int(f.number(4) >> 24) }

// timeWidth reads the version, and returns how many bytes a time takes in it.
func (f *fields) timeWidth() int { return widthIf(f.version() > 0, 8, 4) }

func widthIf(later bool, wide, narrow int) int {
	if later {
		return wide
	}
	return narrow
}
