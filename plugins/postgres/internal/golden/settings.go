package golden

import (
	"runtime"
	"slices"
)

// always holds for every server. What one logs is also discarded, unread.
var always = []string{
	"logging_collector=off", "log_destination=stderr", "log_min_messages=fatal", "log_min_error_statement=panic",
	"log_error_verbosity=terse", "log_statement=none",
	// No WAL is kept for later, or made ahead of time.
	"wal_recycle=off", "wal_init_zero=off", "min_wal_size=8MB", "max_wal_senders=0",
	// One transaction changes the owner of every object.
	"max_locks_per_transaction=1024",
	"unix_socket_permissions=0700",
}

// loading is for a draft, which a crash ends.
var loading = []string{
	"fsync=off", "synchronous_commit=off", "full_page_writes=off", "wal_level=minimal", "wal_skip_threshold=0",
	"wal_buffers=16MB", "max_wal_size=1GB", "checkpoint_timeout=1d", "restart_after_crash=off", "autovacuum=off", "jit=off",
	"shared_buffers=256MB", "maintenance_work_mem=256MB", "work_mem=32MB",
}

// serving is for a golden. Its branches write WAL as production does, but a crash may lose their last moment.
var serving = []string{"synchronous_commit=off", "max_wal_size=512MB", "max_connections=200"}

func (c *cluster) settings() []string {
	settings := slices.Concat(always, serving)
	if c.isDraft() {
		settings = slices.Concat(always, loading)
	}
	if runtime.GOOS == "linux" || c.Version >= 15 || c.Image.ID != "" {
		// A statement ends with its client. Postgres 14 can do this only on Linux.
		settings = append(settings, "client_connection_check_interval=1s")
	}
	return settings
}
