package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"buzz/core/client"
	"buzz/core/fault"
)

// A category is the kind of a failure, as scripts see it.
type category string

const (
	userError       category = "user_error"
	notFound        category = "not_found"
	networkError    category = "network_error"
	relayError      category = "relay_error"
	deliveryUnknown category = "delivery_unknown"
	authError       category = "auth_error"
	keyError        category = "key_error"
	otherError      category = "error"
	conflict        category = "conflict"
)

var exitCodes = map[category]int{
	userError: 1, notFound: 1,
	networkError: 2, relayError: 2, deliveryUnknown: 2,
	authError: 3, keyError: 3,
	otherError: 4,
	conflict:   5,
}

// A failure is an error in the form that the client commands print.
type failure struct {
	Category  category `json:"error"`
	Message   string   `json:"message"`
	Retryable bool     `json:"retryable"`
}

func (f *failure) Error() string { return f.Message }

// fail returns a failure that says what happened and the one next step.
func fail(c category, what, next string) error {
	return &failure{Category: c, Message: strings.TrimSpace(what + " " + next)}
}

// usage returns the failure of a command line that is wrong.
func usage(what, next string) error { return fail(userError, what, next) }

// An exitError is a program's error with an exit code other than 1.
type exitError struct {
	error
	code int
}

// report writes the error with which cmd ended, and returns the exit code.
func report(cmd *cobra.Command, err error) int {
	err = withoutValues(cmd, err)
	if topLevel(cmd).GroupID == programs {
		fmt.Fprintln(cmd.ErrOrStderr(), "error:", err)
		if exit, ok := errors.AsType[exitError](err); ok {
			return exit.code
		}
		return 1
	}
	f, ok := errors.AsType[*failure](err)
	if !ok { // a command that has begun classifies its errors, so this is the parser's
		f = &failure{Category: userError, Message: err.Error() + ". " + seeHelp(cmd)}
	}
	_ = encoder(cmd.ErrOrStderr()).Encode(f) // there is nowhere left to report to
	return exitCodes[f.Category]
}

func seeHelp(cmd *cobra.Command) string { return "See `" + cmd.CommandPath() + " --help`." }

// withoutValues rewords the parser's errors that repeat what was typed, which
// may be a secret key in the wrong place.
func withoutValues(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := "--" + bad.GetFlag().Name
		if own, ok := errors.AsType[valueError](err); ok {
			return usage(flag+": "+own.Error(), "")
		}
		return usage(flag+" takes a value of type "+bad.GetFlag().Value.Type()+".", seeHelp(cmd))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		switch name := unknown.GetSpecifiedName(); {
		case unknown.GetSpecifiedShortnames() != "":
			return usage("There is no flag "+strconv.Quote("-"+name)+".", seeHelp(cmd))
		case commandWord.MatchString(name):
			return usage("There is no flag --"+name+".", seeHelp(cmd))
		}
		return usage("There is no such flag.", seeHelp(cmd))
	}
	if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return usage("A flag is written --name VALUE or --name=VALUE.", seeHelp(cmd))
	}
	return err
}

// classify turns the error of a command that spoke to the relay at address
// into a failure.
func classify(err error, address client.Address) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if r, ok := errors.AsType[*client.Refusal](err); ok {
		return refused(r)
	}
	f := &failure{Category: otherError, Message: sentence(err)}
	switch {
	case errors.Is(err, client.ErrBadAnswer):
	case errors.Is(err, fault.ErrUnavailable):
		f.Category, f.Retryable = networkError, true
		f.Message = fmt.Sprintf("The relay at %s can't be reached. Check that it is running, and that --relay or BUZZ_RELAY_URL names it. (%v)", address, err)
	case errors.Is(err, fault.ErrInvalid):
		f.Category = userError
	case errors.Is(err, fault.ErrNotFound):
		f.Category = notFound
	case errors.Is(err, fault.ErrConflict):
		f.Category = conflict
	case errors.Is(err, fault.ErrForbidden), errors.Is(err, fault.ErrUnauthenticated):
		f.Category = authError
	}
	return f
}

// refused keeps the relay's own words in the message, because scripts match them.
func refused(r *client.Refusal) *failure {
	f := &failure{Category: relayError, Message: "The relay refused this: " + r.Message, Retryable: client.Retryable(r)}
	if what, next := fault.Explain(r); !strings.HasPrefix(what, "The community refused") {
		f.Message = fmt.Sprintf("%s %s (%s)", what, next, r.Message)
	}
	onSocket := r.Status == 0 && (errors.Is(r, fault.ErrUnauthenticated) || errors.Is(r, fault.ErrForbidden))
	switch {
	case r.Status == http.StatusUnauthorized, r.Status == http.StatusForbidden, onSocket:
		f.Category = authError
	case errors.Is(r, fault.ErrConflict):
		f.Category = conflict
	}
	return f
}

// sentence words err for a person, without the class that it may start with.
func sentence(err error) string {
	if p, ok := errors.AsType[*fault.Problem](err); ok {
		return p.Error()
	}
	return strings.TrimPrefix(err.Error(), fault.ErrInvalid.Error()+": ")
}
