package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// Aliases can make a small file stand for a huge one. Beyond maxNodes, a file may
// have two values for each of its bytes, which is more than it can without them.
const (
	maxNodes = 200_000
	maxDepth = 64
	maxBytes = 16 << 20
)

// A document is a YAML file as nodes and as JSON.
type document struct {
	// top holds root, which is nil in a file with no value.
	top     yaml.Node
	root    *yaml.Node
	json    []byte
	numbers *regexp.Regexp
	// nodes counts the work so far.
	nodes, limit int
}

type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return e.message }

func read(data []byte, numbers *regexp.Regexp) (*document, error) {
	if err := checkEncoding(data); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	doc := &document{numbers: numbers, limit: max(maxNodes, 2*len(data))}
	if err := decoder.Decode(&doc.top); errors.Is(err, io.EOF) {
		return &document{json: []byte("{}")}, nil
	} else if err != nil {
		return nil, syntaxError(err, data)
	}
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			doc.root, doc.json = doc.top.Content[0], make([]byte, 0, len(data))
			return doc, doc.write(doc.root, 0)
		case err != nil:
			return nil, syntaxError(err, data)
		case next.Content[0].ShortTag() != "!!null":
			return nil, &lineError{next.Line, "a second YAML document starts here; remove the --- line"}
		}
	}
}

// pastedSpace is a no-break space in a line's indent, or after its key.
var pastedSpace = regexp.MustCompile(`^ *([\w.-]+:)?\x{A0}`)

// checkEncoding names the line, which the YAML reader does not.
func checkEncoding(data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return &lineError{number, "this line is not UTF-8 text; save the file as UTF-8"}
		}
		if bytes.Contains(line, []byte("\u00a0")) && pastedSpace.Match(line) {
			return &lineError{number, "this line has a no-break space, as text copied from a web page may; type an ordinary space"}
		}
	}
	return nil
}

func syntaxError(err error, data []byte) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &lineError{1, err.Error()}
	}
	line, message := max(load.Mark.Line, 1), load.Message
	if opened := load.ContextMark.Line; opened > 0 && opened != line {
		message += fmt.Sprintf(" (%s that starts on line %d)", load.ContextMsg, opened)
	}
	switch lines := strings.Split(string(data), "\n"); {
	case line > len(lines):
	case strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t"):
		message = "this line is indented with a tab, and YAML allows only spaces"
	case strings.Contains(lines[line-1], ": {{"):
		message = unquotedTemplate
	case strings.Contains(lines[line-1], ": *."):
		message = `a value that starts with * needs quotes around it, as in "*.example.com"`
	case strings.HasPrefix(lines[line-1], "```"):
		message = "this line is a Markdown fence; remove it"
	}
	return &lineError{line, message}
}

const unquotedTemplate = `a value that starts with {{ needs quotes around it, as in "{{baseUrl}}"`

// line returns the line of a member or, where it is absent, of its nearest parent.
func (d *document) line(path []string) int {
	line, node := 1, d.root
	for _, name := range path {
		key, value := d.child(node, name)
		if key == nil {
			break
		}
		line, node = key.Line, value
	}
	return line
}

// child returns a member's key and value, or an item twice.
func (d *document) child(node *yaml.Node, name string) (key, value *yaml.Node) {
	switch i, err := strconv.Atoi(name); {
	case node == nil:
	case node.Kind == yaml.AliasNode:
		return d.child(node.Alias, name)
	case node.Kind == yaml.SequenceNode && err == nil && i >= 0 && i < len(node.Content):
		return node.Content[i], node.Content[i]
	case node.Kind == yaml.MappingNode:
		pairs, _ := (&document{limit: d.limit}).members(node, 0) // it has been read once
		if i := slices.IndexFunc(pairs, func(pair [2]*yaml.Node) bool { return pair[0].Value == name }); i >= 0 {
			return pairs[i][0], pairs[i][1]
		}
	}
	return nil, nil
}

func (d *document) write(node *yaml.Node, depth int) error {
	if d.nodes++; d.nodes > d.limit || len(d.json) > maxBytes || depth > maxDepth {
		return d.tooLarge(node)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return d.write(node.Alias, depth)
	case yaml.MappingNode:
		return d.writeMapping(node, depth)
	case yaml.SequenceNode:
		d.json = append(d.json, '[')
		for i, item := range node.Content {
			if i > 0 {
				d.json = append(d.json, ',')
			}
			if err := d.write(item, depth+1); err != nil {
				return err
			}
		}
		d.json = append(d.json, ']')
	default:
		if kind, content := d.scalar(node); kind == bare {
			d.json = append(d.json, content...)
		} else {
			d.quote(content)
		}
	}
	return nil
}

func (d *document) quote(s string) {
	d.json, _ = jsontext.AppendQuote(d.json, s) // invalid UTF-8 is replaced
}

func (d *document) tooLarge(node *yaml.Node) error {
	return &lineError{node.Line, fmt.Sprintf("with its aliases followed, the file has more than %d values, %d levels or %d MiB", d.limit, maxDepth, maxBytes>>20)}
}

func (d *document) writeMapping(node *yaml.Node, depth int) error {
	pairs, err := d.members(node, 0)
	if err != nil {
		return err
	}
	d.json = append(d.json, '{')
	for i, pair := range pairs {
		if i > 0 {
			d.json = append(d.json, ',')
		}
		d.quote(pair[0].Value)
		d.json = append(d.json, ':')
		if err := d.write(pair[1], depth+1); err != nil {
			return err
		}
	}
	d.json = append(d.json, '}')
	return nil
}

// members returns a mapping's keys and values: its own, then those that `<<` merges in.
func (d *document) members(node *yaml.Node, depth int) ([][2]*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch d.nodes += len(node.Content); {
	case node.Kind != yaml.MappingNode || depth > maxDepth:
		return nil, &lineError{node.Line, "<< must merge a mapping, and not the one that it is in"}
	case d.nodes > d.limit:
		return nil, d.tooLarge(node)
	}
	pairs := make([][2]*yaml.Node, 0, len(node.Content)/2)
	var merged []*yaml.Node
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Kind == yaml.MappingNode:
			return nil, &lineError{key.Line, unquotedTemplate}
		case key.Kind != yaml.ScalarNode:
			return nil, &lineError{key.Line, "a key must be plain text, not a list or an alias"}
		case isMerge(key) && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case isMerge(key):
			merged = append(merged, value)
		case seen[key.Value] > 0:
			return nil, &lineError{key.Line, fmt.Sprintf("%q is already set on line %d", text.Line(key.Value, 80), seen[key.Value])}
		default:
			seen[key.Value], pairs = key.Line, append(pairs, [2]*yaml.Node{key, value})
		}
	}
	for _, source := range merged {
		inherited, err := d.members(source, depth+1)
		if err != nil {
			return nil, err
		}
		for _, pair := range inherited {
			if seen[pair[0].Value] == 0 {
				seen[pair[0].Value], pairs = pair[0].Line, append(pairs, pair)
			}
		}
	}
	return pairs, nil
}

func isMerge(key *yaml.Node) bool { return key.Value == "<<" && key.ShortTag() != "!!str" }

var (
	readsBackTheSame = regexp.MustCompile(`^(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9])$`)
	jsonNumber       = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
)

// scalar types a value only where nothing is lost by it: 3 and true are a number
// and a boolean, while 007 and no stay as they were typed.
func (d *document) scalar(node *yaml.Node) (jsontext.Kind, string) {
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return bare, "null"
	case tag == "!!str" && (node.Style != 0 || node.Tag != tag || !startsAsNumber(node.Value)): // the parser calls 1e999 a string
	case tag == "!!bool" && d.numbers == jsonNumber: // in a body, True is true
		return bare, strings.ToLower(node.Value)
	case node.Value == "true" || node.Value == "false" || d.numbers.MatchString(node.Value):
		return bare, node.Value
	}
	return '"', node.Value
}

func startsAsNumber(s string) bool { return s != "" && (s[0] == '-' || '0' <= s[0] && s[0] <= '9') }
