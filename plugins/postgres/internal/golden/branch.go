package golden

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// defaultLease is for a new branch that is asked for with none.
const defaultLease = time.Minute

// Branch returns the branch of a name, making it if there is none.
func (k *Keeper) Branch(ctx context.Context, req *database.BranchRequest) (*database.Access, error) {
	v, err := enter(ctx, req.Golden)
	if err != nil {
		return nil, err
	}
	defer v.leave()
	if err := v.lockName(ctx, req.Name); err != nil {
		return nil, err
	}
	b, err := v.existing(ctx, req.Name)
	if err != nil {
		return nil, err
	}
	lease := max(req.Lease, req.Serve)
	if b == nil {
		lease = cmp.Or(lease, defaultLease)
		b = &branch{Name: req.Name, Created: time.Now()}
		if b.Copy, err = v.newCopy(ctx, req.Fresh); err != nil {
			return nil, err
		}
	}
	b.Held = b.Held || req.Hold
	if until := time.Now().Add(req.Serve); req.Serve > 0 && until.After(b.Served) {
		b.Served = until
	}
	if req.Throwaway {
		if err := k.hold(ctx, v.path(branchesDir, string(b.Copy)+"."+k.id)); err != nil {
			return nil, err
		}
	} else if until := time.Now().Add(lease); until.After(b.Expires) {
		b.Expires = until
	}
	if err := writeJSON(v.recordPath(b.Name), b); err != nil {
		return nil, err
	}
	return v.access(b.Copy.owner(), b.Copy.branch()), nil
}

// OnBranch keeps the server of a branch running while use does. The journal is a file, absent at first, that goes with the branch.
func OnBranch(ctx context.Context, ref database.Ref, name string, use func(owner, superuser pg.Login, journal string) error) error {
	v, err := enter(ctx, ref)
	if err != nil {
		return err
	}
	defer v.leave()
	b, err := v.serveBranch(ctx, name)
	if err != nil {
		return err
	}
	return use(v.login(b.Copy.owner(), b.Copy.branch()), v.login(adminRole, b.Copy.branch()), v.path(branchesDir, string(b.Copy)+".journal"))
}

func (v *visit) serveBranch(ctx context.Context, name string) (*branch, error) {
	b := v.branch(name)
	if !v.live(b) {
		return nil, sdk.Invalidf("branch", "golden %s has no branch %q", filepath.Base(v.dir), name).WithNext("Make the branch first.")
	}
	return b, v.serve(ctx)
}

// lockName keeps sweeps, and other changes to one branch, away for the rest of the visit.
func (v *visit) lockName(ctx context.Context, name string) error {
	if err := v.serve(ctx); err != nil {
		return err
	}
	return pg.Exec(ctx, v.conn, "SELECT pg_advisory_lock_shared("+workLock+")", "SELECT pg_advisory_lock("+nameLock(name)+")")
}

// existing returns nil unless the branch is live, and has its database.
func (v *visit) existing(ctx context.Context, name string) (*branch, error) {
	b := v.branch(name)
	if b == nil {
		return nil, nil
	}
	var there bool
	if err := v.conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", b.Copy.branch()).Scan(&there); err != nil {
		return nil, err
	}
	if there && v.live(b) {
		return b, nil
	}
	return nil, v.forget(b)
}

// newCopy takes the spare, waiting for one that is being made, or else copies the golden.
func (v *visit) newCopy(ctx context.Context, fresh bool) (copyID, error) {
	if !fresh {
		if id, err := v.takeSpare(ctx); id != "" || err != nil {
			return id, err
		}
	}
	id, err := v.makeCopy(ctx, v.conn)
	if err != nil {
		return "", err
	}
	return id, v.open(ctx, id.making())
}

func (v *visit) takeSpare(ctx context.Context) (copyID, error) {
	if err := pg.Exec(ctx, v.conn, "SELECT pg_advisory_lock("+spareLock+")"); err != nil {
		return "", err
	}
	spares, err := pg.Column[string](ctx, v.conn, findSpare)
	if err != nil {
		return "", err
	}
	if len(spares) == 0 {
		return "", pg.Exec(ctx, v.conn, "SELECT pg_advisory_unlock("+spareLock+")")
	}
	return copyNamed(spares[0]), v.open(ctx, spares[0])
}

// open makes a copy a branch, durably, since its record will be.
func (v *visit) open(ctx context.Context, name string) error {
	branch := copyNamed(name).branch()
	return pg.Exec(ctx, v.conn, "SET LOCAL synchronous_commit = on", rename(name, branch), admit(branch, true))
}

// hold locks a file for as long as this process lives, or until the file is deleted.
func (k *Keeper) hold(ctx context.Context, path string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	for other, file := range k.holds {
		if !lock.Names(other, file) {
			_ = file.Close()
			delete(k.holds, other)
		}
	}
	if k.holds[path] != nil {
		return nil
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	file, err := lock.Wait(ctx, path, lock.Exclusive)
	if err == nil {
		k.holds[path] = file
	}
	return err
}

// Drop ends a branch. The next sweep deletes its files, so that no caller waits for that.
func Drop(ctx context.Context, ref database.Ref, name string) error {
	v, err := enter(ctx, ref)
	if errors.Is(err, errNoGolden) {
		return nil
	} else if err != nil {
		return err
	}
	defer v.leave()
	if v.branch(name) == nil {
		return nil
	}
	if err := v.lockName(ctx, name); err != nil {
		return err
	}
	b := v.branch(name)
	if b == nil {
		return nil
	}
	if err := v.forget(b); err != nil {
		return err
	}
	return b.Copy.shut(ctx, v.conn)
}
