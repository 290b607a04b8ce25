package engine

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/containers/box"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// InImage returns the engine that an image has. It pulls one that is absent only if told to.
func InImage(ctx context.Context, image string, pull bool) (database.Engine, error) {
	id, err := box.Image(ctx, image, pull)
	if err != nil {
		return database.Engine{}, err
	}
	b, err := box.Open(ctx, box.Spec{Image: id, Beside: "postgres", User: "postgres", Spare: true})
	if err != nil {
		return database.Engine{}, err
	}
	defer b.Close()
	var said strings.Builder
	for _, program := range []string{"postgres", "initdb", "pg_dump", "pg_restore"} {
		err := b.Run(ctx, box.Command{Program: program, Args: []string{"--version"}, Stdout: &said})
		if _, exited := errors.AsType[box.ExitError](err); errors.Is(err, box.ErrNoProgram) || exited {
			return database.Engine{}, unfit(image, "has no "+program+" that runs, on its PATH")
		} else if err != nil {
			return database.Engine{}, err
		}
	}
	match := release.FindStringSubmatch(said.String())
	if match == nil {
		return database.Engine{}, unfit(image, "has a postgres that does not give its version")
	}
	found := database.Engine{Release: match[1], Image: id}
	if found.Version, _ = strconv.Atoi(match[2]); supported(found.Version) != nil {
		return database.Engine{}, unfit(image, "has Postgres "+found.Release)
	}
	found.FreeBytes, err = b.Free(ctx, box.Volume)
	return found, err
}

func unfit(image, why string) error {
	return sdk.Invalidf("database.image", "the image %s %s", image, why).
		WithNext("Name an image of Postgres " + strconv.Itoa(Oldest) + " to " + strconv.Itoa(Newest) + ", such as postgres:17 or pgvector/pgvector:pg17.")
}

// FindImage returns the id of an image for data of a major version: preferred if that is still there, else what has its name now.
func FindImage(ctx context.Context, version int, image, preferred string) (string, error) {
	if id, err := box.Image(ctx, preferred, false); err == nil {
		return id, nil
	}
	found, err := InImage(ctx, image, true)
	if err == nil && found.Version != version {
		return "", sdk.Invalidf("database.image", "the golden was made with Postgres %d from the image %s, which now has %s", version, image, found.Release).
			WithNext("Refresh or pull a golden.")
	}
	return found.Image, err
}
