//go:build !darwin && !windows

package identity

import (
	"slices"

	"github.com/godbus/dbus/v5"
)

// HasSystemKeychain reports whether there is a keychain for System to use,
// locked or not.
func HasSystemKeychain() bool {
	// The keyring library would start a bus of its own if there were none.
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return false
	}
	defer bus.Close()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return false
	}
	return slices.ContainsFunc([]string{"ListNames", "ListActivatableNames"}, func(method string) bool {
		var names []string
		err := bus.BusObject().Call("org.freedesktop.DBus."+method, 0).Store(&names)
		return err == nil && slices.Contains(names, "org.freedesktop.secrets")
	})
}
