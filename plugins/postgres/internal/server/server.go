// Package server runs a cluster's programs: this machine's, or an image's. Either way clients find a socket on this machine.
package server

import (
	"context"
	"io"
	"os"
)

// Superuser is the role that initdb makes.
const Superuser = "postgres"

const pidFile = "postmaster.pid"

// A Cluster is a server's data, and the programs that run it. It is Local, or Contained.
type Cluster interface {
	// Init makes the data. It syncs nothing.
	Init(ctx context.Context, password string) error
	// Start runs the server, with settings as name=value, until it takes connections. The caller's lock, held, shows that no other runs.
	Start(ctx context.Context, held *os.File, settings []string) (*Process, error)
	// Dump runs pg_dump on the running server, with env saying as whom. What it complains of may quote a value, and is discarded.
	Dump(ctx context.Context, env, args []string, to io.Writer) error
	// Sync makes the folder durable, with a stopped server's data.
	Sync(ctx context.Context) error
	// Bytes is the disk that the folder and the data take. It starts nothing.
	Bytes() int64
	// Lost reports whether the data is known to be gone.
	Lost(ctx context.Context) bool
	// Erase deletes what would outlast the folder.
	Erase(ctx context.Context) error
}

// A Place is what every cluster has on this machine: a private folder, and the folder of its socket.
type Place struct {
	Dir    string
	Socket string
}

// A Disk is where a running server has its data.
type Disk interface {
	Free(ctx context.Context) (int64, error)
	// Remove deletes a folder within the data.
	Remove(ctx context.Context, name string) error
}

func initArgs(passwordFile string) []string {
	return []string{
		"--username=" + Superuser, "--pwfile=" + passwordFile, "--auth-local=scram-sha-256", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--wal-segsize=4", "--no-sync", "--no-instructions",
	}
}

func serverArgs(socket string, settings []string) []string {
	args := []string{"-k", socket, "-h", "", "-p", "5432"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}
