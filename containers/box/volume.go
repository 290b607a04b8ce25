package box

import (
	"context"
	"strings"
	"time"

	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// volumeLabel has a volume's name, on it and on each box that has it. Nothing without it is removed.
const volumeLabel = "volume"

func of(volume string) containers.Labels { return containers.Labels{}.With(volumeLabel, volume) }

// MakeVolume makes an empty one.
func MakeVolume(ctx context.Context, name string, labels containers.Labels) error {
	engine, err := connect(ctx)
	if err != nil {
		return err
	}
	_, err = engine.VolumeCreate(ctx, client.VolumeCreateOptions{Name: name, Labels: labels.With(volumeLabel, name)})
	return engine.Explain("making a volume", err)
}

// Volumes returns all the labels of those that have some, by their names.
func Volumes(ctx context.Context, labels containers.Labels) (map[string]containers.Labels, error) {
	engine, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	list, err := engine.VolumeList(ctx, client.VolumeListOptions{Filters: labels.Filter()})
	found := map[string]containers.Labels{}
	for _, volume := range list.Items {
		if labels.On(volume.Labels) {
			found[volume.Name] = volume.Labels
		}
	}
	return found, engine.Explain("listing volumes", err)
}

// HasVolume reports whether one from MakeVolume is there. Ask before Open, for which an engine would make an empty one.
func HasVolume(ctx context.Context, name string) (bool, error) {
	found, err := Volumes(ctx, of(name))
	return found[name] != nil, err
}

// Vacate returns once no box runs on a volume.
func Vacate(ctx context.Context, volume string) error {
	engine, err := connect(ctx)
	if err != nil {
		return err
	}
	for try := 0; ; try++ {
		all, err := engine.Containers(ctx, of(volume))
		if err != nil || len(all) == 0 {
			return engine.Explain("listing containers", err)
		}
		for _, c := range all {
			if err := engine.Remove(ctx, c.ID); err != nil && try >= 50 { // the engine may be removing it too
				return engine.Explain("removing a container", err)
			} else if err != nil {
				time.Sleep(100 * time.Millisecond)
			}
		}
	}
}

// RemoveVolume removes one from MakeVolume, which may be absent, and its boxes.
func RemoveVolume(ctx context.Context, name string) error {
	if err := Vacate(ctx, name); err != nil {
		return err
	}
	engine, err := connect(ctx)
	if err != nil {
		return err
	}
	if _, left := engine.RemoveAll(ctx, of(name)); len(left) > 0 {
		return sdk.Unavailablef("%s did not remove %s", engine.Name, strings.Join(left, ", ")).WithNext("Remove any container of your own that uses it, and try again.")
	}
	return nil
}
