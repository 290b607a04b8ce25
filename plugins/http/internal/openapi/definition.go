package openapi

import (
	"bytes"
	"encoding/json"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/greenroom-dev/greenroom/plugins/http/internal/source"
	"github.com/greenroom-dev/greenroom/plugins/http/internal/tree"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// schemas converts a spec's schemas, and names those that others refer to.
type schemas struct {
	src     *source.Source
	dialect dialect
	report  func(what string, err error)

	// names holds the name of each schema in referred, which is in order of first use.
	names    map[tree.Node]string
	referred []tree.Node
	// taken holds each name in use, and the last number that was put after it.
	taken       map[string]int
	definitions []protocol.Definition

	// out is the schema being written, faults what is wrong with it, and open the property maps that it is inside.
	out    []byte
	faults []error
	open   []tree.Node
	// size counts the bytes of every schema so far.
	size int
}

func newSchemas(src *source.Source, dialect dialect, report func(string, error)) *schemas {
	return &schemas{src: src, dialect: dialect, report: report, names: map[tree.Node]string{}, taken: map[string]int{}}
}

// convert returns an operation's own schema as JSON Schema 2020-12, or nil if there is none.
func (s *schemas) convert(n tree.Node) (json.RawMessage, error) {
	if !n.Exists() {
		return nil, nil
	}
	s.schema(n)
	return s.finish()
}

// convertParameter returns the schema whose keywords a Swagger parameter holds.
func (s *schemas) convertParameter(n tree.Node, described bool) (json.RawMessage, error) {
	s.object(n, func(key string) bool { return described || key != "description" })
	return s.finish()
}

func (s *schemas) finish() (schema json.RawMessage, err error) {
	if len(s.faults) > 0 {
		err = s.faults[0]
	}
	s.size += len(s.out)
	schema, s.out, s.faults = bytes.Clone(s.out), s.out[:0], nil
	return schema, err
}

// defineNext converts the next schema that was referred to, if there is one.
// Many endpoints may share it, so a broken part is left open and the rest kept.
func (s *schemas) defineNext() bool {
	if len(s.definitions) == len(s.referred) {
		return false
	}
	n := s.referred[len(s.definitions)]
	s.schema(n)
	for _, fault := range s.faults {
		s.report("part of schema "+s.names[n], fault)
	}
	schema, _ := s.finish()
	s.definitions = append(s.definitions, protocol.Definition{Name: s.names[n], Schema: schema})
	return true
}

func (s *schemas) mark() int { return len(s.referred) }

// forget drops the schemas that were first referred to since mark, and reports whether there were any.
func (s *schemas) forget(mark int) bool {
	dropped := s.referred[mark:]
	for _, n := range dropped {
		delete(s.taken, s.names[n])
		delete(s.names, n)
	}
	s.referred = s.referred[:mark]
	return len(dropped) > 0
}

// refer returns the name of the definition that a reference leads to.
func (s *schemas) refer(ref tree.Node) (string, error) {
	target, err := s.src.Resolve(ref)
	if err != nil {
		return "", err
	}
	return s.name(ref, target)
}

// mapped is refer for a discriminator's mapping, which may also give a component's bare name.
func (s *schemas) mapped(ref tree.Node) (string, error) {
	root, _, _ := s.src.Root()
	if n := root.Get("components").Get("schemas").Get(ref.Text()); n.Exists() {
		return s.name(ref, source.Target{Node: n, Pointer: []string{ref.Text()}})
	}
	return s.refer(ref)
}

func (s *schemas) name(ref tree.Node, target source.Target) (string, error) {
	if name, ok := s.names[target.Node]; ok {
		return name, nil
	}
	end, err := s.src.Follow(target.Node)
	if err != nil {
		return "", err
	}
	if kind := end.Kind(); kind != tree.Object && kind != tree.Bool {
		return "", source.Faultf(ref, "$ref %.200q leads to something that is not a schema", ref.Text())
	}
	// An entry that only points to another file is that file's schema under a second name.
	if next, ok := onlyRef(target.Node); ok && !strings.HasPrefix(next.Text(), "#") {
		return s.refer(next)
	}
	name := s.newName(target)
	s.names[target.Node] = name
	s.referred = append(s.referred, target.Node)
	return name, nil
}

// onlyRef returns the $ref of an object that has nothing else.
func onlyRef(n tree.Node) (tree.Node, bool) {
	for key := range n.All() {
		if key != "$ref" {
			return tree.Node{}, false
		}
	}
	return source.Ref(n)
}

// newName makes "Pet" of #/components/schemas/Pet, "Pet.id" of its property,
// and "pet" of pet.yaml. A name that is taken gets its file's or a number.
func (s *schemas) newName(target source.Target) string {
	file, _, _ := strings.Cut(target.Node.File(), "?")
	file = filepath.ToSlash(file)
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	var words []string
	for i, key := range target.Pointer {
		if i == len(target.Pointer)-1 && key != "schema" || !isStructural(key) {
			words = append(words, key)
		}
	}
	if len(words) == 0 {
		words, stem = []string{stem}, path.Base(path.Dir(file))
	}
	name := readable(strings.Join(words, "."))
	if s.taken[name] > 0 {
		name = readable(stem) + "." + name
	}
	unique := name
	for s.taken[unique] > 0 {
		s.taken[name]++
		unique = name + "_" + strconv.Itoa(s.taken[name])
	}
	s.taken[unique] = 1
	return unique
}

func isStructural(key string) bool {
	switch key {
	case "components", "schemas", "definitions", "$defs", "properties", "paths", "content", "schema", mediaJSON:
		return true
	default:
		return false
	}
}

// readable keeps a name to characters that need no escape in a pointer or a URL.
func readable(name string) string {
	const longest = 200
	name = strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '-' || c == '.' {
			return c
		}
		return '_'
	}, name[:min(len(name), longest)])
	if trimmed := strings.Trim(name, "_"); trimmed != "" {
		return trimmed
	}
	return "schema"
}

// typeOf returns the one type besides null that a schema allows, or "".
func (s *schemas) typeOf(n tree.Node) string {
	for range source.MaxHops {
		if kinds := n.Get("type"); kinds.Exists() {
			return soleType(kinds)
		}
		next := tree.Node{}
		if ref, ok := source.Ref(n); ok {
			target, _ := s.src.Resolve(ref) // converting the schema reports a broken one
			next = target.Node
		} else {
			for next = range n.Get("allOf").Items() {
				break
			}
		}
		if n = next; !n.Exists() {
			break
		}
	}
	return ""
}

func soleType(kinds tree.Node) string {
	sole := kinds.Text()
	for kind := range kinds.Items() {
		if text := kind.Text(); text != "null" && text != "" {
			if sole != "" {
				return ""
			}
			sole = text
		}
	}
	return typeName(sole)
}

// literal returns an example's value. Some specs keep one in another file; a
// $ref that leads nowhere is the example's own data.
func (s *schemas) literal(n tree.Node) tree.Node {
	if _, ok := onlyRef(n); ok {
		if target, err := s.src.Follow(n); err == nil {
			return target
		}
	}
	return n
}
