//go:build unix

package process

import (
	"fmt"
	"os/exec"
	"sync"
	"syscall"
)

// A group is a process group whose leader is a guard: a shell that waits for
// its input to close, as it does however this program dies, and then kills the
// group. Linux's parent-death signal would reach only the first process, and
// macOS has none.
type group struct {
	kill func() // may be called many times
}

const guardScript = `trap '' HUP INT TERM; read -r _; kill -s KILL 0`

func startInGroup(cmd *exec.Cmd) (*group, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := guard.StdinPipe() // guard holds it open until Wait
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start process guard: %w", err)
	}
	g := &group{kill: sync.OnceFunc(func() {
		// The id cannot have been reused, because the guard is not yet reaped.
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
		_ = guard.Wait()
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // in case it left the group
		}
	})}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}
