package lint

import (
	"slices"

	ast "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// An Outline is what a query is about. It holds no value.
type Outline struct {
	// Verb is "" for what cannot be parsed.
	Verb string
	// Tables and Functions are sorted, and have a schema where the query gives one.
	Tables    []string
	Functions []string
}

// OutlineOf parses one query.
func OutlineOf(sql string) (o Outline) {
	if len(sql) > longest {
		return o
	}
	tree, err := parseSQL(sql)
	if err != nil || len(tree.Stmts) != 1 {
		return o
	}
	var aliases []string
	walk(tree.Stmts[0].ProtoReflect(), func(node protoreflect.ProtoMessage) bool {
		switch n := node.(type) {
		case *ast.RangeVar:
			o.Tables = append(o.Tables, relationName(n).String())
		case *ast.FuncCall:
			o.Functions = append(o.Functions, dotted(n.Funcname).String())
		case *ast.CommonTableExpr:
			aliases = append(aliases, n.Ctename)
		case *ast.LockingClause: // FOR UPDATE OF names aliases
			return false
		}
		if o.Verb == "" {
			o.Verb = verb(node)
		}
		return true
	})
	o.Tables = slices.DeleteFunc(o.Tables, func(table string) bool { return slices.Contains(aliases, table) })
	slices.Sort(o.Tables)
	slices.Sort(o.Functions)
	return Outline{o.Verb, slices.Compact(o.Tables), slices.Compact(o.Functions)}
}

func verb(node protoreflect.ProtoMessage) string {
	switch node.(type) {
	case *ast.SelectStmt:
		return "SELECT"
	case *ast.InsertStmt:
		return "INSERT"
	case *ast.UpdateStmt:
		return "UPDATE"
	case *ast.DeleteStmt:
		return "DELETE"
	case *ast.MergeStmt:
		return "MERGE"
	}
	return ""
}

// walk visits a node and then, if visit says so, all that is in it.
func walk(node protoreflect.Message, visit func(protoreflect.ProtoMessage) bool) {
	if !visit(node.Interface()) {
		return
	}
	node.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				walk(value.List().Get(i).Message(), visit)
			}
		default:
			walk(value.Message(), visit)
		}
		return true
	})
}
