package media

import (
	"bytes"
	"image"
	"image/png"
	"testing"
)

func TestPictureWithTooManyPixelsIsShrunk(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 400, 300))); err != nil {
		t.Fatal(err)
	}
	p, err := pictureFormats[1].readPicture(inMemory(file.Bytes()), maxPixels)
	if err != nil {
		t.Fatal(err)
	}
	shrunk, err := p.clean(30_000)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := Inspect(shrunk); info.Width != 200 || info.Height != 150 {
		t.Errorf("got %+v, %v; want 200 by 150", info, err)
	}
}
