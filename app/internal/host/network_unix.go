//go:build unix

package host

import "syscall"

const errPortTaken = syscall.EADDRINUSE
