package fault_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"buzz/core/fault"
)

func TestProblemSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("start: %w", &fault.Problem{Class: fault.ErrLocked, What: "It is locked.", Next: "Unlock it.", Cause: io.EOF})
	if !errors.Is(err, fault.ErrLocked) || !errors.Is(err, io.EOF) {
		t.Errorf("%v lost its class or its cause", err)
	}
	if what, next := fault.Explain(err); what != "It is locked." || next != "Unlock it." {
		t.Errorf("Explain = %q, %q", what, next)
	}
}

func TestExplainNamesAnUnclassifiedCause(t *testing.T) {
	if what, next := fault.Explain(io.ErrShortWrite); !strings.Contains(what, "short write") || next == "" {
		t.Errorf("Explain = %q, %q", what, next)
	}
}
