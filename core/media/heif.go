package media

import "slices"

// noEXIF is an EXIF item without any field. A HEIC or AVIF picture keeps its
// orientation elsewhere.
const noEXIF = "\x00\x00\x00\x00MM\x00*\x00\x00\x00\x08"

// readItems blanks the metadata items of a HEIC or AVIF picture (ISO 23008-12).
func (m *movie) readItems(meta box) {
	parts := m.children(span{meta.start + 4, meta.end})
	part := func(name string) span {
		if i := slices.IndexFunc(parts, func(b box) bool { return b.name == name }); i >= 0 {
			return parts[i].span
		}
		return span{}
	}
	types := m.itemTypes(part("iinf"))
	for _, item := range m.itemPlaces(part("iloc"), part("idat").start) {
		if types[item.id] != "Exif" && types[item.id] != "mime" { // the second is XMP
			continue
		}
		var content []byte
		for _, s := range item.extents {
			content = append(content, m.load(s)...)
		}
		first := patch{fill: ' '}
		if types[item.id] == "Exif" {
			f := fields{rest: content}
			f.skip(int(min(f.number(4), maxMetadataBytes)))
			content, first = f.rest, patch{head: noEXIF}
		} else if !namesLocation(content) { // it may describe an HDR picture's second layer
			continue
		}
		m.read(content)
		for _, first.span = range item.extents {
			m.patch(first)
			first.head = ""
		}
	}
}

func (m *movie) itemTypes(iinf span) map[int64]string {
	f := fields{rest: m.load(iinf)}
	header := 4 + widthIf(f.version() > 0, 4, 2)
	types := map[int64]string{}
	for _, entry := range m.children(span{iinf.start + int64(header), iinf.end}) {
		f := fields{rest: m.load(entry.span)}
		id := f.number(widthIf(f.version() > 2, 4, 2))
		f.skip(2)
		types[id] = string(f.take(4))
	}
	return types
}

type item struct {
	id      int64
	extents []span
}

// itemPlaces reads where items lie. Some count from the start of the idat box.
func (m *movie) itemPlaces(iloc span, idat int64) []item {
	f := fields{rest: m.load(iloc)}
	version, widths := f.version(), int(f.number(2))
	offsetWidth, lengthWidth, baseWidth, indexWidth := widths>>12, widths>>8&15, widths>>4&15, widthIf(version > 0, widths&15, 0)
	idWidth := widthIf(version > 1, 4, 2)
	var items []item
	for range f.number(idWidth) {
		it, base := item{id: f.number(idWidth)}, int64(0)
		if version > 0 && f.number(2)&15 == 1 {
			base = idat
		}
		f.skip(2)
		base += f.number(baseWidth)
		extents := int(f.number(2))
		if m.boxes += 1 + extents; f.short || m.boxes > maxBoxes {
			m.fail(errDamaged)
			return nil
		}
		for range extents {
			f.skip(indexWidth)
			start := base + f.number(offsetWidth)
			it.extents = append(it.extents, span{start, start + f.number(lengthWidth)})
		}
		items = append(items, it)
	}
	return items
}
