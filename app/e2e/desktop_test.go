package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/identity"
)

// A computer has a screen, a data folder and no keychain.
type computer struct {
	*screen
	dir string
	env []string
	app *process
}

func newComputer(t testing.TB, screenOptions ...string) *computer {
	t.Helper()
	s, home := newScreen(t, screenOptions...), t.TempDir()
	return &computer{screen: s, dir: filepath.Join(home, "data"), env: []string{
		"DISPLAY=" + s.display, "HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=en_US.UTF-8",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home, "no-bus"),
	}}
}

func (c *computer) launch() {
	c.t.Helper()
	c.app = c.open(desktopProgram(c.t), "--data", c.dir)
}

func (c *computer) open(program string, args ...string) *process {
	c.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = c.env
	return start(c.t, cmd)
}

// say sends a message in #general.
func (c *computer) say(text string) {
	c.t.Helper()
	c.click("Message #general")
	c.write(text + "\n")
}

// toggleAgent stops or starts an agent, from the menu of its row in the sidebar.
func (c *computer) toggleAgent(row string) {
	c.t.Helper()
	c.click(row)
	c.see("Edit")
	c.press("Down", "Down", "Return")
}

// paste pastes text from the clipboard.
func (c *computer) paste(text string) {
	c.t.Helper()
	cmd := exec.Command("xclip", "-quiet", "-selection", "clipboard")
	cmd.Env, cmd.Stdin = c.env, strings.NewReader(text)
	start(c.t, cmd)
	c.clipboard()
	c.press("ctrl+v")
}

// pastePicture pastes a PNG from the clipboard.
func (c *computer) pastePicture(picture []byte) {
	c.t.Helper()
	cmd := exec.Command("xclip", "-quiet", "-selection", "clipboard", "-target", "image/png")
	cmd.Env, cmd.Stdin = c.env, bytes.NewReader(picture)
	start(c.t, cmd)
	eventually(c.t, func() error {
		cmd := exec.Command("xclip", "-out", "-selection", "clipboard", "-target", "image/png")
		cmd.Env = c.env
		if got, _ := cmd.Output(); !bytes.Equal(got, picture) {
			return errors.New("the clipboard does not hold the picture")
		}
		return nil
	})
	c.press("ctrl+v")
}

// clipboard waits until something has been copied, and returns it.
func (c *computer) clipboard() string {
	c.t.Helper()
	var text []byte
	eventually(c.t, func() (err error) {
		cmd := exec.Command("xclip", "-out", "-selection", "clipboard")
		cmd.Env = c.env
		text, err = cmd.Output()
		return err
	})
	return string(text)
}

// client returns a client with the user's key, for the user's first community.
func (c *computer) client() *client.Client {
	c.t.Helper()
	var settings struct {
		Communities []struct {
			Member  event.PubKey
			Address client.Address
		}
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(c.dir, "settings.json")))(c.t), &settings); err != nil {
		c.t.Fatal(err)
	}
	first := settings.Communities[0]
	key := must(identity.Load(identity.File(filepath.Join(c.dir, "keys.json")), "member-"+string(first.Member)))(c.t)
	member := client.New(first.Address, key)
	c.t.Cleanup(member.Close)
	return member
}
