package fetchtest

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// link is a TCP relay that behaves like a distant network.
type link struct {
	listener    net.Listener
	close       context.CancelFunc
	roundTrip   time.Duration
	up, down    wire
	connections atomic.Int64
}

// wire is one direction of the link.
type wire struct {
	bitsPerSecond int64
	bytes         atomic.Int64

	mu   sync.Mutex
	free time.Time // when all that is queued will have left
}

type packet struct {
	data    []byte
	arrival time.Time
}

func newLink(backend string, roundTrip time.Duration, bitsPerSecond int64) (*link, error) {
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		cancel()
		return nil, err
	}
	l := &link{listener: listener, roundTrip: roundTrip}
	l.close = func() {
		_ = listener.Close()
		cancel()
	}
	l.up.bitsPerSecond = bitsPerSecond
	l.down.bitsPerSecond = bitsPerSecond
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			l.connections.Add(1)
			go l.relay(ctx, client, backend)
		}
	}()
	return l, nil
}

func (l *link) relay(ctx context.Context, client net.Conn, backend string) {
	// Loopback connects at once. On a real network the first byte could not leave before this.
	connected := time.Now().Add(l.roundTrip)
	server, err := new(net.Dialer).DialContext(ctx, "tcp", backend)
	if err != nil {
		_ = client.Close()
		return
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() {
		_ = client.Close()
		_ = server.Close()
	})
	go func() {
		defer hangUp()
		l.up.carry(ctx, server, client, connected, l.roundTrip/2)
	}()
	l.down.carry(ctx, client, server, connected, l.roundTrip/2)
}

// carry copies until from ends, holding each packet back until it would have arrived.
func (w *wire) carry(ctx context.Context, to, from net.Conn, start time.Time, delay time.Duration) {
	inFlight := make(chan packet, 128)
	go func() {
		defer close(inFlight)
		buf := make([]byte, 16<<10)
		for {
			n, err := from.Read(buf)
			if err != nil {
				return
			}
			select {
			case inFlight <- packet{append([]byte(nil), buf[:n]...), w.depart(n, start).Add(delay)}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.arrival))
		w.bytes.Add(int64(len(p.data)))
		if _, err := to.Write(p.data); err != nil {
			return
		}
	}
}

// depart queues n bytes, and returns when the last of them leaves.
func (w *wire) depart(n int, notBefore time.Time) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now := time.Now(); w.free.Before(now) {
		w.free = now
	}
	if w.bitsPerSecond > 0 {
		w.free = w.free.Add(time.Duration(int64(n) * 8 * int64(time.Second) / w.bitsPerSecond))
	}
	if w.free.Before(notBefore) {
		return notBefore
	}
	return w.free
}
