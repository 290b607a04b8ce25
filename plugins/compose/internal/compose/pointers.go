package compose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

var (
	postgresURL = regexp.MustCompile(`\bpostgres(?:ql)?://[^\s"']+`)
	databaseURL = regexp.MustCompile(`^([a-zA-Z][\w+:.-]*)://(.*@)?([^/:?;@]*)(?::\w*)?(?:/([^?;]*))?(?:[?;](.*))?$`)
	ofPostgres  = regexp.MustCompile(`(?i)postg|pgsql|^pgx?\d?$`)
	keyword     = regexp.MustCompile(`(?i)\b(host|server|port|user ?(?:name|id)?|uid|password|pwd|dbname|database)\s*=\s*('[^']*'|[^\s;]*)`)
	harmless    = regexp.MustCompile(`(?i)^(schema|currentSchema|search_?path|serverVersion|charset|timezone|pool\w*|connection_limit|connect_timeout|stringtype)=[\w,./%-]+$`)
	partName    = regexp.MustCompile(`^(.*?)[_.]*(HOST|HOSTNAME|SERVER|ADDR|ADDRESS|PORT|USER|USERNAME|PASSWORD|PASSWD|PASS|PWD|DB|DATABASE|DBNAME|NAME|URL|URI|DSN)(_FILE)?$`)
	// usualPrefix starts the names that are taken to be the database's without a host to say so.
	usualPrefix = regexp.MustCompile(`(^|[_.])(PG|POSTGRES|POSTGRESQL|POSTGRESDB|DB|DATABASE|DATASOURCE)$`)
	otherPrefix = regexp.MustCompile(`MYSQL|MARIA|MONGO|REDIS|SQLITE|CLICKHOUSE|INFLUX|DYNAMO|VECTOR|CACHE`)
)

// part returns which of the database's parts a variable or a keyword is, by how its name ends.
func part(word string) string {
	switch word = strings.ToLower(word); {
	case word == "port":
		return "{{database.port}}"
	case strings.HasPrefix(word, "p"):
		return "{{database.password}}"
	case strings.HasPrefix(word, "user") || word == "uid":
		return "{{database.user}}"
	case slices.Contains([]string{"db", "database", "dbname", "name"}, word):
		return "{{database.name}}"
	case slices.Contains([]string{"url", "uri", "dsn"}, word):
		return "{{database.url}}"
	}
	return "{{database.host}}"
}

// pointAtDatabase returns, by their names in Compose, the variables that lead to the database.
func (r *reading) pointAtDatabase(s *service) map[string]stack.Variable {
	if r.database == nil || s.role == store {
		return nil
	}
	pointed, ours := r.addresses(s)
	for _, v := range s.env {
		m := partName.FindStringSubmatch(strings.ToUpper(v.name))
		if _, done := pointed[v.name]; done || m == nil || v.name == "PORT" {
			continue
		}
		isOurs, said := ours[m[1]]
		if !said {
			isOurs = usualPrefix.MatchString(m[1]) && !otherPrefix.MatchString(m[1]) || r.sharesWithDatabase(v)
		}
		if isOurs && (part(m[2]) != part("url") || v.actual == "") {
			name := v.name[:len(v.name)-len(m[3])] // what reads NAME_FILE reads NAME too, by convention
			if m[3] == "" || s.variable(name).name == "" {
				pointed[v.name] = stack.Variable{Name: name, Value: part(m[2])}
			}
		}
	}
	return pointed
}

// addresses returns the variables that are the database's host or URL. Each host or URL
// also says whether the other variables with its prefix are the database's.
func (r *reading) addresses(s *service) (pointed map[string]stack.Variable, ours map[string]bool) {
	pointed, ours = map[string]stack.Variable{}, map[string]bool{}
	for _, v := range s.env {
		value, m := cmp.Or(r.asURL(s, v), r.asKeywords(v.actual)), partName.FindStringSubmatch(strings.ToUpper(v.name))
		host, _, hasPort := strings.Cut(v.actual, ":")
		isHost := m != nil && part(m[2]) == part("host")
		if value == "" && r.hosts[host] == r.database && !strings.Contains(v.actual, "/") && (isHost || hasPort) {
			if value = part("host"); hasPort {
				value += ":" + part("port")
			}
		}
		if value != "" {
			pointed[v.name] = stack.Variable{Name: v.name, Value: value}
		}
		if m != nil && (value != "" || isHost && r.hosts[host] != nil || part(m[2]) == part("url") && v.actual != "") {
			ours[m[1]] = ours[m[1]] || value != ""
		}
	}
	return pointed, ours
}

// sharesWithDatabase reports whether a variable is filled in from one that was made for the server.
func (r *reading) sharesWithDatabase(v variable) bool {
	m := oneVariable.FindStringSubmatch(v.written)
	return m != nil && strings.HasPrefix(m[1]+m[2], "POSTGRES") && slices.ContainsFunc(r.database.env, func(own variable) bool { return own.written == v.written })
}

// isDatabase takes a Postgres that is no service of the stack for it too: nothing else can be reached.
func (r *reading) isDatabase(host string, saysPostgres bool) bool {
	return r.hosts[host] == r.database || r.hosts[host] == nil && saysPostgres
}

// asURL keeps a URL's dialect, and the options that are known to hold no secret.
func (r *reading) asURL(s *service, v variable) string {
	m := databaseURL.FindStringSubmatch(v.actual)
	if m == nil || !r.isDatabase(m[3], ofPostgres.MatchString(m[1])) {
		return ""
	}
	if first := r.database.value("POSTGRES_DB"); first != "" && m[4] != "" && m[4] != first {
		r.leaveOut(s, "environment", "%s names a second database, and is given the only one", v.name)
	}
	var options []string
	for option := range strings.SplitSeq(m[5], "&") {
		switch key, _, _ := strings.Cut(option, "="); {
		case key == "user" || key == "password":
			options = append(options, key+"="+part(key))
		case key == "sslmode":
			options = append(options, "sslmode=disable")
		case harmless.MatchString(option):
			options = append(options, option)
		}
	}
	if (m[1] == "postgres" || m[1] == "postgresql") && !slices.ContainsFunc(options, harmless.MatchString) {
		return part("url")
	}
	user := part("user") + ":" + part("password") + "@"
	if m[2] == "" && strings.Contains(m[1], ":") { // JDBC and R2DBC
		user = ""
	}
	return strings.TrimSuffix(m[1]+"://"+user+part("host")+":"+part("port")+"/"+part("name")+"?"+strings.Join(options, "&"), "?")
}

// asKeywords rewrites libpq's host=db user=app, and .NET's or PDO's Host=db;Username=app.
func (r *reading) asKeywords(value string) string {
	var pairs []string
	found := false
	for _, m := range keyword.FindAllStringSubmatch(value, -1) {
		found = found || part(m[1]) == part("host") && r.isDatabase(m[2], strings.Contains(value, "dbname="))
		pairs = append(pairs, m[1]+"="+part(m[1]))
	}
	switch {
	case !found || len(pairs) < 2:
		return ""
	case strings.HasPrefix(value, "pgsql:"):
		return "pgsql:" + strings.Join(pairs, ";")
	case strings.Contains(value, ";"):
		return strings.Join(pairs, ";")
	}
	return strings.Join(pairs, " ") + " sslmode=disable"
}
