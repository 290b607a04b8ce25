package dump

import (
	"fmt"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// The next steps.
const (
	dumpAgain = "Make it again with pg_dump --format=custom --file=FILE."
	copyAgain = "Copy or download it again, or make it again with pg_dump, and check that this ends without an error."
	install   = "Install that version or a newer one with greenroom doctor --fix, and set database.version to it, or name an image of it in database.image."
)

// refuse never quotes the dump, any part of which may be a row.
func refuse(path string, line int, next, format string, args ...any) error {
	return &sdk.Error{Reason: sdk.Invalid, Field: "database.dump", File: path, Line: line, Message: fmt.Sprintf(format, args...), Next: next}
}

func errCutOff(path string) error {
	return refuse(path, 0, copyAgain, "the dump is cut off or damaged")
}

func errNoDump(path string) error {
	return refuse(path, 0, "Name a file or folder that pg_dump wrote, compressed with gzip or not at all. For SQL that makes invented rows, use database.seed.",
		"it is not a dump from pg_dump")
}
