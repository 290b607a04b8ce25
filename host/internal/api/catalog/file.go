package catalog

import (
	"bufio"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/search"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// A cache file holds the endpoints and definitions back to back, then the
// header, then the header's offset. Searching reads the header alone.
//
// fileName changes whenever that layout does, or the way that search.Index makes terms.
// A baseline is such a file under a name that stays, so a new layout must still open the old.
const fileName = "catalog-3"

// A span is where one encoded endpoint or definition lies in the file.
type span struct {
	Offset int64
	Length int
}

type header struct {
	Info

	Inputs      []protocol.Input
	Entries     []Entry
	Endpoints   []span
	Definitions map[string]span
}

// write replaces the cache file in dir. It is not synced: a file that a crash
// left short fails to open, and is made again.
func write(dir string, read *protocol.Catalog) error {
	file, err := os.CreateTemp(dir, "draft")
	if err == nil {
		defer os.Remove(file.Name())
		err = errors.Join(encode(file, read), file.Close())
	}
	if err == nil {
		err = system.Rename(file.Name(), filepath.Join(dir, fileName))
	}
	if err != nil {
		return fault.StateUnavailable.New("the catalogue cannot be cached: %v", err)
	}
	return nil
}

func encode(file io.Writer, read *protocol.Catalog) error {
	head := header{
		Info:        Info{Title: text.Line(read.Title, 200), Version: text.Line(read.Version, 50), Format: read.Format, Servers: read.Servers, Problems: read.Problems, ReadAt: time.Now()},
		Inputs:      read.Inputs,
		Definitions: make(map[string]span, len(read.Definitions)),
	}
	indexed := make(chan []Entry, 1)
	go func() { indexed <- entries(read) }()

	out := bufio.NewWriterSize(file, 256<<10)
	var offset int64
	put := func(data []byte) span {
		_, _ = out.Write(data) // Flush reports a failure
		offset += int64(len(data))
		return span{offset - int64(len(data)), len(data)}
	}
	for i := range read.Endpoints {
		data, err := read.Endpoints[i].MarshalBinary()
		if err != nil {
			return err
		}
		head.Endpoints = append(head.Endpoints, put(data))
	}
	for _, definition := range read.Definitions {
		head.Definitions[definition.Name] = put(definition.Schema)
	}
	head.Entries = <-indexed
	return errors.Join(gob.NewEncoder(out).Encode(head), binary.Write(out, binary.BigEndian, offset), out.Flush())
}

func entries(read *protocol.Catalog) []Entry {
	indexer := search.NewIndexer(read.Definitions)
	entries := make([]Entry, len(read.Endpoints))
	for i := range read.Endpoints {
		endpoint := &read.Endpoints[i]
		entry := Entry{
			ID: endpoint.ID, Method: text.Line(endpoint.Method, 20), Path: text.Line(endpoint.Path, 300),
			Summary: text.Line(endpoint.Summary, 120), Deprecated: endpoint.Deprecated, Terms: indexer.Index(endpoint),
		}
		if entry.Summary == "" {
			entry.Summary = text.Line(endpoint.Description, 100)
		}
		for _, tag := range endpoint.Tags {
			entry.Tags = append(entry.Tags, text.Line(tag, 60))
		}
		entries[i] = entry
	}
	return entries
}

// open keeps the file open, so the catalogue stays whole if another process replaces it.
func open(dir, name string) (*Catalog, error) {
	file, err := system.Open(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	c := &Catalog{Dir: dir, file: file}
	var offset int64
	end, err := file.Seek(-8, io.SeekEnd)
	if err == nil {
		err = binary.Read(file, binary.BigEndian, &offset)
	}
	if err == nil {
		err = gob.NewDecoder(io.NewSectionReader(file, offset, end-offset)).Decode(&c.header)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return c, nil
}

// Close is for a catalogue that no Cache holds: a baseline, or a revision's.
func (c *Catalog) Close() { _ = c.file.Close() } // it was only read

func (c *Catalog) read(at span) ([]byte, error) {
	data := make([]byte, at.Length)
	if _, err := c.file.ReadAt(data, at.Offset); err != nil {
		return nil, fault.StateUnavailable.New("the cached catalogue cannot be read: %v", err)
	}
	return data, nil
}
