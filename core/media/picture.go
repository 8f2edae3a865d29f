package media

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	_ "image/gif" // registers the decoder
	"image/jpeg"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // registers the decoder

	"buzz/core/fault"
)

const (
	maxPixels = 25_000_000
	// maxPixelsToShrink has room for the largest photos that phones take.
	maxPixelsToShrink = 210_000_000
	jpegQuality       = 90
)

// A picture is an image file that has been taken apart.
type picture struct {
	metadata
	kept          [][]byte // the file without its metadata, in pieces
	width, height int      // as stored
	animated      bool
	undrawable    bool // it is well formed, but there is no decoder for it
}

func (p *picture) keep(piece []byte) { p.kept = append(p.kept, piece) }

func (p *picture) bare() []byte { return bytes.Join(p.kept, nil) }

func (f format) readPicture(file *io.SectionReader, pixelLimit int64) (*picture, error) {
	data := make([]byte, file.Size())
	if _, err := io.ReadFull(whole(file), data); err != nil {
		return nil, err
	}
	p := &picture{}
	if !f.split(p, data) {
		return nil, errDamaged
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || config.Width < 1 || config.Height < 1 {
		return nil, errDamaged
	}
	p.width, p.height = config.Width, config.Height
	if p.animated { // it cannot be drawn again without losing its frames
		p.orientation, pixelLimit = 0, maxPixels
	}
	if int64(p.width)*int64(p.height) > pixelLimit {
		what := fmt.Sprintf("The picture has %d by %d pixels, and the limit is %d million.", p.width, p.height, pixelLimit/1e6)
		return nil, fault.New(ErrTooLarge, what, "Make it smaller.")
	}
	return p, nil
}

// Picture draws a JPEG, PNG, GIF or still WebP the right way up, shrunk if need
// be to fit a square of the given side.
func Picture(file *io.SectionReader, side int) (image.Image, error) {
	f, err := sniff(file)
	if err != nil {
		return nil, err
	}
	if f.split == nil {
		return nil, fault.New(ErrType, "This file can't be shown as a picture.", "Save it, and open it with another program.")
	}
	p, err := f.readPicture(file, maxPixels)
	if err != nil {
		return nil, err
	}
	// A good filter is slow, so it takes only the last two halvings.
	scale := float64(side) / float64(max(p.width, p.height))
	rough, err := p.draw(min(4*scale, 1))
	if err != nil || scale >= 1 {
		return rough, err
	}
	fine := image.NewRGBA(p.shownAt(scale))
	draw.BiLinear.Scale(fine, fine.Rect, rough, rough.Rect, draw.Src, nil)
	return fine, nil
}

// clean returns p bare and upright, with at most so many pixels.
func (p *picture) clean(pixels float64) (*io.SectionReader, error) {
	scale := math.Sqrt(pixels / (float64(p.width) * float64(p.height)))
	if scale >= 1 && p.orientation <= 1 {
		return inMemory(p.bare()), nil
	}
	upright, err := p.draw(min(scale, 1))
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if upright.Opaque() && !bytes.HasPrefix(p.kept[0], []byte(pngSignature)) {
		err = jpeg.Encode(&encoded, upright, &jpeg.Options{Quality: jpegQuality})
	} else {
		err = png.Encode(&encoded, upright)
	}
	return inMemory(encoded.Bytes()), err
}

func inMemory(b []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))
}

// turns holds, for each EXIF orientation, where a point of the unit square goes.
var turns = [...]f64.Aff3{
	1: {1, 0, 0, 0, 1, 0},
	2: {-1, 0, 1, 0, 1, 0},
	3: {-1, 0, 1, 0, -1, 1},
	4: {1, 0, 0, 0, -1, 1},
	5: {0, 1, 0, 1, 0, 0},
	6: {0, -1, 1, 1, 0, 0},
	7: {0, -1, 1, -1, 0, 1},
	8: {0, 1, 0, -1, 0, 1},
}

func (p *picture) shownSize() (width, height int) {
	if p.orientation >= 5 {
		return p.height, p.width
	}
	return p.width, p.height
}

func (p *picture) shownAt(scale float64) image.Rectangle {
	width, height := p.shownSize()
	const slack = 1e-6 // a product that should be whole may fall just short
	return image.Rect(0, 0, max(int(float64(width)*scale+slack), 1), max(int(float64(height)*scale+slack), 1))
}

// draw decodes p, and turns and scales it in one pass.
func (p *picture) draw(scale float64) (*image.RGBA, error) {
	stored, _, err := image.Decode(bytes.NewReader(p.bare()))
	if err != nil {
		return nil, errDamaged
	}
	shown := image.NewRGBA(p.shownAt(scale))
	w, h, toW, toH := float64(p.width), float64(p.height), float64(shown.Rect.Dx()), float64(shown.Rect.Dy())
	t := turns[cmp.Or(p.orientation, 1)]
	matrix := f64.Aff3{t[0] * toW / w, t[1] * toW / h, t[2] * toW, t[3] * toH / w, t[4] * toH / h, t[5] * toH}
	filter := draw.ApproxBiLinear
	if scale == 1 {
		filter = draw.NearestNeighbor
	}
	filter.Transform(shown, matrix, stored, stored.Bounds(), draw.Src, nil)
	return shown, nil
}
