// Package recorded counts the routes in an access log, a HAR file or an OpenTelemetry export. It reads a file
// once, in bounded memory, and returns nothing of a path that could be a value.
package recorded

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// longestLine is how much of a log's line is read.
const longestLine = 1 << 20

const formats = "Give an nginx or Apache access log, one of JSON lines, a HAR file or an OTLP JSON export of traces."

var (
	harStart  = regexp.MustCompile(`^\s*\{\s*"log"\s*:\s*\{\s*"(version|creator|browser|pages|entries|comment|_)`)
	listStart = regexp.MustCompile(`^\s*\[\s*\{`)
	otlpStart = regexp.MustCompile(`(?m)^\s*(\[\s*)?\{\s*"(resource_?[sS]pans|resourceMetrics|resourceLogs)"\s*:`)
)

// Learn counts the routes in a file, which may be compressed with gzip.
func Learn(ctx context.Context, req *load.LearnRequest) (*load.Traffic, error) {
	name := filepath.Base(req.File)
	if info, err := os.Stat(req.File); err == nil && !info.Mode().IsRegular() {
		return nil, sdk.Invalidf("", "%s is not a regular file", name).WithNext(formats)
	}
	file, err := os.Open(req.File)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, sdk.Invalidf("", "the file %s cannot be opened: %v", name, failure.Err).WithNext("Correct load.traffic, which is relative to the manifest.")
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	traffic, err := read(file, req)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return traffic, err
}

func read(file io.Reader, req *load.LearnRequest) (*load.Traffic, error) {
	name, raw := filepath.Base(req.File), bufio.NewReader(file)
	var plain io.Reader = raw
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		var err error
		if plain, err = gzip.NewReader(raw); err != nil {
			return nil, sdk.Invalidf("", "%s is a broken gzip file", name).WithNext("Copy it again.")
		}
	}
	text := bufio.NewReaderSize(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), longestLine)
	c := newCensus(req)
	switch head, _ := text.Peek(64 << 10); {
	case harStart.Match(head):
		readHAR(text, c)
	case otlpStart.Match(head):
		readOTLP(text, c)
	case listStart.Match(head):
		return nil, sdk.Invalidf("", "%s is one JSON array", name).WithNext("Put each request on a line of its own, as `jq -c '.[]'` does.")
	case bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")):
		return nil, sdk.Invalidf("", "%s ends its lines with a carriage return alone", name).WithNext("Save it with LF or CRLF line ends.")
	default:
		readLog(text, c)
	}
	switch t := c.traffic(); {
	case t.Requests > 0:
		return t, nil
	case t.LeftOut > 0:
		return nil, sdk.Invalidf("", "%s has no request to the application: its %d records are static assets, refusals of unknown paths, or have no method and path", name, t.LeftOut).WithNext(formats)
	case t.Unreadable > 0:
		return nil, sdk.Invalidf("", "%s has no request that can be read: %d of its lines or entries are in no known form, from number %d", name, t.Unreadable, t.FirstUnreadable).WithNext(formats)
	case t.Format == "otlp":
		return nil, sdk.Invalidf("", "%s has no server span of an HTTP request", name).WithNext("Export the traces of the application itself, with its HTTP server instrumented.")
	}
	return nil, sdk.Invalidf("", "%s is empty of requests", name).WithNext(formats)
}
