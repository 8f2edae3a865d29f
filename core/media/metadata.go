package media

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// exifPrefix comes before EXIF data in a JPEG, and sometimes elsewhere.
const exifPrefix = "Exif\x00\x00"

// metadata is what matters of what a file says about itself.
type metadata struct {
	orientation int // as in EXIF, 1 to 8; 0 if not given
	located     bool
}

// locationMarks name a location in XMP, QuickTime, 3GPP and Apple's metadata.
var locationMarks = []string{"GPSLatitude", "\xa9xyz", "loci\x00\x00\x00\x00", "location.ISO6709"}

func namesLocation(b []byte) bool {
	return slices.ContainsFunc(locationMarks, func(mark string) bool { return bytes.Contains(b, []byte(mark)) })
}

// read takes note of one block of metadata, which may be EXIF or anything else.
// A block that is damaged says nothing.
func (m *metadata) read(block []byte) {
	const orientationTag, gpsTag, latitudeTag = 0x0112, 0x8825, 0x0002

	m.located = m.located || namesLocation(block)
	t := tiff{data: bytes.TrimPrefix(block, []byte(exifPrefix))}
	switch string(t.at(0, 4)) {
	case "II*\x00":
		t.order = binary.LittleEndian
	case "MM\x00*":
		t.order = binary.BigEndian
	default:
		return
	}
	first := t.offset(t.at(4, 4))
	if v := t.field(first, orientationTag); v != nil && m.orientation == 0 && t.order.Uint16(v) <= 8 {
		m.orientation = int(t.order.Uint16(v))
	}
	// A phone that withholds the location leaves the fields, full of zeros.
	latitude := t.at(t.offset(t.field(t.offset(t.field(first, gpsTag)), latitudeTag)), 3*8)
	for fraction := range slices.Chunk(latitude, 8) {
		m.located = m.located || t.order.Uint32(fraction) != 0
	}
}

// A tiff is the structure that holds EXIF data. Its methods pass on a nil or a
// negative offset, so that a chain of them needs one check.
type tiff struct {
	data  []byte
	order binary.ByteOrder
}

func (t tiff) at(offset, n int64) []byte {
	if offset < 0 || offset+n > int64(len(t.data)) {
		return nil
	}
	return t.data[offset : offset+n]
}

func (t tiff) offset(value []byte) int64 {
	if value == nil {
		return -1
	}
	return int64(t.order.Uint32(value))
}

// field returns the four value bytes of a directory's entry for tag.
func (t tiff) field(directory int64, tag uint16) []byte {
	count := t.at(directory, 2)
	if count == nil {
		return nil
	}
	for entry := range slices.Chunk(t.at(directory+2, 12*int64(t.order.Uint16(count))), 12) {
		if t.order.Uint16(entry) == tag {
			return entry[8:]
		}
	}
	return nil
}
