package media

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"golang.org/x/image/vp8"
	"golang.org/x/image/vp8l"
)

// Each function here keeps what is needed to draw a picture, and passes the rest
// to read. Whatever follows the picture, such as a motion photo's video, is rest.

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	// maxScans bounds the passes that decoding a JPEG takes. Ten are usual.
	maxScans = 100
	// maxPieces bounds the memory that a file of tiny chunks takes.
	maxPieces = 1 << 18
)

func hasPrefix(b []byte, prefix string) bool { return bytes.HasPrefix(b, []byte(prefix)) }

func (p *picture) splitJPEG(b []byte) bool {
	const endOfImage, startOfScan, app0, app14, app15, comment = 0xd9, 0xda, 0xe0, 0xee, 0xef, 0xfe

	p.keep(b[:2])
	b = b[2:]
	for scans := 0; scans <= maxScans && len(p.kept) < maxPieces; {
		if b = b[nextMarker(b):]; len(b) >= 2 && b[1] == endOfImage {
			p.keep(b[:2])
			p.read(b[2:])
			return true
		}
		if len(b) < 4 {
			return false
		}
		marker, n := b[1], 2+int(binary.BigEndian.Uint16(b[2:]))
		if n < 4 || n > len(b) {
			return false
		}
		switch payload := b[4:n]; {
		case marker == startOfScan:
			scans, n = scans+1, n+nextMarker(b[n:])
			p.keep(b[:n])
		case marker == app0 && hasPrefix(payload, "JFIF\x00") && len(payload) == 14, // without a thumbnail
			marker == app14 && hasPrefix(payload, "Adobe") && len(payload) == 12, // names the colour space
			(marker < app0 || marker > app15) && marker != comment:
			p.keep(b[:n])
		default:
			p.read(payload)
		}
		b = b[n:]
	}
	return false
}

// nextMarker returns where the next JPEG segment starts, or len(b).
func nextMarker(b []byte) int {
	for i := 0; i+1 < len(b); i++ {
		if next := b[i+1]; b[i] == 0xff && next != 0 && next != 0xff && next&0xf8 != 0xd0 { // no escape, fill or restart
			return i
		}
	}
	return len(b)
}

var pngChunks = []string{"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "acTL", "fcTL", "fdAT"}

func (p *picture) splitPNG(b []byte) bool {
	p.keep(b[:len(pngSignature)])
	for b = b[len(pngSignature):]; len(b) >= 12 && len(p.kept) < maxPieces; {
		n := 12 + int64(binary.BigEndian.Uint32(b))
		if n > int64(len(b)) {
			return false
		}
		name, payload := string(b[4:8]), b[8:n-4]
		// An agent or team is shared as a picture that carries its definition.
		snapshot := name == "tEXt" && (hasPrefix(payload, "buzz_agent_snapshot\x00") || hasPrefix(payload, "buzz_team_snapshot\x00"))
		if snapshot || slices.Contains(pngChunks, name) {
			p.keep(b[:n])
		} else {
			p.read(payload)
		}
		p.animated = p.animated || name == "acTL"
		if b = b[n:]; name == "IEND" {
			p.read(b)
			return true
		}
	}
	return false
}

func (p *picture) splitGIF(b []byte) bool {
	const header, frame, extension, trailer, timing, application = 13, ',', '!', ';', 0xf9, 0xff

	palette := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	if len(b) < header || len(b) < header+palette(b[10]) {
		return false
	}
	n := header + palette(b[10])
	p.keep(b[:n])
	p.animated = true
	for b = b[n:]; len(b) > 0 && len(p.kept) < maxPieces; b = b[n:] {
		switch {
		case b[0] == trailer:
			p.keep(b[:1])
			p.read(b[1:])
			return true
		case b[0] == frame && len(b) >= 10:
			n = 10 + palette(b[9]) + 1
		case b[0] == extension:
			n = 2
		default:
			return false
		}
		for n < len(b) && b[n] != 0 { // blocks that each start with their length
			n += 1 + int(b[n])
		}
		if n++; n > len(b) {
			return false
		}
		if b[0] == frame || b[1] == timing || b[1] == application && hasPrefix(b[2:], "\x0bNETSCAPE2.0") { // the last makes it loop
			p.keep(b[:n])
		} else {
			p.read(b[:n])
		}
	}
	return false
}

func (p *picture) splitWebP(b []byte) bool {
	const metadataFlags = 0x2c // of the VP8X chunk: ICC, EXIF and XMP

	header := slices.Clone(b[:12])
	end := 8 + int64(binary.LittleEndian.Uint32(b[4:]))
	if end < 12 || end > int64(len(b)) {
		return false
	}
	p.keep(header)
	p.read(b[end:])
	var canvas image.Point
	size := len("WEBP")
	for b = b[12:end]; len(b) >= 8 && len(p.kept) < maxPieces; {
		n := int64(binary.LittleEndian.Uint32(b[4:]))
		padded := 8 + n + n&1
		if padded > int64(len(b)) {
			return false
		}
		chunk, payload := b[:padded], b[8:8+n]
		switch b = b[padded:]; string(chunk[:4]) {
		case "VP8X":
			if n != 10 || len(p.kept) > 1 {
				return false
			}
			side := func(b []byte) int { return 1 + int(b[0]) + int(b[1])<<8 + int(b[2])<<16 }
			canvas, chunk = image.Pt(side(payload[4:]), side(payload[7:])), slices.Clone(chunk)
			chunk[8] &^= metadataFlags
		case "VP8 ", "VP8L":
			// The limit on pixels is held against the canvas, so the frame must agree.
			if canvas != (image.Point{}) && canvas != webpFrameSize(chunk[3] == 'L', payload) {
				return false
			}
			if chunk[3] == 'L' && canvas != (image.Point{}) && len(p.kept) == 2 && !p.animated {
				// A lossless frame needs no canvas, and the decoder refuses one with alpha.
				p.kept, size = p.kept[:1], len("WEBP")
			}
		case "ANIM", "ANMF":
			p.animated, p.undrawable = true, true
		case "ALPH":
		default:
			p.read(payload)
			continue
		}
		p.keep(chunk)
		size += len(chunk)
	}
	binary.LittleEndian.PutUint32(header[4:], uint32(size))
	return len(b) == 0
}

// webpFrameSize returns zero for a frame that is damaged.
func webpFrameSize(lossless bool, frame []byte) image.Point {
	if lossless {
		config, _ := vp8l.DecodeConfig(bytes.NewReader(frame))
		return image.Pt(config.Width, config.Height)
	}
	decoder := vp8.NewDecoder()
	decoder.Init(bytes.NewReader(frame), len(frame))
	header, _ := decoder.DecodeFrameHeader()
	return image.Pt(header.Width, header.Height)
}
