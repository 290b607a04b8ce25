package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type user struct {
	uid, gid int
	groups   []int
	home     string
}

// userOf reads a Dockerfile's USER, given the image's /etc/passwd and /etc/group.
func userOf(spec, passwd, groups string) (user, error) {
	name, group, _ := strings.Cut(spec, ":")
	u := user{home: "/"}
	var found bool
	row := find(passwd, cmp.Or(name, "0"), 6)
	if row != nil {
		name, u.home = row[2], cmp.Or(row[5], "/")
		u.gid, _ = number(row[3])
	}
	if u.uid, found = number(cmp.Or(name, "0")); !found {
		return u, fmt.Errorf("the image has no user %s", name)
	}
	if group != "" {
		if row := find(groups, group, 3); row != nil {
			group = row[2]
		}
		if u.gid, found = number(group); !found {
			return u, fmt.Errorf("the image has no group %s", group)
		}
	}
	u.groups = []int{u.gid}
	for _, g := range rows(groups, 4) {
		if gid, ok := number(g[2]); ok && row != nil && group == "" && gid != u.gid && slices.Contains(strings.Split(g[3], ","), row[0]) {
			u.groups = append(u.groups, gid)
		}
	}
	return u, nil
}

func number(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil
}

func rows(table string, fields int) (all [][]string) {
	for line := range strings.Lines(table) {
		if row := strings.Split(strings.TrimSpace(line), ":"); len(row) >= fields {
			all = append(all, row)
		}
	}
	return all
}

// find returns the first row that has a name or a number.
func find(table, key string, fields int) []string {
	for _, row := range rows(table, fields) {
		if row[0] == key || row[2] == key {
			return row
		}
	}
	return nil
}
