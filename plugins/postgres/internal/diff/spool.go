package diff

import (
	"context"
	"encoding/binary"
	"io"
	"os"
	"slices"
)

const (
	blockSize = 32 << 10
	// A record's header has its side, its count, and the lengths of its key and its text.
	headerSize = 1 + 8 + 4 + 4
)

// scratch is where rows wait, and how much memory those being matched may take.
type scratch struct {
	folder string
	memory int64
}

// A record is a row that a side has count times. Its text begins with its key.
type record[T string | []byte] struct {
	side  int
	count int64
	key   int
	text  T
}

// A spool keeps records in order: a block of them in memory, and the rest in a file with no name.
type spool struct {
	folder string
	block  []byte
	file   *os.File
}

func put[T string | []byte](s *spool, r record[T]) error {
	if len(s.block) == 0 {
		s.block = append(s.block, 0, 0, 0, 0) // for its length
	}
	s.block = append(s.block, byte(r.side))
	s.block = binary.LittleEndian.AppendUint64(s.block, uint64(r.count))
	s.block = binary.LittleEndian.AppendUint32(s.block, uint32(r.key))
	s.block = binary.LittleEndian.AppendUint32(s.block, uint32(len(r.text)))
	if s.block = append(s.block, r.text...); len(s.block) < blockSize {
		return nil
	}
	return s.flush()
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.folder, ".rows-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	binary.LittleEndian.PutUint32(s.block, uint32(len(s.block)-4))
	_, err = s.file.Write(s.block)
	if s.block = s.block[:0]; cap(s.block) > 4*blockSize {
		s.block = nil
	}
	return err
}

// drain gives each record, and closes the spool. A text that is kept keeps its block in memory.
func (s *spool) drain(ctx context.Context, each func(record[string]) error) error {
	defer s.close()
	var block []byte
	for at := int64(0); s.file != nil && ctx.Err() == nil; at += 4 + int64(len(block)) {
		var length [4]byte
		if _, err := s.file.ReadAt(length[:], at); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint32(length[:]))
		block = slices.Grow(block[:0], size)[:size]
		if _, err := s.file.ReadAt(block, at+4); err != nil {
			return err
		}
		if err := unpack(block, each); err != nil {
			return err
		}
	}
	if len(s.block) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	return unpack(s.block[4:], each)
}

func unpack(block []byte, each func(record[string]) error) error {
	for text, at := string(block), 0; at < len(block); {
		header := block[at : at+headerSize]
		start := at + headerSize
		at = start + int(binary.LittleEndian.Uint32(header[13:]))
		err := each(record[string]{int(header[0]), int64(binary.LittleEndian.Uint64(header[1:])), int(binary.LittleEndian.Uint32(header[9:])), text[start:at]})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
	s.file, s.block = nil, nil
}
