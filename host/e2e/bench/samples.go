package main

import (
	"cmp"
	"slices"
	"time"
)

// samples holds measurements by the name of what was measured.
type samples map[string][]float64

func (s samples) add(name string, value float64) { s[name] = append(s[name], value) }

// time adds how many milliseconds something takes.
func (s samples) time(name string, do func() error) error {
	start := time.Now()
	defer func() { s.add(name, milliseconds(time.Since(start))) }()
	return do()
}

func (s samples) median(name string) float64 {
	sorted := slices.Sorted(slices.Values(s[name]))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// best returns the lowest median among these servers, and whose it is.
func (s samples) best(servers []*server) (median float64, name string) {
	name = slices.MinFunc(servers, func(a, b *server) int { return cmp.Compare(s.median(a.name), s.median(b.name)) }).name
	return s.median(name), name
}

// rotated lets each item go first in turn.
func rotated[T any](items []T, turn int) []T {
	first := turn % len(items)
	return slices.Concat(items[first:], items[:first])
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
