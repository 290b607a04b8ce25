//go:build !linux

package server

import "os/exec"

// confine readies a command. Only Linux has a way past a folder that is closed to the server's user.
func confine(cmd *exec.Cmd, c Local) error {
	cmd.Env = append(cmd.Env, "PGDATA="+c.data())
	if user := cmd.SysProcAttr.Credential; user != nil {
		for _, path := range []string{c.Bin, c.data()} {
			if closed := barrier(path, user); closed != "" {
				return unreachable(path, closed)
			}
		}
	}
	return nil
}
