// Package golden keeps each golden, with its branches and a spare, in a cluster of its own.
//
// A home holds ID for a golden, .draft-ID for its draft, and .trash-* for either while it is deleted.
// Several processes share a home through these flocks:
//
//	the home         while a draft's folder is made, or drafts are looked over
//	a draft          by the process that fills it
//	a golden         shared by each call; exclusive to remove it, or to stop its idle server
//	its server.lock  by its supervisor and each of its server's processes
package golden

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/containers/disk"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/server"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

const (
	draftPrefix = ".draft-"
	trashPrefix = ".trash-"
	clusterFile = "cluster.json"
	serverLock  = "server.lock"
	branchesDir = "branches"

	goldenDatabase = "golden"
	// ownerRole owns the golden's objects, and logs in only to a draft.
	ownerRole = "greenroom_owner"
	// adminRole is a superuser for callers. Unlike with initdb's own, Postgres records what it owns.
	adminRole = "greenroom_admin"
)

// A Keeper holds what ends with this process: its drafts and throwaway branches.
type Keeper struct {
	mu sync.Mutex
	// drafts are by folder, and holds by path.
	drafts map[string]*draft
	holds  map[string]*os.File
	id     string
}

// NewKeeper returns one that holds nothing.
func NewKeeper() *Keeper {
	return &Keeper{drafts: map[string]*draft{}, holds: map[string]*os.File{}, id: newToken()}
}

// A cluster is the folder of a golden or a draft, and its cluster.json.
type cluster struct {
	dir string

	Version int `json:"version"`
	// It runs on the programs in Bin, or in an Image.
	Bin   string `json:"bin,omitempty"`
	Image image  `json:"image,omitzero"`
	// Secret is what each password is derived from.
	Secret string `json:"secret"`
	// Unlogged are the tables that were so in the draft.
	Unlogged []string `json:"unlogged,omitempty"`
}

var validID = regexp.MustCompile(`^[A-Za-z0-9-]{1,128}$`)

// folders returns where a golden and its draft are.
func folders(ref database.Ref) (sealed, draft string, err error) {
	if !filepath.IsAbs(ref.Home) || !validID.MatchString(ref.ID) {
		return "", "", sdk.Invalidf("golden", "a golden needs an absolute home, and an id of letters, digits and hyphens")
	}
	return filepath.Join(ref.Home, ref.ID), filepath.Join(ref.Home, draftPrefix+ref.ID), nil
}

func load(dir string) (*cluster, error) {
	c := &cluster{dir: dir}
	return c, readJSON(c.path(clusterFile), c)
}

func (c *cluster) save() error { return writeJSON(c.path(clusterFile), c) }

func (c *cluster) path(names ...string) string { return filepath.Join(c.dir, filepath.Join(names...)) }

func (c *cluster) derive(purpose string) string {
	mac := hmac.New(sha256.New, []byte(c.Secret))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (c *cluster) socket() string {
	// The name differs for a copy of the folder, and is the same by whichever link the folder is reached.
	dir, err := filepath.EvalSymlinks(c.dir)
	if err != nil {
		dir = c.dir
	}
	return server.SocketFolder(c.derive("socket " + dir)[:16])
}

func (c *cluster) login(role, db string) pg.Login {
	return pg.Login{Socket: c.socket(), Database: db, Role: role, Password: c.derive(role)}
}

func (c *cluster) access(role, db string) *database.Access {
	return &database.Access{URL: c.login(role, db).URL(), AdminURL: c.login(adminRole, db).URL(), Bin: c.Bin, Image: c.Image.ID}
}

func (c *cluster) createRole(role, powers string) string {
	return "CREATE ROLE " + role + " LOGIN " + powers + " PASSWORD '" + c.derive(role) + "'"
}

// manage opens a superuser's session.
func (c *cluster) manage(ctx context.Context, db string) (*pgx.Conn, error) {
	return c.login(server.Superuser, db).Connect(ctx, pg.Superuser)
}

// control opens a superuser's session outside the golden and its branches.
func (c *cluster) control(ctx context.Context) (*pgx.Conn, error) { return c.manage(ctx, "postgres") }

func newToken() string { return strings.ToLower(rand.Text()[:12]) }

func readJSON[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// writeJSON replaces a file in one step.
func writeJSON[T any](path string, value *T) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(value), disk.Flush(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
