package shape

import (
	"regexp/syntax"
	"strings"
)

// spell writes a text that a pattern matches, repeating each open-ended part as often as asked. The serial varies its letters.
func spell(pattern string, serial, repeat int) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	s := speller{serial: serial, repeat: min(repeat, maxLeast), steps: 10 * maxLeast}
	s.write(tree)
	return s.String()
}

type speller struct {
	strings.Builder
	serial, repeat, steps int
}

func (s *speller) write(node *syntax.Regexp) {
	if s.steps--; s.steps < 0 {
		return
	}
	switch node.Op {
	case syntax.OpLiteral:
		s.WriteString(string(node.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.letter([]rune{'a', 'z'})
	case syntax.OpCharClass:
		s.letter(node.Rune)
	case syntax.OpConcat:
		for _, part := range node.Sub {
			s.write(part)
		}
	case syntax.OpCapture, syntax.OpAlternate:
		s.write(node.Sub[0])
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		times := max(s.repeat, node.Min)
		if node.Op == syntax.OpPlus {
			times = max(times, 1)
		} else if node.Op == syntax.OpRepeat && node.Max >= 0 {
			times = min(times, node.Max)
		}
		for range times {
			s.write(node.Sub[0])
		}
	}
}

// letter writes the serial's next digit in a class's plainest range. A class is pairs of first and last.
func (s *speller) letter(class []rune) {
	for _, plain := range [][2]rune{{'a', 'z'}, {'0', '9'}, {'A', 'Z'}, {'!', '~'}, {0, 0x10FFFF}} {
		for i := 0; i < len(class); i += 2 {
			if first, last := max(class[i], plain[0]), min(class[i+1], plain[1]); first <= last {
				size := int(last-first) + 1
				s.WriteRune(first + rune(s.serial%size))
				s.serial /= size
				return
			}
		}
	}
}
