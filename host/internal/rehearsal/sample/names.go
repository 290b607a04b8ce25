package sample

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A Want is a parameter that needs values.
type Want struct {
	// Names are what it is called, the most telling first.
	Names []string
	// Nouns are the literal segments before it. Follows says that it comes right after the last.
	Nouns   []string
	Follows bool
	UUID    bool
	// Reference is for a body's field, which takes only what a foreign key of its route's table refers to.
	Reference bool
}

// IsCalled takes user_id for userId.
func (w Want) IsCalled(name string) bool {
	return slices.ContainsFunc(w.Names, func(own string) bool { return plain(own) == plain(name) })
}

// plain keeps a name's letters and digits, in lower case.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// singulars returns each that a plain word might have, and the word itself.
func singulars(word string) []string {
	forms := []string{word}
	for _, ending := range [][2]string{{"s", ""}, {"es", ""}, {"ies", "y"}, {"people", "person"}, {"children", "child"}} {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok && stem+ending[1] != "" {
			forms = append(forms, stem+ending[1])
		}
	}
	return forms
}

func sameNoun(a, b string) bool {
	return slices.Contains(singulars(a), b) || slices.Contains(singulars(b), a)
}

func isNamedFor(c *column, t *table) bool {
	noun, ok := strings.CutSuffix(c.name, "id")
	return ok && sameNoun(noun, plain(t.name))
}

// table returns the one for a noun, or else the only one that has it after a prefix, as shop_order has. It may be nil.
func (s *Sampler) table(noun string) *table {
	noun = plain(noun)
	var prefixed []*table
	for _, t := range s.tables {
		if sameNoun(plain(t.name), noun) {
			return t
		}
		if _, rest, ok := strings.Cut(t.name, "_"); ok && sameNoun(plain(rest), noun) {
			prefixed = append(prefixed, t)
		}
	}
	if len(prefixed) == 1 {
		return prefixed[0]
	}
	return nil
}

// tableAt prefers order_items to items for the last noun of /orders/{id}/items.
func (s *Sampler) tableAt(nouns []string) *table {
	last := len(nouns) - 1
	if last < 0 {
		return nil
	}
	if last > 0 {
		for _, owner := range singulars(plain(nouns[last-1])) {
			if t := s.table(owner + nouns[last]); t != nil {
				return t
			}
		}
	}
	return s.table(nouns[last])
}

// columnFor returns nil rather than a wild guess.
func (s *Sampler) columnFor(w Want) *column {
	for _, name := range w.Names {
		if name = plain(name); name == "" {
			continue
		}
		if w.Reference {
			return s.referredTo(w, name)
		}
		// A recorded route's second value is {id2}.
		if c := cmp.Or(s.named(w, name), s.named(w, strings.TrimRight(name, "0123456789"))); c != nil {
			if w.UUID && !c.uuid && c.primary {
				return cmp.Or(c.table.find(func(c *column) bool { return c.uuid && c.unique }), c)
			}
			return c
		}
	}
	return nil
}

func (s *Sampler) referredTo(w Want, name string) *column {
	if t := s.tableAt(w.Nouns); t != nil {
		for _, key := range t.keys {
			if len(key.from) == 1 && key.from[0].name == name {
				return key.to[0]
			}
		}
	}
	return nil
}

// keyed returns a table's column, where id, pk and uuid stand for its key. t may be nil.
func keyed(t *table, name string) *column {
	switch c := t.column(name); {
	case c != nil:
		return c
	case name == "uuid":
		return t.find(func(c *column) bool { return c.uuid && c.unique })
	case name == "id" || name == "pk":
		return t.primary()
	}
	return nil
}

func (s *Sampler) named(w Want, name string) *column {
	nearest := s.tableAt(w.Nouns)
	generic := name == "id" || name == "pk" || name == "uuid"
	if c := keyed(nearest, name); c != nil || generic { // /products/{sku}
		return c
	}
	for cut := len(name); cut > 0; cut-- { // {userId}, {order_number}, and {user} after /users
		t := nearest
		if !w.Follows || !sameNoun(name[:cut], plain(w.Nouns[len(w.Nouns)-1])) {
			t = s.table(name[:cut])
		}
		if cut == len(name) && t != nil && t == nearest && w.Follows {
			return t.primary()
		}
		if c := cmp.Or(keyed(t, name[cut:]), t.column(name)); c != nil {
			return c
		}
	}
	for end := len(w.Nouns) - 1; end > 0; end-- { // /users/by-email/{email}
		if c := s.tableAt(w.Nouns[:end]).column(name); c != nil {
			return c
		}
	}
	var keys []*column // /stock/{sku}
	for _, t := range s.tables {
		if c := t.column(name); c != nil && c.unique {
			keys = append(keys, c)
		}
	}
	if len(keys) == 1 {
		return keys[0]
	}
	return nil
}
