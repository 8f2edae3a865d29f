package native

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"

	"buzz/core/fault"
)

// serve runs a program until the test ends, and returns the first line that it prints.
func serve(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	if cmd.Args[0] == "xclip" { // the others say that they are ready on stdout, and may grumble on stderr
		cmd.Stderr = cmd.Stdout
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("%s printed nothing: %v", cmd, err)
	}
	return strings.TrimSpace(line)
}

// A shell is the desktop's side of notifications.
type shell struct{ shown chan [2]string }

func (shell) GetCapabilities() ([]string, *dbus.Error) {
	return []string{"actions", "body-markup"}, nil
}

func (s shell) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	s.shown <- [2]string{title, body}
	return 7, nil
}

func TestNotificationIsTextAndCanBeClicked(t *testing.T) {
	config := t.TempDir() + "/bus.conf" // one that starts none of this computer's services
	if err := os.WriteFile(config, []byte(`<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`), 0o600); err != nil {
		t.Fatal(err)
	}
	address := serve(t, exec.Command("dbus-daemon", "--config-file", config, "--nofork", "--print-address"))
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	d := Open(App{ID: "app.test", Name: "Test"}, nil)
	defer d.Close()
	if err := d.Notify("a", "b", nil); !errors.Is(err, fault.ErrUnavailable) || d.HasTray() {
		t.Errorf("on a bare session, notifying gave %v and HasTray %v", err, d.HasTray())
	}

	bus, err := dbus.Connect(address)
	if err != nil {
		t.Fatal(err)
	}
	defer bus.Close()
	s, clicked := shell{make(chan [2]string, 1)}, make(chan struct{})
	_, notOwned := bus.RequestName(notifications, 0)
	_, noTray := bus.RequestName("org.kde.StatusNotifierWatcher", 0)
	if err := errors.Join(notOwned, noTray, bus.Export(s, notificationsPath, notifications), d.Notify(hostile, hostile+"\x00", func() { close(clicked) })); err != nil {
		t.Fatal(err)
	}
	if got := <-s.shown; got[0] != hostile || html.UnescapeString(got[1]) != hostile || strings.Contains(got[1], "<") || !d.HasTray() {
		t.Errorf("shown: %q; HasTray: %v", got, d.HasTray())
	}
	if err := bus.Emit(notificationsPath, notifications+".ActionInvoked", uint32(7), "default"); err != nil {
		t.Fatal(err)
	}
	<-clicked
}

func TestClipboardImageOfAnySize(t *testing.T) {
	t.Setenv("DISPLAY", ":"+serve(t, exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset")))
	var d Desktop
	if got, err := d.ClipboardImage(t.Context()); got != nil || err != nil {
		t.Errorf("an empty clipboard gave %d bytes, %v", len(got), err)
	}
	for _, size := range []int{100, 9 << 20} {
		picture := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(picture)
		owner := exec.Command("xclip", "-quiet", "-selection", "clipboard", "-t", "image/png")
		owner.Stdin = bytes.NewReader(picture)
		serve(t, owner)
		var got []byte
		var err error
		for tries := 0; len(got) != size && err == nil && tries < 1000; tries++ { // until xclip's claim has reached the server
			got, err = d.ClipboardImage(t.Context())
		}
		if err != nil || !bytes.Equal(got, picture) {
			t.Errorf("got %d of %d bytes, %v", len(got), size, err)
		}
	}
}
