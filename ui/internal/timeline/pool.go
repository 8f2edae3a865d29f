package timeline

// A pool measures items and lends them row objects. An item is measured by
// binding it, so a row that is measured and then shown is bound only once.
type pool[T any] struct {
	newRow  func() Row[T]
	free    []Row[T]
	bound   map[string]*binding[T]
	heights map[string]measure
	total   float32 // of heights
}

// A version is everything, besides the key, that a row's height depends on.
type version struct {
	revision uint64
	width    float32
}

type measure struct {
	version
	height float32
}

type binding[T any] struct {
	version
	row   Row[T]
	shown bool // in the layout under way
}

func newPool[T any](newRow func() Row[T]) pool[T] {
	return pool[T]{newRow: newRow, bound: map[string]*binding[T]{}, heights: map[string]measure{}}
}

func (p *pool[T]) height(item Item[T], width float32) float32 {
	if p.heights[item.Key].version != (version{item.Revision, width}) {
		p.bind(item, width)
	}
	return p.heights[item.Key].height
}

func (p *pool[T]) meanHeight() float32 {
	return p.total / float32(len(p.heights))
}

// show returns the item's row and keeps it from the next recycleUnshown.
func (p *pool[T]) show(item Item[T], width float32) Row[T] {
	b := p.bound[item.Key]
	if b == nil || b.version != (version{item.Revision, width}) {
		b = p.bind(item, width)
	}
	b.shown = true
	return b.row
}

func (p *pool[T]) bind(item Item[T], width float32) *binding[T] {
	b := p.bound[item.Key]
	if b == nil {
		b = &binding[T]{}
		if last := len(p.free) - 1; last >= 0 {
			b.row, p.free = p.free[last], p.free[:last]
		} else {
			b.row = p.newRow()
		}
		p.bound[item.Key] = b
	}
	b.version = version{item.Revision, width}
	height := max(b.row.Bind(item.Value, width), 1)
	p.total += height - p.heights[item.Key].height
	p.heights[item.Key] = measure{b.version, height}
	return b
}

func (p *pool[T]) recycleUnshown() {
	for key, b := range p.bound {
		if !b.shown {
			p.recycle(key)
		}
		b.shown = false
	}
}

func (p *pool[T]) recycle(key string) {
	p.free = append(p.free, p.bound[key].row)
	delete(p.bound, key)
}

func (p *pool[T]) forgetAllBut(keep map[string]int) {
	for key, m := range p.heights {
		if _, ok := keep[key]; ok {
			continue
		}
		p.total -= m.height
		delete(p.heights, key)
		if p.bound[key] != nil {
			p.recycle(key)
		}
	}
}
