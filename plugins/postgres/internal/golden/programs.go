package golden

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/greenroom-dev/greenroom/containers/box"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/engine"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/server"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// shelfFile, in a home, tells its volumes from those of a home with the same path on another machine that shares the engine.
const shelfFile = ".shelf"

// An image is what a cluster runs in, by the name that it was given and by what that meant.
type image struct {
	Name   string        `json:"name"`
	ID     string        `json:"id"`
	Volume server.Volume `json:"volume"`
}

func (c *cluster) server() server.Cluster {
	place := server.Place{Dir: c.dir, Socket: c.socket()}
	if c.Image.ID != "" {
		return server.Contained{Place: place, Image: c.Image.ID, Volume: c.Image.Volume}
	}
	return server.Local{Place: place, Bin: c.Bin}
}

// choose settles what a new cluster runs on.
func (c *cluster) choose(ctx context.Context, req *database.DraftRequest) (err error) {
	if c.Version = req.Version; req.Image == "" {
		found, err := engine.Find(ctx, req.Version, "")
		c.Bin = found.Bin
		return err
	}
	id, err := box.Image(ctx, req.Image, true)
	if err != nil {
		return err
	}
	shelf, err := shelfOf(ctx, req.Golden.Home)
	if err != nil {
		return err
	}
	c.Image = image{req.Image, id, server.Volume{Name: "greenroom-golden-" + newToken(), Shelf: shelf, Golden: req.Golden.ID}}
	removeStrays(ctx, req.Golden.Home, shelf)
	return nil
}

// locate finds a golden's programs again, since they may have been upgraded or moved.
func (c *cluster) locate(ctx context.Context) (err error) {
	bin, id := c.Bin, c.Image.ID
	switch {
	case id == "":
		var found database.Engine
		found, err = engine.Find(ctx, c.Version, bin)
		bin = found.Bin
	case c.server().Lost(ctx):
		err = sdk.Unavailablef("the container engine does not have the golden's volume, %s", c.Image.Volume.Name).
			WithNext("Switch to the engine that it was made on, or refresh or pull a golden.")
	default:
		id, err = engine.FindImage(ctx, c.Version, c.Image.Name, id)
	}
	if err != nil || bin == c.Bin && id == c.Image.ID {
		return err
	}
	c.Bin, c.Image.ID = bin, id
	return c.save()
}

// shelfOf names a home. A copy of it has another name.
func shelfOf(ctx context.Context, home string) (string, error) {
	held, err := lockHome(ctx, home)
	if err != nil {
		return "", err
	}
	defer held.Close()
	path, token := filepath.Join(home, shelfFile), newToken()
	if err = readJSON(path, &token); errors.Is(err, fs.ErrNotExist) {
		err = writeJSON(path, &token)
	}
	return digest(token + home), err
}

// removeStrays deletes the volumes of a home's goldens whose folders were deleted by hand.
func removeStrays(ctx context.Context, home, shelf string) {
	volumes, _ := server.Volumes(ctx, shelf)
	for _, volume := range volumes {
		// In this order, since a draft that is being sealed moves from the one to the other.
		sealed, drafted, err := folders(database.Ref{Home: home, ID: volume.Golden})
		if err == nil && !keeps(drafted, volume) && !keeps(sealed, volume) {
			_ = volume.Remove(ctx)
		}
	}
}

func keeps(dir string, volume server.Volume) bool {
	c, err := load(dir)
	return c.Image.Volume == volume || err != nil && !errors.Is(err, os.ErrNotExist)
}
