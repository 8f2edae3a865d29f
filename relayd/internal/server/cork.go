package server

import (
	"bufio"
	"bytes"
	"errors"
	"net"
	"net/http"
	"sync"
)

// maxCorked stops a client that pings and never reads from piling up pongs.
const maxCorked = 32 << 20

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A corkedConn can gather writes, so that many frames cost one system call.
// The socket library flushes after each.
type corkedConn struct {
	net.Conn
	mu       sync.Mutex    // guards gathered
	gathered *bytes.Buffer // nil unless corked
}

func (c *corkedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.gathered == nil:
		return c.Conn.Write(p)
	case c.gathered.Len() > maxCorked:
		return 0, errors.New("too much is waiting to be written")
	}
	return c.gathered.Write(p)
}

// cork gathers writes until uncork. One goroutine at a time may use the pair.
func (c *corkedConn) cork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.gathered = buffers.Get().(*bytes.Buffer)
}

// uncork writes what was gathered. Pings and pongs that come meanwhile are
// gathered too, because the library closes a socket on which one has to wait.
func (c *corkedConn) uncork() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := buffers.Get().(*bytes.Buffer)
	for c.gathered.Len() > 0 && err == nil {
		out, c.gathered = c.gathered, out
		c.mu.Unlock()
		_, err = out.WriteTo(c.Conn)
		c.mu.Lock()
	}
	if err == nil {
		buffers.Put(out)
		buffers.Put(c.gathered)
	}
	c.gathered = nil
	return err
}

// A corkingWriter hands the socket library a corkedConn.
type corkingWriter struct {
	http.ResponseWriter
	conn *corkedConn
}

func (w corkingWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, rw, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	w.conn.Conn = conn
	// The writer holds little more than a frame's header, so it can be small.
	return w.conn, bufio.NewReadWriter(rw.Reader, bufio.NewWriterSize(w.conn, 256)), nil
}
