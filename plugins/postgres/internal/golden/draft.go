package golden

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/server"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A draft is a golden that this process is filling.
type draft struct {
	cluster

	held       *os.File
	supervisor *supervisor
}

// Draft makes an empty golden.
func (k *Keeper) Draft(ctx context.Context, req *database.DraftRequest) (*database.Access, error) {
	sealed, dir, err := folders(req.Golden)
	if err != nil {
		return nil, err
	}
	d := &draft{cluster: cluster{dir: dir, Secret: rand.Text()}}
	if err := d.choose(ctx, req); err != nil {
		return nil, err
	}
	if d.held, err = reserve(ctx, dir, sealed); err != nil {
		return nil, err
	}
	notes, err := d.build(ctx, req.Locale)
	if err != nil {
		_ = d.discard(ctx)
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.drafts[d.dir] = d
	access := d.access(ownerRole, goldenDatabase)
	access.Notes = notes
	return access, nil
}

func lockHome(ctx context.Context, home string) (*os.File, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	return lock.Wait(ctx, home, lock.Exclusive)
}

// reserve makes and locks a draft's folder.
func reserve(ctx context.Context, dir, sealed string) (*os.File, error) {
	home, err := lockHome(ctx, filepath.Dir(dir))
	if err != nil {
		return nil, err
	}
	defer home.Close()
	if err := discardUnlocked(ctx, dir); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(sealed); err == nil {
		return nil, sdk.Invalidf("golden", "golden %s exists already", filepath.Base(sealed)).WithNext("Use it, or remove it first.")
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	return lock.Try(dir, lock.Exclusive)
}

func (d *draft) build(ctx context.Context, locale database.Locale) (notes []string, err error) {
	if err := errors.Join(d.save(), os.WriteFile(d.path(serverLock), nil, 0o600), os.Mkdir(d.path(branchesDir), 0o700)); err != nil {
		return nil, err
	}
	if err := d.server().Init(ctx, d.derive(server.Superuser)); err != nil {
		return nil, err
	}
	if d.supervisor, err = d.spawn(); err != nil {
		return nil, err
	}
	if err := d.supervisor.ready(ctx); err != nil {
		return nil, err
	}
	control, err := d.control(ctx)
	if err != nil {
		return nil, err
	}
	defer pg.Close(control)
	if notes, err = createDatabase(ctx, control, d.Version, locale); err != nil {
		return nil, err
	}
	conn, err := d.manage(ctx, goldenDatabase)
	if err != nil {
		return nil, err
	}
	defer pg.Close(conn)
	return notes, pg.Exec(ctx, conn,
		d.createRole(ownerRole, "BYPASSRLS"),
		d.createRole(adminRole, "SUPERUSER"),
		"REVOKE ALL ON DATABASE postgres, template0, template1, "+goldenDatabase+" FROM PUBLIC",
		"ALTER DATABASE "+goldenDatabase+" OWNER TO "+ownerRole,
		"ALTER SCHEMA public OWNER TO "+ownerRole,
	)
}

func (d *draft) discard(ctx context.Context) error {
	defer d.held.Close()
	if d.supervisor != nil {
		defer d.supervisor.lifeline.Close()
	}
	return discard(ctx, d.dir)
}

// DraftLogins returns the ways into one of this process's drafts.
func (k *Keeper) DraftLogins(ref database.Ref) (owner, superuser pg.Login, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	d, err := k.findDraft(ref)
	if err != nil {
		return owner, superuser, err
	}
	return d.login(ownerRole, goldenDatabase), d.login(server.Superuser, goldenDatabase), nil
}

// takeDraft returns a draft for the caller alone to seal or discard.
func (k *Keeper) takeDraft(ref database.Ref) (*draft, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	d, err := k.findDraft(ref)
	if err == nil {
		delete(k.drafts, d.dir)
	}
	return d, err
}

func (k *Keeper) findDraft(ref database.Ref) (*draft, error) {
	_, dir, err := folders(ref)
	if err != nil {
		return nil, err
	}
	if d := k.drafts[dir]; d != nil {
		return d, nil
	}
	return nil, sdk.Invalidf("golden", "this process has no draft of golden %s", ref.ID).WithNext("Make the golden again.")
}
