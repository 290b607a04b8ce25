package cli

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// valueFlags are a request's values as they were typed.
type valueFlags struct {
	path, query, headers, files []string
	// mayBeText says that a body which starts with a brace need not be JSON.
	mayBeText       bool
	body, selection string
}

func (v *valueFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&v.path, "path", "p", nil, "a path value, as `NAME=VALUE`")
	flags.StringArrayVarP(&v.query, "query", "q", nil, "a query parameter, as `NAME=VALUE`; repeat the name for a list")
	flags.StringArrayVarP(&v.headers, "header", "H", nil, "a header, as `'NAME: VALUE'`")
	flags.StringVarP(&v.body, "body", "d", "", "the body: JSON or text, @FILE, or @- for standard input")
	flags.StringVar(&v.selection, "selection", "", "the `FIELDS` to ask a GraphQL endpoint for")
	flags.StringArrayVarP(&v.files, "file", "F", nil, "an upload from the checkout, as `FIELD=PATH`")
}

func shapeFlags(command *cobra.Command, options *shape.Options) {
	flags := command.Flags()
	flags.StringVarP(&options.Select, "select", "s", "", "show what this jq `FILTER` gives")
	flags.StringVar(&options.BodyMode, "body-mode", "", "full, summary or none")
	flags.IntVar(&options.MaxItems, "max-items", 0, "cut each array to its first `N` items")
	flags.IntVar(&options.MaxStringLength, "max-string-length", 0, "clip strings to `N` characters")
}

func (c *cli) overrides(v *valueFlags) (out send.Overrides, err error) {
	out.Selection = v.selection
	for _, part := range []struct {
		flag, separator string
		typed           []string
		into            *send.Members
	}{{"path", "=", v.path, &out.PathVars}, {"query", "=", v.query, &out.Query}, {"header", ":", v.headers, &out.Headers}} {
		if *part.into, err = send.Pairs("--"+part.flag, part.separator, part.typed); err != nil {
			return out, err
		}
	}
	if err := out.TypeFiles("--file", v.files); err != nil {
		return out, err
	}
	typed, err := c.readBody(v.body)
	if err != nil || typed == "" {
		return out, err
	}
	if err := out.TypeBody(typed); err != nil && !v.mayBeText {
		return out, fault.From(err).Then("Correct it. To send it as it is, name its type, as in -H 'Content-Type: application/json'.")
	}
	return out, nil
}

func (c *cli) readBody(flag string) (string, error) {
	path, isFile := strings.CutPrefix(flag, "@")
	if !isFile {
		return flag, nil
	}
	if path == "-" {
		piped, err := c.readInput()
		return string(piped), err
	}
	content, err := text.ReadFile(text.Path(c.app.Host.Dir, path), maxInput)
	if err != nil {
		return "", fault.Usage.New("the body cannot be read: %v", err).Then("Check the path. Upload a large or binary file with --file.")
	}
	return string(content), nil
}

// expectations reads FILTER=VALUE, at the first "=" that is no part of a jq
// operator. A filter alone must give true.
func expectations(typed []string) (schema.Ordered[jsontext.Value], error) {
	var out schema.Ordered[jsontext.Value]
	for _, expectation := range typed {
		entry := schema.Entry[jsontext.Value]{Name: expectation, Value: jsontext.Value("true")}
		for i := 1; i < len(expectation); i++ {
			if expectation[i] == '=' && !strings.ContainsRune("=!<>", rune(expectation[i-1])) && !strings.HasPrefix(expectation[i+1:], "=") {
				entry.Name, entry.Value = strings.TrimSpace(expectation[:i]), send.JSONOrText(strings.TrimSpace(expectation[i+1:]))
				break
			}
		}
		if _, repeated := out.Get(entry.Name); repeated {
			return nil, fault.Usage.New("--expect has the filter %s twice", entry.Name)
		}
		out = append(out, entry)
	}
	return out, nil
}

// variables reads NAME=VALUE pairs. A value that is JSON keeps its type.
func variables(typed []string) (vars send.Members, err error) {
	for _, pair := range typed {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || !template.IsName(name) {
			return nil, fault.Usage.New("--var takes NAME=VALUE").Then("Write it as in `--var sku=A1`.")
		}
		vars = vars.With(name, send.JSONOrText(value))
	}
	return vars, nil
}
