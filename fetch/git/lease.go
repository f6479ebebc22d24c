package git

import (
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// An objectPool lets the open snapshots of one commit share its objects. With its own, each of a
// marketplace's plugins would open and index the downloads of all the others.
type objectPool struct {
	mu   sync.Mutex
	open map[string]*pooledObjects // by repository and commit
}

type pooledObjects struct {
	*objects
	readers int // leases that are not closed
	keepers int // those of them that are not released
}

// A lease is one snapshot's use of pooled objects.
type lease struct {
	pool             *objectPool
	key              string
	shared           *pooledObjects
	released, closed bool
}

func (p *objectPool) lease(dir, repository string, commit plumbing.Hash) *lease {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := repository + commit.String()
	shared := p.open[key]
	// Released objects have given up their locks, and a damaged file must be fetched again.
	if shared == nil || shared.keepers == 0 || shared.stale() {
		shared = &pooledObjects{objects: newObjects(dir, repository, commit)}
		if p.open == nil {
			p.open = map[string]*pooledObjects{}
		}
		p.open[key] = shared
	}
	shared.readers++
	shared.keepers++
	return &lease{pool: p, key: key, shared: shared}
}

// release lets Prune drop the commit's downloads, once no other lease keeps them.
func (l *lease) release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.stopKeeping() {
		l.shared.release()
	}
}

// stopKeeping reports whether no lease keeps the objects any more.
func (l *lease) stopKeeping() bool {
	if !l.released {
		l.released = true
		l.shared.keepers--
	}
	return l.shared.keepers == 0
}

func (l *lease) close() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if l.closed {
		return
	}
	l.closed = true
	l.stopKeeping()
	l.shared.readers--
	if l.shared.readers > 0 {
		return
	}
	l.shared.close()
	if l.pool.open[l.key] == l.shared {
		delete(l.pool.open, l.key)
	}
}
