// Package catalog caches each provider's endpoints on disk, in the one shape
// that all protocols share. While a source is unchanged, no plugin is started.
package catalog

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/search"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// Info describes a source as a whole.
type Info struct {
	Title    string
	Version  string
	Format   string
	Servers  []string
	Problems []protocol.Problem
	// ReadAt is when this version was read.
	ReadAt time.Time
}

// An Entry is what listing and searching need to know of an endpoint.
type Entry struct {
	ID         string
	Method     string
	Path       string
	Summary    string
	Tags       []string
	Deprecated bool
	Terms      search.Terms
}

// A Catalog is one version of one provider's endpoints. It does not change.
type Catalog struct {
	header

	// Dir is the cache folder, which the plugin shares.
	Dir string

	file    *os.File
	indexed sync.Once
	index   map[string]int
}

// Has reports whether there is an endpoint with this id.
func (c *Catalog) Has(id string) bool {
	_, ok := c.position(id)
	return ok
}

// position also knows an endpoint as "GET /path", whatever its id.
func (c *Catalog) position(id string) (int, bool) {
	c.indexed.Do(func() {
		c.index = make(map[string]int, 2*len(c.Entries))
		for i, entry := range c.Entries {
			c.index[entry.Method+" "+entry.Path] = i
		}
		for i, entry := range c.Entries {
			c.index[entry.ID] = i
		}
	})
	i, ok := c.index[id]
	return i, ok
}

// Endpoint reads one endpoint in full. It is nil where there is none.
func (c *Catalog) Endpoint(id string) (*protocol.Endpoint, error) {
	i, ok := c.position(id)
	if !ok {
		return nil, nil
	}
	data, err := c.read(c.Endpoints[i])
	if err != nil {
		return nil, err
	}
	endpoint := &protocol.Endpoint{}
	return endpoint, endpoint.UnmarshalBinary(data)
}

// Definition returns a named schema, or nil.
func (c *Catalog) Definition(name string) []byte {
	data, _ := c.read(c.Definitions[name]) // an unreadable one reads as any value
	return data
}

// Whole reads all of it back.
func (c *Catalog) Whole() (*protocol.Catalog, error) {
	whole := &protocol.Catalog{Title: c.Title, Version: c.Version, Format: c.Format, Servers: c.Servers}
	for _, entry := range c.Entries {
		endpoint, err := c.Endpoint(entry.ID)
		if err != nil {
			return nil, err
		}
		whole.Endpoints = append(whole.Endpoints, *endpoint)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Definitions)) {
		whole.Definitions = append(whole.Definitions, protocol.Definition{Name: name, Schema: c.Definition(name)})
	}
	return whole, nil
}

// Server returns the base URL that the source gives an endpoint, which may be nil.
func (c *Catalog) Server(endpoint *protocol.Endpoint) string {
	switch {
	case endpoint != nil && endpoint.Server != "":
		return endpoint.Server
	case len(c.Servers) > 0:
		return c.Servers[0]
	}
	return ""
}
