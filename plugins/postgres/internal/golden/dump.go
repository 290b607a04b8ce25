package golden

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// Dump writes a golden as pg_dump's plain SQL, gzipped, which needs no particular role, tablespace or program to restore.
func (k *Keeper) Dump(ctx context.Context, ref database.Ref, to io.Writer) error {
	name := "publishing " + newToken()
	if _, err := k.Branch(ctx, &database.BranchRequest{Golden: ref, Name: name, Throwaway: true}); err != nil {
		return err
	}
	defer func() { _ = Drop(context.WithoutCancel(ctx), ref, name) }()
	v, err := enter(ctx, ref)
	if err != nil {
		return err
	}
	defer v.leave()
	b := v.branch(name)
	if b == nil {
		return errNoGolden
	}
	if err := v.serve(ctx); err != nil {
		return err
	}
	settings, err := pg.Column[string](ctx, v.conn,
		"SELECT unnest(setconfig) FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase WHERE datname = $1 AND setrole = 0", goldenDatabase)
	if err != nil {
		return err
	}
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed)
	if err := v.dump(ctx, v.login(adminRole, b.Copy.branch()), zipped); err != nil {
		return err
	}
	// pg_dump gives a database's settings only along with a CREATE DATABASE. FROM CURRENT keeps a list as it is.
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		fmt.Fprintf(zipped, "SELECT pg_catalog.set_config(%s, %s, false);\nALTER DATABASE %s SET %s FROM CURRENT;\nRESET ALL;\n",
			pg.Literal(key), pg.Literal(value), goldenDatabase, pg.Name(key))
	}
	return zipped.Close()
}

func (c *cluster) dump(ctx context.Context, login pg.Login, to io.Writer) error {
	out := &watched{Writer: to}
	err := c.server().Dump(ctx,
		[]string{"PGDATABASE=" + login.Database, "PGUSER=" + login.Role, "PGPASSWORD=" + login.Password, "PGOPTIONS=-c role=none"},
		[]string{
			"--encoding=UTF8", "--no-password", "--no-owner", "--no-privileges",
			"--no-tablespaces", "--no-publications", "--no-subscriptions", "--no-security-labels", "--no-toast-compression",
		}, out)
	if _, explained := errors.AsType[*sdk.Error](err); err == nil || explained || out.err != nil {
		return cmp.Or(out.err, err)
	}
	return sdk.Unavailablef("pg_dump could not read the golden: %v", err).WithNext("Verify the golden, and try again.")
}

// A watched writer keeps its failure, which pg_dump's own would hide.
type watched struct {
	io.Writer

	err error
}

func (w *watched) Write(p []byte) (n int, err error) {
	n, w.err = w.Writer.Write(p)
	return n, w.err
}
