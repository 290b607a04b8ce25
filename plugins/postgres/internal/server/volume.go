package server

import (
	"context"
	"time"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/containers/box"
)

// askTimeout keeps an engine that hangs from holding up a listing.
const askTimeout = 5 * time.Second

// A Volume has one golden's data. Shelf stands for the home that the golden is in.
type Volume struct {
	Name   string `json:"name"`
	Shelf  string `json:"shelf"`
	Golden string `json:"golden"`
}

func onShelf(shelf string) containers.Labels { return containers.Labels{}.With("shelf", shelf) }

func (v Volume) make(ctx context.Context) error {
	return box.MakeVolume(ctx, v.Name, onShelf(v.Shelf).With("golden", v.Golden))
}

func (v Volume) lost(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	there, err := box.HasVolume(ctx, v.Name)
	return err == nil && !there
}

// Remove deletes it, unless it is absent or lacks its labels.
func (v Volume) Remove(ctx context.Context) error { return box.RemoveVolume(ctx, v.Name) }

// Volumes lists those of a shelf.
func Volumes(ctx context.Context, shelf string) ([]Volume, error) {
	found, err := box.Volumes(ctx, onShelf(shelf))
	var volumes []Volume
	for name, labels := range found {
		volumes = append(volumes, Volume{Name: name, Shelf: shelf, Golden: labels[containers.Prefix+"golden"]})
	}
	return volumes, err
}
