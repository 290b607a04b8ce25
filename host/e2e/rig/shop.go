package rig

import (
	"path/filepath"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/shop"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

func shopSource() shop.Source { return shop.Source(filepath.Join(Root(), "examples", "shop")) }

// Shop runs examples/shop on a new database, and returns its URL.
func Shop(tb testing.TB) string {
	tb.Helper()
	url, stop, err := shopSource().Start(tb.Context(), pgtest.Shared(tb).NewDatabase(tb).URL, "0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(stop)
	return url
}

// ShopProduction returns a new database with the shop's invented users, and twice as many orders.
func ShopProduction(tb testing.TB, users int) *pgtest.Database {
	tb.Helper()
	db := pgtest.Shared(tb).NewDatabase(tb)
	if err := shopSource().Fill(tb.Context(), db.Server, db.Name, users); err != nil {
		tb.Fatal(err)
	}
	return db
}

// BuildShop builds a copy of the shop's code, into its bin/shop.
func BuildShop(tb testing.TB, dir string) {
	tb.Helper()
	if err := shop.Source(dir).Build(tb.Context(), filepath.Join(dir, "bin", "shop")); err != nil {
		tb.Fatal(err)
	}
}
