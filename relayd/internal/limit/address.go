package limit

import (
	"net/netip"
	"sync"
	"time"

	"buzz/relayd/internal/refusal"
)

// maxWaiting is how many sockets from one address may have yet to log in.
const maxWaiting = 64

// An Address is where requests come from: one IPv4 address, or the /64 that one
// IPv6 subscriber gets.
type Address string

// AddressOf returns the Address of ip.
func AddressOf(ip netip.Addr) Address {
	if ip = ip.Unmap(); ip.Is6() {
		ip = netip.PrefixFrom(ip.WithZone(""), 64).Masked().Addr()
	}
	return Address(ip.String())
}

// Hear refuses an address that has made too many requests as a stranger.
// Members cost their address nothing, so an office can share one.
func (l *Limiter) Hear(a Address) error {
	return l.take(account{holder: string(a), quota: strangers}, 0)
}

// Stranger counts a request that no member has logged in for.
func (l *Limiter) Stranger(a Address) {
	_ = l.take(account{holder: string(a), quota: strangers}, 1) // Hear refuses the next one
}

// AwaitLogin counts a socket in until done is first called, or refuses it.
func (l *Limiter) AwaitLogin(a Address) (done func(), err error) {
	if l == nil {
		return func() {}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting[a] >= maxWaiting {
		return nil, refusal.Limited(time.Second)
	}
	l.waiting[a]++
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.waiting[a]--; l.waiting[a] == 0 {
			delete(l.waiting, a)
		}
	}), nil
}
