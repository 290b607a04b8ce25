package replay

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/adapt"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lint"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

const (
	// mostSessions leaves the server room for each one's observer.
	mostSessions = 64
	// mostRecords and mostText bound what is kept of a command that is judged.
	mostRecords = 200_000
	mostText    = 256 << 20
	// grace is how long the sessions of a command that has exited may take to end.
	grace = 2 * time.Second
)

// A Watch stands between a command and a database. The command has no other way in, and never learns the owner's password.
type Watch struct {
	// Login is what the command is given.
	Login pg.Login

	target   Target
	req      *database.WatchRequest
	admin    *pgx.Conn
	listener net.Listener
	// open ends when the sessions must.
	open    context.Context //nolint:containedctx // it outlives the call that makes it
	shut    context.CancelFunc
	serving sync.WaitGroup
	before  snapshot

	mu       sync.Mutex
	sessions map[uint32]*relay
	log
}

// A snapshot is a database as a command found it.
type snapshot struct {
	relations   map[int64]*relation
	catalog     *lint.Catalog
	invalid     []string
	bookkeeping []string
	names       []string
}

// NewWatch listens beside the server's own socket. Its caller must call End.
func NewWatch(ctx context.Context, target Target, req *database.WatchRequest) (_ *Watch, err error) {
	w := &Watch{target: target, req: req, Login: target.Owner, sessions: map[uint32]*relay{}}
	if w.admin, err = target.Superuser.Connect(ctx, pg.Superuser); err != nil {
		return nil, err
	}
	if err := w.prepare(ctx); err != nil {
		pg.Close(w.admin)
		return nil, err
	}
	w.open, w.shut = context.WithCancel(context.WithoutCancel(ctx))
	w.serving.Go(w.accept)
	return w, nil
}

func (w *Watch) prepare(ctx context.Context) (err error) {
	if !w.req.Unjudged {
		err = w.before.read(ctx, w.admin, w.req)
	}
	if err == nil {
		err = adapt.Adapter{Superuser: w.admin}.Install(ctx)
	}
	if err == nil {
		w.Login.Password = rand.Text() // for a client that insists on one
		w.Login.Socket, err = os.MkdirTemp(w.target.Owner.Socket, "watch")
	}
	if err == nil {
		w.listener, err = new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(w.Login.Socket, ".s.PGSQL.5432"))
	}
	return err
}

func (s *snapshot) read(ctx context.Context, admin *pgx.Conn, req *database.WatchRequest) error {
	var errs [4]error
	s.relations, errs[0] = readRelations(ctx, admin, req.Sizes)
	s.catalog, errs[1] = lint.Read(ctx, admin, req.Sizes)
	s.invalid, errs[2] = invalidIndexes(ctx, admin)
	s.names, errs[3] = pg.Column[string](ctx, admin, `
		SELECT relname FROM pg_class UNION SELECT attname FROM pg_attribute UNION SELECT conname FROM pg_constraint UNION SELECT nspname FROM pg_namespace
		UNION SELECT proname FROM pg_proc UNION SELECT typname FROM pg_type UNION SELECT name FROM pg_available_extensions`)
	slices.Sort(s.names)
	maps.DeleteFunc(s.relations, func(_ int64, r *relation) bool {
		own := r.table != nil && r.table.isBookkeeping(req)
		if own && r.kind == 'r' {
			s.bookkeeping = append(s.bookkeeping, r.name)
		}
		return own || r.table == nil
	})
	slices.Sort(s.bookkeeping)
	return errors.Join(errs[:]...)
}

func (w *Watch) accept() {
	room := make(chan struct{}, 2*mostSessions) // a request to cancel needs a connection too
	for {
		client, err := w.listener.Accept()
		if err != nil {
			return
		}
		select {
		case room <- struct{}{}:
			w.serving.Go(func() {
				defer func() { <-room }()
				w.serve(client)
			})
		default:
			_ = client.Close()
		}
	}
}

// End ends the command's sessions, and says what they did.
func (w *Watch) End(ctx context.Context, req *database.WatchedRequest) (*database.Rehearsal, error) {
	defer pg.Close(w.admin)
	defer w.shut()
	_ = w.listener.Close()
	_ = os.Remove(w.Login.Socket)
	if req.TimedOut {
		w.shut()
	}
	defer time.AfterFunc(grace, w.shut).Stop()
	w.serving.Wait()
	out := w.account(req)
	if !w.req.Unjudged && !req.TimedOut { // a build that was ended here would have gone on in production
		invalid, err := invalidIndexes(ctx, w.admin)
		if err != nil {
			return nil, err
		}
		for _, name := range invalid {
			if !slices.Contains(w.before.invalid, name) {
				out.InvalidIndexes = append(out.InvalidIndexes, w.before.known(name))
			}
		}
	}
	return out, adapt.Adapter{Superuser: w.admin}.Remove(ctx)
}
