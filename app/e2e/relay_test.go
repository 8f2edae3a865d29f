package e2e

import (
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/identity"
)

func TestRelayWithoutOwnerPrintsAnInviteThatMakesOne(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "buzz-relay")
	if err := os.Symlink(buzzProgram(t), link); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	var stdout output
	cmd := exec.Command(link, "--data", dir, "--listen", "127.0.0.1:0")
	cmd.Stdout = &stdout
	relay := start(t, cmd)
	var invite client.Invite
	eventually(t, func() (err error) {
		invite, err = client.ParseInvite(stdout.String())
		return err
	})

	health := must(http.Get(invite.Address.String() + "/health"))(t) //nolint:bodyclose // closed on the next line
	health.Body.Close()
	if health.StatusCode != http.StatusOK {
		t.Errorf("/health answered %s", health.Status)
	}
	owner := client.New(invite.Address, identity.Generate())
	defer owner.Close()
	if err := owner.ClaimInvite(t.Context(), invite.Code); err != nil {
		t.Fatal(err)
	}
	must(owner.Publish(t.Context(), event.Profile{DisplayName: "Ana"}.Event()))(t)
	if _, err := owner.CreateInvite(t.Context(), 0, 0); err != nil {
		t.Errorf("the first member cannot invite: %v", err)
	}
	if code := relay.terminate(t); code != 0 {
		t.Errorf("exit code after SIGTERM = %d", code)
	}
}

func TestRelayNamesATakenPort(t *testing.T) {
	t.Parallel()
	other := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer other.Close()
	out, err := exec.Command(buzzProgram(t), "relay", "--data", t.TempDir(), "--listen", other.Addr().String()).CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); !failed || !strings.Contains(string(out), "Another program is using port") {
		t.Errorf("got %v and %q", err, out)
	}
}
