package golden

import (
	"context"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// OnReaders keeps a golden's server running while use reads some of its branches. The folder is private, and fit for their rows.
func OnReaders(ctx context.Context, ref database.Ref, names []string, use func(readers []pg.Login, folder string) error) error {
	v, err := enter(ctx, ref)
	if err != nil {
		return err
	}
	defer v.leave()
	var readers []pg.Login
	for _, name := range names {
		b, err := v.serveBranch(ctx, name)
		if err != nil {
			return err
		}
		readers = append(readers, v.login(b.Copy.reader(), b.Copy.branch()))
	}
	return use(readers, v.dir)
}
