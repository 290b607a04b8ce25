package golden

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// servers are those that a new golden may run on. Where the manifest names an image, which this pulls, there is no other.
func (s *Shelf) servers(ctx context.Context) (engine.Servers, error) {
	return s.Engine.Installed(ctx, database.EnginesRequest{Image: s.ws.Database.Image, Pull: true})
}

// Room is the free disk for a new golden. With an image that cannot be asked now, it is this machine's.
func (s *Shelf) Room(ctx context.Context, listing *Listing) int64 {
	if image := s.ws.Database.Image; image != "" {
		if servers, err := s.Engine.Installed(ctx, database.EnginesRequest{Image: image}); err == nil {
			return listing.RoomOn(servers[0])
		}
	}
	return listing.FreeBytes
}

// RoomOn is the free disk for a new golden on a server.
func (l *Listing) RoomOn(server database.Engine) int64 {
	if server.Image != "" {
		return server.FreeBytes
	}
	return l.FreeBytes
}

// RunsOn names what has the server of a golden with this Image.
func RunsOn(image string) string {
	if image == "" {
		return "this machine's Postgres"
	}
	return "the image " + image
}
